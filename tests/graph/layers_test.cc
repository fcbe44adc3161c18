#include "support/actor.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

constexpr const char* kProbeMask = R"("masks": {"half_b": {"b": 0.5}})";

TEST(Layers, AJointsShareIsWeightTimesMask) {
  Actor actor(R"("pose": {"layers": {"base": "A", "layers": [{"pose": "B", "weight": 0.6, "mask": "half_b"}]}})",
              kProbeMask);
  EXPECT_NEAR(actor.Weight('A'), 1, kClose);
  EXPECT_NEAR(actor.Weight('B'), 0.3, kClose);
}

TEST(Layers, ApplyInOrderAndAdvanceWithoutWeight) {
  Actor actor(R"("parameters": {"w": {"type": "float"}}, "pose": {"layers": {"base": "A", "layers": [
      {"pose": "B", "weight": "w"}, {"pose": "C", "weight": 0.25}]}})");
  actor.Step(6).Set("w", 7).Step();
  EXPECT_NEAR(actor.Weight('A'), 0, kClose);
  EXPECT_NEAR(actor.Weight('B'), 0.75, kClose);
  EXPECT_NEAR(actor.Time('B'), 0.7, kClose);
}

TEST(Layers, AnOffStateIsAbsenceNotTheRestPose) {
  Actor actor(R"("pose": {"layers": {"base": "A", "layers": [{"pose": {"machine": {
      "initial": "off", "states": {"off": {}, "on": {"pose": "B"}}}}}]}})");
  EXPECT_NEAR(actor.Weight('A'), 1, kClose);
  actor.Send(Play{.state = "on", .duration = 0.4}).Step();
  EXPECT_NEAR(actor.Weight('A'), 0.75, kClose);
  EXPECT_NEAR(actor.Weight('B'), 0.25, kClose);
}

TEST(Layers, AnAdditiveLayerAddsItsDifferenceFromTheReference) {
  Actor actor(R"("pose": {"layers": {"base": {"still": {"clip": "Twist", "time": 1}}, "layers": [
      {"pose": {"still": {"clip": "Bend", "time": 1}}, "additive": {"clip": "Bend", "time": 0.5}},
      {"pose": {"still": {"clip": "A", "time": 0.8}}, "additive": {}, "weight": 0.5}]}})");
  EXPECT_THAT(actor.Joint("spine").rotation, IsRotation(Turn(90, kY) * Turn(45, kX)));
  EXPECT_THAT(actor.Joint("a").translation, IsAt(0.4, 0.5, 0));
}

}  // namespace
}  // namespace posecast::test
