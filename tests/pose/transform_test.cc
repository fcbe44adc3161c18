#include "posecast/pose/transform.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

TEST(Transform, ScalesThenRotatesThenTranslates) {
  const Transform transform{{1, 0, 0}, glm::quat(Turn(90, kY)), {1, 1, 2}};
  EXPECT_THAT(ToMatrix(transform) * glm::vec4(0, 0, 1, 1), IsAt(3, 0, 0));
}

TEST(Transform, SurvivesAMatrixEvenMirrored) {
  const Transform back = Decompose(ToMatrix(Transform{{1, 2, 3}, glm::quat(Turn(130, kZ)), {-2, 3, 4}}));
  EXPECT_THAT(back.translation, IsAt(1, 2, 3));
  EXPECT_THAT(back.rotation, IsTurn(130, kZ));
  EXPECT_THAT(back.scale, IsAt(-2, 3, 4));
}

TEST(Transform, MixesTheShortWayRound) {
  const Transform mix =
      Mix(Transform{.rotation = glm::quat(Turn(170, kY))}, Transform{.rotation = glm::quat(Turn(-170, kY))}, 0.5f);
  EXPECT_THAT(mix.rotation, IsTurn(180, kY));
}

}  // namespace
}  // namespace posecast::test
