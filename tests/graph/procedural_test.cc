#include <cmath>
#include <numbers>
#include <random>
#include <utility>

#include <fmt/core.h>

#include "harness/gltf_writer.h"
#include "support/graphs/test_character.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

constexpr glm::dvec3 kHip{0.1, 0.9, 0};
const double kLeg = 2 * std::hypot(0.4, 0.1);

TestCharacter Leg(const std::string& more = "") {
  return TestCharacter(R"("parameters": {"to": {"type": "target"}, "knee": {"type": "target"}},
    "pose": {"two_bone_ik": {"pose": {"rest": {}}, "joint": "foot_l", "target": "to", "pole": "knee")" +
                       more + "}}");
}

glm::dvec3 Where(const TestCharacter& actor, const std::string& joint) { return actor.Joint(joint).translation; }

TEST(TwoBoneIk, ReachesAnyPointInReachWithinAMillimetreWithItsKneeTowardsThePole) {
  std::mt19937 random(1);
  std::normal_distribution<double> normal;
  const auto direction = [&] { return glm::normalize(glm::dvec3(normal(random), normal(random), normal(random))); };
  TestCharacter actor = Leg();
  for (int i = 0; i < 300; ++i) {
    const glm::dvec3 along = direction();
    const glm::dvec3 target = kHip + along * std::uniform_real_distribution(0.05, 0.99 * kLeg)(random);
    const glm::dvec3 side = glm::normalize(glm::cross(along, direction()));
    actor.Set("to", target).Set("knee", kHip + side + 0.3 * along).Step();
    ASSERT_THAT(Where(actor, "foot_l"), IsWithin(1e-3, target));
    // The bones are equal, so the knee is over the middle.
    const double height = std::sqrt(kLeg * kLeg - glm::dot(target - kHip, target - kHip)) / 2;
    ASSERT_THAT(Where(actor, "shin_l"), IsWithin(1e-3, (kHip + target) / 2.0 + side * height));
  }
}

TEST(TwoBoneIk, OutOfReachPointsStraightAtTheTargetAndNeverJerks) {
  TestCharacter actor = Leg();
  const glm::dvec3 along = glm::normalize(glm::dvec3(1, -2, 0.5));
  glm::dquat thigh =
      actor.Set("knee", glm::dvec3(2, 1, 0)).Set("to", kHip + along * 0.8).Step().Joint("thigh_l").rotation;
  for (int step = 1; step < 400; ++step) {
    const double distance = 0.8 + 0.0001 * step;
    actor.Set("to", kHip + along * distance).Step();
    ASSERT_THAT(Where(actor, "foot_l"), IsWithin(1e-3, kHip + along * std::min(distance, kLeg)));
    const glm::dquat now = actor.Joint("thigh_l").rotation;
    ASSERT_GT(std::abs(glm::dot(std::exchange(thigh, now), now)), std::cos(glm::radians(2.0) / 2)) << distance;
  }
  EXPECT_THAT(Where(actor.Set("to", kHip + along * 1e8).Step(), "foot_l"), IsWithin(1e-3, kHip + along * kLeg));
  EXPECT_THAT(Where(actor.Set("to", kHip).Step(), "foot_l"), IsWithin(kLeg, kHip));
}

TEST(TwoBoneIk, TakesTargetsInWorldCharacterOrJointSpaceAndRestsWithoutOne) {
  TestCharacter actor = Leg();
  EXPECT_THAT(Where(actor, "foot_l"), IsAt(0.1, 0.1, 0));
  EXPECT_THAT(Where(actor.Set("to", Target{Target::Space::kJoint, {0, 0.2, 0}, "foot_r"}).Step(), "foot_l"),
              IsAt(-0.1, 0.3, 0));
  actor.Send(Place{{{5000, 0, 0}, Turn(90, kY)}}).Set("to", Target{Target::Space::kWorld, {5000.3, 0.4, 0}});
  EXPECT_THAT(Where(actor.Step(), "foot_l"), IsAt(0, 0.4, 0.3));
}

TestCharacter Standing(const std::string& more = "") {
  return TestCharacter(
      R"("parameters": {"left": {"type": "float"}, "right": {"type": "float"}, "up": {"type": "vector"}},
    "pose": {"feet": {"pose": {"rest": {}}, "hips": "hips", "feet": [{"joint": "foot_l", "height": "left", "normal": "up"}, {"joint": "foot_r", "height": "right"}])" +
      more + "}}");
}

TEST(Feet, StandOnTheirGroundWithTheHipsAtTheLowest) {
  TestCharacter actor = Standing();
  actor.Set("left", 0.15).Set("right", -0.2).Step();
  EXPECT_THAT(Where(actor, "hips"), IsAt(0, 0.7, 0));
  EXPECT_THAT(Where(actor, "foot_l"), IsAt(0.1, 0.25, 0));
  EXPECT_THAT(Where(actor, "foot_r"), IsAt(-0.1, -0.1, 0));
  EXPECT_THAT(actor.Joint("foot_l").rotation, IsTurn(0, kX));
  EXPECT_THAT(Where(actor.Set("left", 0.0).Set("right", -9.0).Step(), "foot_r"), IsAt(-0.1, -0.4, 0));
  EXPECT_THAT(Where(Standing(R"(, "weight": 0.5)").Set("left", 0.2).Step(), "foot_l"), IsAt(0.1, 0.2, 0));
}

TEST(Feet, TiltToTheSlopeAndTakeTheWorldsHeights) {
  TestCharacter actor = Standing(R"(, "space": "world")");
  actor.Send(Place{{{0, 100, 0}, Turn(90, kY)}})
      .Set("left", 100.1)
      .Set("right", 100.0)
      .Set("up", glm::dvec3(1, 1, 0))
      .Step();
  EXPECT_THAT(Where(actor, "foot_l"), IsAt(0.1, 0.2, 0));
  EXPECT_THAT(actor.Joint("foot_l").rotation, IsTurn(45, kX));
}

// Returns a character whose legs have two 0.4 m bones, under an armature of that scale. The knee is `knee` metres ahead
// of a straight line.
TestCharacter OnLegs(const std::string& pose, double knee, double scale = 1) {
  const PuppetFolder folder(R"("pose": )" + pose);
  folder.Write("puppet.glb",
               GltfWriter().Glb(fmt::format(R"("skins": [{{"joints": [1, 2, 3, 4, 5, 6, 7]}}], "nodes": [
      {{"name": "armature", "scale": [{0}, {0}, {0}], "children": [1]}},
      {{"name": "hips", "translation": [0, {1}, 0], "children": [2, 5]}}, {{"name": "thigh", "children": [3]}},
      {{"name": "shin", "translation": [0, {2}, {3}], "children": [4]}}, {{"name": "foot", "translation": [0, {2}, {4}]}},
      {{"name": "other_thigh", "children": [6]}}, {{"name": "other_shin", "translation": [0, {2}, 0], "children": [7]}},
      {{"name": "other_foot", "translation": [0, {2}, 0]}}])",
                                            scale, 0.9 / scale, -0.4 / scale, knee / scale, -knee / scale)));
  return TestCharacter(folder);
}

