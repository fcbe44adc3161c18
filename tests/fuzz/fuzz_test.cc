#include <filesystem>

#include <gtest/gtest.h>

#include "fuzz/target.h"
#include "harness/folders.h"
#include "posecast/base/files.h"

namespace posecast::fuzz {
namespace {

class Fuzzing : public testing::TestWithParam<Target> {};

// Or else it would try little but its parser's first checks.
TEST_P(Fuzzing, TakesItsSeedsAndNotEverythingThatComesOfThem) {
  const Target& target = GetParam();
  const std::vector<std::string> seeds = target.seeds();
  for (size_t i = 0; i < seeds.size(); ++i) EXPECT_TRUE(target.run(seeds[i])) << "seed " << i;

  Dice dice{std::minstd_rand(1)};
  dice.scramble = [&](std::string& bytes) {
    bytes.replace(dice.Below(bytes.size() + 1), 1, 1, static_cast<char>(dice.Below(128)));
  };
  constexpr int kTries = 40;
  int taken = 0;
  for (int i = 0; i < kTries; ++i) {
    std::string input = dice.OneOf(seeds);
    target.mutate(input, dice.OneOf(seeds), dice);
    taken += target.run(input) ? 1 : 0;
  }
  EXPECT_GT(taken, 0);
  EXPECT_LT(taken, kTries);
}

// Each once made its target fail. Its name ends in what must come of it.
TEST_P(Fuzzing, OldFaultsStayMended) {
  std::error_code has_none;
  const std::filesystem::path folder = SourceFolder() / "tests/fuzz/faults";
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(folder / GetParam().name, has_none))
    EXPECT_EQ(GetParam().run(ReadWhole(file).value()) ? ".taken" : ".refused", file.extension()) << file;
}

INSTANTIATE_TEST_SUITE_P(Each, Fuzzing, testing::ValuesIn(AllTargets()),
                         [](const auto& each) { return std::string(each.param.name); });

}  // namespace
}  // namespace posecast::fuzz
