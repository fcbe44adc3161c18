#include <gtest/gtest.h>

#include "allocations/counter.h"
#include "harness/hero.h"
#include "harness/worlds.h"

namespace posecast::test {
namespace {

constexpr int kHeroes = 300;
// Longer than anything that a world remembers.
constexpr int kSettlingSeconds = 20;

class Memory : public testing::Test {
 protected:
  Memory() {
    const CharacterId carried = troupe.world.Spawn({cast.graph}).value();
    EXPECT_TRUE(troupe.world.Send(carried, {{Follow{1, "grip"}}}).ok());
    troupe.Play(kSettlingSeconds);
  }

  static demo::Cast Mannequin() {
    Diagnostics diagnostics;
    return demo::LoadMannequin(diagnostics).value_or(demo::Cast());
  }

  const demo::Cast cast = Mannequin();
  Troupe troupe{cast, kHeroes, CallersThread};
  HeapCounter heap;
};

TEST_F(Memory, ASteadyTickAndItsCommandsAllocateNothing) {
  EXPECT_EQ(troupe.CountDuring(150, heap.allocations), 0);
  EXPECT_GT(heap.allocations, 0) << "the heroes' own thinking allocates, so the counter does not work";

  const int64_t before = heap.allocations;
  troupe.world = NewWorld(cast.catalog, 30);
  EXPECT_GT(heap.allocations, before);
  EXPECT_LT(-heap.bytes / kHeroes, 12'000) << "bytes a hero of the demo";
}

}  // namespace
}  // namespace posecast::test