TEST(Feet, BendANearlyStraightKneeForwards) {
  for (const double knee : {-0.03, -0.005, 0.0, 0.005}) {
    const TestCharacter actor = OnLegs(
        R"({"feet": {"pose": {"rest": {}}, "hips": "hips", "feet": [{"joint": "foot", "height": 0.2}, {"joint": "other_foot", "height": 0}]}})",
        knee);
    // The hip and the foot are 0.6 m apart, so the knee stands out from the middle of that.
    EXPECT_THAT(Where(actor, "shin"), IsWithin(1e-3, glm::dvec3(0, 0.6, std::sqrt(0.16 + knee * knee - 0.09)))) << knee;
  }
}

TEST(ScaledArmatures, TakeAGraphsLengthsInMetres) {
  for (const double scale : {1.0, 0.01}) {
    const TestCharacter reaching = OnLegs(R"j({"two_bone_ik": {"pose": {"rest": {}}, "joint": "foot",
                                                         "target": "at_joint('hips', vec(0, -0.5, 0.2))"}})j",
                                          0.1, scale);
    EXPECT_THAT(Where(reaching, "foot"), IsWithin(1e-3, glm::dvec3(0, 0.4, 0.2))) << scale;
    const TestCharacter moved = OnLegs(
        R"j({"transform": {"pose": {"rest": {}}, "joint": "foot", "translation": "vec(0.1, 0, 0)"}})j", 0.1, scale);
    EXPECT_THAT(Where(moved, "foot"), IsAt(0.1, 0.1, 0)) << scale;
  }
}

