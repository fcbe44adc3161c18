// Runs each fuzz target briefly as an ordinary test, and on the inputs that once made it fail.
#include <filesystem>

#include <gtest/gtest.h>

#include "fuzz/target.h"
#include "harness/folders.h"
#include "posecast/base/files.h"

namespace posecast::fuzz {
namespace {

class Fuzzing : public testing::TestWithParam<Target> {};

// A target that refused its seeds, or all their mutations, would test little but its parser's first checks.
TEST_P(Fuzzing, TakesItsSeedsAndNotEverythingThatComesOfThem) {
  const Target& target = GetParam();
  const std::vector<std::string> seeds = target.seeds();
  for (size_t i = 0; i < seeds.size(); ++i) EXPECT_TRUE(target.run(seeds[i])) << "seed " << i;

  RandomSource random{std::minstd_rand(1)};
  random.scramble = [&](std::string& bytes) {
    bytes.replace(random.Below(bytes.size() + 1), 1, 1, static_cast<char>(random.Below(128)));
  };
  constexpr int kTries = 40;
  int taken = 0;
  for (int i = 0; i < kTries; ++i) {
    std::string input = random.OneOf(seeds);
    target.mutate(input, random.OneOf(seeds), random);
    taken += target.run(input) ? 1 : 0;
  }
  EXPECT_GT(taken, 0);
  EXPECT_LT(taken, kTries);
}

// Each file in tests/fuzz/faults once made its target fail. Its extension says whether it must be taken or refused.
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
