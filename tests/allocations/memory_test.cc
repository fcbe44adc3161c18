// Tests that a steady tick allocates nothing, and that a character stays within its budget of memory.
#include <gtest/gtest.h>

#include "allocations/counter.h"
#include "harness/hero.h"
#include "harness/worlds.h"

namespace posecast::test {
namespace {

constexpr int kHeroes = 300;
// This is longer than anything that a world remembers, so all its buffers have reached their full size by then.
constexpr int kSettlingSeconds = 20;

class Memory : public testing::Test {
 protected:
  Memory() {
    const CharacterId carried = crowd.world.Spawn({assets.graph}).value();
    EXPECT_TRUE(crowd.world.Send(carried, {{Follow{1, "grip"}}}).ok());
    crowd.Play(kSettlingSeconds);
  }

  static demo::CharacterAssets Mannequin() {
    Diagnostics diagnostics;
    return demo::LoadMannequin(diagnostics).value_or(demo::CharacterAssets());
  }

  const demo::CharacterAssets assets = Mannequin();
  HeroCrowd crowd{assets, kHeroes, CallersThread};
  HeapCounter heap;
};

TEST_F(Memory, ASteadyTickAndItsCommandsAllocateNothing) {
  EXPECT_EQ(crowd.CountDuring(150, heap.allocations), 0);
  EXPECT_GT(heap.allocations, 0) << "making the heroes' input allocates, so the counter does not work";

  const int64_t before = heap.allocations;
  crowd.world = NewWorld(assets.catalog, 30);
  EXPECT_GT(heap.allocations, before);
  EXPECT_LT(-heap.bytes / kHeroes, 12'000) << "bytes a hero of the demo";
}

}  // namespace
}  // namespace posecast::test
