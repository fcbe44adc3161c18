#include "support/graphs/test_character.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

constexpr const char* kProbeMask = R"("masks": {"half_b": {"b": 0.5}})";

TEST(Layers, AJointsShareIsWeightTimesMask) {
  TestCharacter actor(
      R"("pose": {"layers": {"base": "A", "layers": [{"pose": "B", "weight": 0.6, "mask": "half_b"}]}})", kProbeMask);
  EXPECT_NEAR(actor.Weight('A'), 1, kPoseTolerance);
  EXPECT_NEAR(actor.Weight('B'), 0.3, kPoseTolerance);
}

TEST(Layers, ApplyInOrderAndAdvanceWithoutWeight) {
  TestCharacter actor(R"("parameters": {"w": {"type": "float"}}, "pose": {"layers": {"base": "A", "layers": [
      {"pose": "B", "weight": "w"}, {"pose": "C", "weight": 0.25}]}})");
  actor.Step(6).Set("w", 7).Step();
  EXPECT_NEAR(actor.Weight('A'), 0, kPoseTolerance);
  EXPECT_NEAR(actor.Weight('B'), 0.75, kPoseTolerance);
  EXPECT_NEAR(actor.Time('B'), 0.7, kPoseTolerance);
}

TEST(Layers, AnOffStateIsAbsenceNotTheRestPose) {
  TestCharacter actor(R"("pose": {"layers": {"base": "A", "layers": [{"pose": {"machine": {
      "initial": "off", "states": {"off": {}, "on": {"pose": "B"}}}}}]}})");
  EXPECT_NEAR(actor.Weight('A'), 1, kPoseTolerance);
  actor.Send(Play{.state = "on", .duration = 0.4}).Step();
  EXPECT_NEAR(actor.Weight('A'), 0.75, kPoseTolerance);
  EXPECT_NEAR(actor.Weight('B'), 0.25, kPoseTolerance);
}

TEST(Layers, AnAdditiveLayerAddsItsDifferenceFromTheReference) {
  TestCharacter actor(R"("pose": {"layers": {"base": {"still": {"clip": "Twist", "time": 1}}, "layers": [
      {"pose": {"still": {"clip": "Bend", "time": 1}}, "additive": {"clip": "Bend", "time": 0.5}},
      {"pose": {"still": {"clip": "A", "time": 0.8}}, "additive": {}, "weight": 0.5}]}})");
  EXPECT_THAT(actor.Joint("spine").rotation, IsRotation(Turn(90, kY) * Turn(45, kX)));
  EXPECT_THAT(actor.Joint("a").translation, IsAt(0.4, 0.5, 0));
}

std::string MaskedLayer(const std::string& mask) {
  return R"("parameters": {"which": {"type": "id", "default": "all"}, "t": {"type": "float"}},
    "masks": {"all": {"root": 1}, "half": {"root": 0.5}},
    "pose": {"layers": {"base": "A", "layers": [{"name": "top", "pose": "B", "weight": 0.8, "mask": )" +
         mask + "}]}}";
}

TEST(LayerMask, IsDeclaredInTheGraphAndChosenOrBlendedByAnExpression) {
  EXPECT_NEAR(TestCharacter(MaskedLayer(R"("half")")).Weight('B'), 0.4, kPoseTolerance);
  TestCharacter actor(MaskedLayer(R"({"from": {"choose": "which"}, "to": "half", "by": "t"})"));
  EXPECT_NEAR(actor.Weight('B'), 0.8, kPoseTolerance);
  EXPECT_NEAR(actor.Set("t", 0.5).Step().Weight('B'), 0.8 * 0.75, kPoseTolerance);
  EXPECT_NEAR(actor.Set("which", "no_such_mask").Step().Weight('B'), 0.8 * 0.25, kPoseTolerance);
}

TEST(LayerMask, ThatIsMisspelledOrMalformedIsAnError) {
  EXPECT_THAT(PuppetFolder(MaskedLayer(R"({"choose": "t > 0 ? 'hlaf' : which"})")).Problems(),
              HasSubstr("did you mean 'half'?"));
  EXPECT_THAT(PuppetFolder(MaskedLayer(R"({"from": "all"})")).Problems(), HasSubstr("a mask is a name"));
  EXPECT_THAT(PuppetFolder(MaskedLayer(R"("all")"), R"("masks": {"half": {"a": 1}})").Problems(),
              HasSubstr("the rig has a mask 'half' already"));
}

TEST(LayerWeight, ThatGameCodeSetsHoldsUntilItIsTakenBack) {
  TestCharacter actor(MaskedLayer(R"("all")"));
  EXPECT_NEAR(actor.Send(SetLayerWeight{"top", 0.25}).Step(2).Weight('B'), 0.25, kPoseTolerance);
  EXPECT_NEAR(actor.Send(SetLayerWeight{"top"}).Step().Weight('B'), 0.8, kPoseTolerance);
  EXPECT_THAT(actor.Try(SetLayerWeight{"tpo", 1}), Fails(absl::StatusCode::kNotFound, "did you mean 'top'?"));
  EXPECT_THAT(actor.Try(SetLayerWeight{"top", 2}), Fails(absl::StatusCode::kInvalidArgument, "from 0 to 1"));
}

// A nod of 45 degrees from the neck down, over a spine that has turned a quarter.
TestCharacter NodOverATwist(const std::string& layer) {
  return TestCharacter(
      R"("masks": {"neck": {"neck": 1}}, "pose": {"layers": {"base": {"still": {"clip": "Twist", "time": 1}},
    "layers": [{"mask": "neck", "pose": {"still": {"clip": "Nod", "time": 0.5}})" +
      layer + "}]}}");
}

TEST(ModelSpaceLayer, HoldsItsAimHoweverTheBaseTurns) {
  EXPECT_THAT(NodOverATwist("").Joint("head").rotation, IsRotation(Turn(90, kY) * Turn(45, kX)));
  const TestCharacter aiming = NodOverATwist(R"(, "space": "model")");
  EXPECT_THAT(aiming.Joint("head").rotation, IsTurn(45, kX));
  EXPECT_THAT(aiming.Joint("hand").translation, IsAt(0, 1.4, -0.8));
}

TEST(ModelSpaceLayer, AddsAboutTheCharactersAxes) {
  EXPECT_THAT(NodOverATwist(R"(, "space": "model", "additive": {})").Joint("head").rotation,
              IsRotation(Turn(45, kX) * Turn(90, kY)));
  EXPECT_THAT(NodOverATwist(R"(, "space": "model", "additive": {}, "weight": 0.5)").Joint("head").rotation,
              IsRotation(Turn(22.5, kX) * Turn(90, kY)));
}

}  // namespace
}  // namespace posecast::test