TestCharacter Looking(const glm::dvec3& at, const std::string& more = "") {
  TestCharacter actor(
      R"("parameters": {"at": {"type": "target"}}, "pose": {"look_at": {"pose": {"rest": {}}, "target": "at",
    "chain": ["spine", {"joint": "neck", "weight": 2}, "head"])" +
      more + "}}");
  actor.Set("at", at).Step();
  return actor;
}

TEST(LookAt, SharesTheTurnAlongItsChainByWeight) {
  const TestCharacter actor = Looking({std::numbers::sqrt3, 1.6, 1});
  EXPECT_THAT(actor.Joint("spine").rotation, IsTurn(15, kY));
  EXPECT_THAT(actor.Joint("neck").rotation, IsTurn(45, kY));
  EXPECT_THAT(actor.Joint("head").rotation, IsTurn(60, kY));
  EXPECT_THAT(Looking({std::numbers::sqrt3, 1.6, 1}, R"(, "weight": 0.5)").Joint("head").rotation, IsTurn(30, kY));
  EXPECT_THAT(Looking({0, 1.6, 1}, R"(, "forward": [1, 0, 0])").Joint("head").rotation, IsTurn(-90, kY));
}

TEST(LookAt, EndsExactlyOnANearTargetAndStaysUpright) {
  const glm::dvec3 target(-0.5, 1.2, 0.8);
  const Transform head = Looking(target).Joint("head");
  EXPECT_THAT(glm::dquat(head.rotation) * kZ, IsWithin(1e-4, glm::normalize(target - glm::dvec3(head.translation))));
  EXPECT_NEAR((glm::dquat(head.rotation) * kX).y, 0, 1e-4);
}

TEST(LookAt, DoesNotJumpWhenItsTargetPassesBehind) {
  TestCharacter actor = Looking({0, 1.6, 100});
  glm::dvec3 gaze = kZ;
  for (int degrees = 1; degrees <= 360; ++degrees) {
    actor.Set("at", Turn(degrees, kY) * glm::dvec3(0, 1.6, 100)).Step();
    const glm::dvec3 before = std::exchange(gaze, glm::dquat(actor.Joint("head").rotation) * kZ);
    // The joint gives up its 90 degrees of turn over the target's last 30.
    ASSERT_LT(glm::distance(before, gaze), glm::radians(3.1)) << degrees;
  }
}

TEST(LookAt, DoesNotJumpWhileItsPoseTumbles) {
  TestCharacter actor(R"j("parameters": {"tumble": {"type": "float"}}, "pose": {"look_at": {"target": "vec(0, 1.6, 50)",
      "chain": ["head"], "pose": {"transform": {"pose": "A", "joint": "root", "rotation": "vec(tumble, 0, 0)"}}}})j");
  glm::dquat head = actor.Joint("head").rotation;
  for (int degrees = 1; degrees <= 360; ++degrees) {
    const glm::dquat before = std::exchange(head, actor.Set("tumble", degrees).Step().Joint("head").rotation);
    // The joint gives up its 60 degrees of turn over the pose's last 20, on top of the pose's own degree.
    ASSERT_GT(std::abs(glm::dot(before, head)), std::cos(glm::radians(4.1) / 2)) << degrees;
  }
}

