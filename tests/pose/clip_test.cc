#include "posecast/pose/clip.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

using ::testing::FieldsAre;
using ::testing::FloatNear;

Clip ClipWithKeysAt(const std::vector<float>& times) {
  return Clip(Skeleton({{"only"}}), times, std::vector<Transform>(times.size()));
}

TEST(Clip, LocatesATimeBetweenEvenOrUnevenKeys) {
  EXPECT_THAT(ClipWithKeysAt({0, 0.5f, 1, 1.5f}).Locate(1.1f), FieldsAre(2, FloatNear(0.2f, 1e-6f)));
  EXPECT_THAT(ClipWithKeysAt({0, 0.1f, 1, 1.5f}).Locate(0.55f), FieldsAre(1, FloatNear(0.5f, 1e-6f)));
}

TEST(Clip, FindsEachOfManyKeysThatCrowdTogether) {
  std::vector<float> times(50);
  for (size_t key = 0; key < times.size(); ++key) times[key] = key * key * key * 1e-3f;
  const Clip clip = ClipWithKeysAt(times);
  for (size_t key = 0; key + 1 < times.size(); ++key) {
    EXPECT_THAT(clip.Locate(times[key]), FieldsAre(key, 0));
    EXPECT_THAT(clip.Locate((times[key] + times[key + 1]) / 2), FieldsAre(key, FloatNear(0.5f, 1e-4f)));
  }
}

TEST(Clip, ClampsTimeToItsEnds) {
  const Clip clip = ClipWithKeysAt({0, 0.5f, 1});
  EXPECT_THAT(clip.Locate(-1), FieldsAre(0, 0));
  EXPECT_THAT(clip.Locate(7), FieldsAre(1, 1));
}

TEST(Clip, IsAfterAStepAtTheStepsOwnTime) {
  const Clip clip = ClipWithKeysAt({0, 0.5f, 0.5f, 1});
  EXPECT_THAT(clip.Locate(0.5f - 1e-6f), FieldsAre(2, 0));
  EXPECT_EQ(clip.Locate(0.499f).key, 0);
}

TEST(Clip, OfOnePoseHasNoLength) {
  const Clip clip = ClipWithKeysAt({0});
  EXPECT_EQ(clip.duration(), 0);
  EXPECT_THAT(clip.Locate(1), FieldsAre(0, 0));
}

TEST(Clip, StoresNoKeysForJointsPastTheLastThatMoves) {
  const Skeleton skeleton({{"moves"}, {"turns", 0}, {"held", 1}});
  const Transform held{.rotation = glm::quat(Turn(20, kZ))};
  const std::vector<Transform> poses = {{}, {}, held, {{1, 0, 0}}, {.rotation = glm::quat(Turn(30, kX))}, held};
  const Clip clip(skeleton, std::vector{0.0f, 1.0f}, poses);
  EXPECT_EQ(clip.translations().joints, 1);
  EXPECT_EQ(clip.rotations().joints, 2);
  EXPECT_EQ(clip.scales().joints, 0);
  EXPECT_THAT(clip.Key(skeleton, 1, 2).rotation, IsTurn(20, kZ));
}

}  // namespace
}  // namespace posecast::test