TEST(LookAt, StopsAtItsLimits) {
  EXPECT_THAT(Looking({100, 900, -100}, R"(, "max_yaw": 70, "max_pitch": 20)").Joint("head").rotation,
              IsRotation(Turn(70, kY) * Turn(-20, kX)));
  EXPECT_THAT(
      PuppetFolder(R"j("pose": {"look_at": {"pose": "A", "target": "vec(0, 0, 1)", "chain": ["head", "neck"]}})j")
          .Problems(),
      HasSubstr("'neck' is not below 'head'"));
}

// Returns a joint's transform after the neck has had the change, over a spine that has turned a quarter to the left.
Transform Changed(const std::string& change, const std::string& joint = "neck") {
  return TestCharacter(R"("pose": {"transform": {"pose": {"still": {"clip": "Twist", "time": 1}}, "joint": "neck", )" +
                       change + "}}")
      .Joint(joint);
}

TEST(TransformNode, MovesAJointInItsParentsSpaceOrTheModels) {
  const std::string move = R"j("translation": "vec(0, 0, 1)")j";
  EXPECT_THAT(Changed(move).translation, IsAt(1, 1.5, 0));
  EXPECT_THAT(Changed(move + R"(, "replace": true)").translation, IsAt(1, 1, 0));
  EXPECT_THAT(Changed(move + R"(, "space": "model", "weight": 0.5)").translation, IsAt(0, 1.5, 0.5));
  EXPECT_THAT(Changed(move + R"(, "space": "model", "replace": true)").translation, IsAt(0, 0, 1));
}

TEST(TransformNode, TurnsAndScalesAJointWithAllBelowIt) {
  const std::string nod = R"j("rotation": "vec(30, 0, 0)")j";
  EXPECT_THAT(Changed(nod).rotation, IsRotation(Turn(90, kY) * Turn(30, kX)));
  EXPECT_THAT(Changed(nod + R"(, "space": "model")").rotation, IsRotation(Turn(30, kX) * Turn(90, kY)));
  EXPECT_THAT(Changed(R"j("rotation": "vec(10, 20, 30)", "space": "model", "replace": true)j").rotation,
              IsRotation(Turn(20, kY) * Turn(10, kX) * Turn(30, kZ)));
  EXPECT_THAT(Changed(R"("scale": 3)", "head").translation, IsAt(0, 1.8, 0));
}

TEST(TwoBoneIk, BendsTheJointsThatItNamesAndLeavesThoseBetween) {
  const TestCharacter actor(
      R"j("pose": {"two_bone_ik": {"pose": {"rest": {}}, "joint": "hand", "middle": "arm", "upper": "spine", "target": "vec(0.3, 1.3, 0.6)"}})j");
  EXPECT_THAT(Where(actor, "hand"), IsWithin(1e-3, glm::dvec3(0.3, 1.3, 0.6)));
  EXPECT_NEAR(glm::distance(Where(actor, "hand"), Where(actor, "arm")), 0.6, 1e-4);
}

TEST(Feet, BendAStraightLegsKneeForwards) {
  const TestCharacter actor(
      R"j("pose": {"feet": {"hips": "hips", "feet": [{"joint": "foot_l", "height": 0.2}, {"joint": "foot_r", "height": 0}], "pose":
    {"transform": {"joint": "shin_l", "translation": "vec(0, 0, -0.1)", "pose": {"transform": {"joint": "foot_l", "translation": "vec(0, 0, 0.1)", "pose": {"rest": {}}}}}}}})j");
  EXPECT_THAT(Where(actor, "shin_l"), IsAt(0.1, 0.6, std::sqrt(0.4 * 0.4 - 0.3 * 0.3)));
}

}  // namespace
}  // namespace posecast::test
