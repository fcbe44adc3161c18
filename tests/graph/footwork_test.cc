// Foot locking, stride and orientation warping, and distance matching.
#include <cmath>

#include <fmt/core.h>

#include "support/graphs/athlete.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

constexpr double kWalkSpeed = 1.4;

double DistanceOverGround(const glm::dvec3& a, const glm::dvec3& b) { return std::hypot(a.x - b.x, a.z - b.z); }

// What the left ankle or ball does while a game carries the athlete along at an even speed and rate of turn.
struct Footfall {
  double slide = 0;    // How far it gets from where it first stood, in any one stance.
  double fastest = 0;  // Its greatest speed, in metres a second.
};

// A stance is measured between `from` and `to` seconds of the walk's cycle.
Footfall Carry(const std::string& pose, const std::string& joint, int rate, const glm::dvec3& velocity,
               double degrees_a_second = 0, double from = 0.05, double to = 0.55) {
  TestCharacter actor(AthleteFolder(R"("parameters": {"velocity": {"type": "vector"}}, "pose": )" + pose), {"main"},
                      rate);
  actor.Set("velocity", velocity);
  Footfall footfall;
  Placement placement;
  glm::dvec3 stood(0.0);
  glm::dvec3 last(0.0);
  for (int tick = 1; tick <= 3 * rate; ++tick) {
    placement.rotation = Turn(degrees_a_second * tick / rate, kY);
    placement.position += placement.rotation * velocity / static_cast<double>(rate);
    const glm::dvec3 foot = JointInWorld(actor.Send(Place{placement}).Step(), joint).position;
    const double time = static_cast<double>(tick % rate) / rate;
    if (time < from + 1.0 / rate) stood = foot;
    if (tick > rate && time >= from && time <= to)
      footfall.slide = std::max(footfall.slide, DistanceOverGround(foot, stood));
    if (tick > 1) footfall.fastest = std::max(footfall.fastest, glm::distance(foot, last) * rate);
    last = foot;
  }
  return footfall;
}

constexpr const char* kLockedWalk =
    R"({"foot_lock": {"pose": "Walk", "hips": "hips", "feet": [{"joint": "foot_l", "contact": "toe_l"}, {"joint": "foot_r", "contact": "toe_r"}]}})";

TEST(FootLock, HoldsAFootWithinFiveMillimetresAtTooMuchSpeedAndWhileTurning) {
  for (const int rate : {20, 60, 128}) {
    for (const auto& [speed, turn] : {std::pair{1.3, 0.0}, {0.7, 0.0}, {1.0, 90.0}, {1.3, -60.0}}) {
      SCOPED_TRACE(fmt::format("{} Hz, {} times the speed, {} degrees a second", rate, speed, turn));
      const glm::dvec3 velocity = speed * kWalkSpeed * kZ;
      const Footfall free = Carry(R"("Walk")", "toe_l", rate, velocity, turn);
      const Footfall locked = Carry(kLockedWalk, "toe_l", rate, velocity, turn);
      EXPECT_GT(free.slide, 0.05);
      EXPECT_LT(locked.slide, 0.005);
      // A foot that snapped back as it was let go would be many times as fast as the clip's own swing.
      EXPECT_LT(locked.fastest, 1.6 * free.fastest);
    }
  }
}

TEST(FootLock, LetsGoWhenTheCharacterIsTeleportedOrDraggedAway) {
  const auto catalog =
      AthleteFolder(
          R"("pose": {"foot_lock": {"pose": {"still": {"clip": "Idle"}}, "hips": "hips", "feet": [{"joint": "foot_l", "when": true}]}})")
          .Load();
  TestCharacter actor(catalog, {"main"}, 20);
  const glm::dvec3 planted = JointInWorld(actor.Step(3), "foot_l").position;
  EXPECT_THAT(JointInWorld(actor.Send(Place{{0.2 * kZ}}).Step(), "foot_l").position, IsWithin(0.001, planted));
  EXPECT_THAT(JointInWorld(actor.Send(Place{{0.3 * kZ}, true}).Step(), "foot_l").position,
              IsWithin(0.001, planted + 0.3 * kZ));
  EXPECT_THAT(JointInWorld(actor.Step(3).Send(Place{{2.0 * kZ}}).Step(20), "foot_l").position,
              IsWithin(0.001, planted + 2.0 * kZ));
}

TEST(FootLock, NamesWhatIsWrongWithIt) {
  EXPECT_THAT(
      AthleteFolder(R"("pose": {"foot_lock": {"pose": "Idle", "hips": "hips", "feet": ["foot_l"]}})").Problems(),
      HasSubstr("left_down"));
  EXPECT_THAT(AthleteFolder(R"("pose": {"foot_lock": {"pose": "Walk", "feet": ["foot_l", "foot_l"]}})").Problems(),
              testing::AllOf(HasSubstr("'hips' must name a joint"), HasSubstr("listed twice")));
}

constexpr const char* kFittedWalk =
    R"({"stride": {"pose": "Walk", "velocity": "velocity", "hips": "hips", "spine": ["spine", "chest"],
    "feet": [{"joint": "foot_l", "contact": "toe_l"}, {"joint": "foot_r", "contact": "toe_r"}]}})";

// The ball of the walk's left foot lies flat from 0.2 to 0.5 s.
TEST(Stride, KeepsAFootStillAtOtherSpeedsAndInOtherDirections) {
  for (const auto& [speed, degrees] : {std::pair{1.3, 0.0}, {0.6, 0.0}, {1.0, 60.0}, {1.2, -85.0}}) {
    SCOPED_TRACE(fmt::format("{} times the speed, {} degrees to the left", speed, degrees));
    const glm::dvec3 velocity = Turn(degrees, kY) * (speed * kWalkSpeed * kZ);
    EXPECT_GT(Carry(R"("Walk")", "toe_l", 60, velocity, 0, 0.2, 0.5).slide, 0.1);
    EXPECT_LT(Carry(kFittedWalk, "toe_l", 60, velocity, 0, 0.2, 0.5).slide, 0.005);
  }
}

TEST(Stride, TurnsTheHipsButNotTheChest) {
  const std::string parameters = R"("parameters": {"velocity": {"type": "vector"}}, "pose": )";
  TestCharacter plain(AthleteFolder(parameters + R"("Walk")"));
  TestCharacter turned(AthleteFolder(parameters + kFittedWalk));
  plain.Step(7);
  turned.Set("velocity", Turn(50, kY) * (kWalkSpeed * kZ)).Step(7);
  EXPECT_THAT(turned.Joint("hips").rotation, IsRotation(Turn(50, kY) * glm::dquat(plain.Joint("hips").rotation)));
  EXPECT_THAT(turned.Joint("chest").rotation, IsRotation(plain.Joint("chest").rotation));
}

TEST(Stride, FitsEvenTheFirstPoseThatItShows) {
  const NewCharacter walker{.graph = "main", .parameters = {{"velocity", glm::dvec3(1.5, 0, 0.9)}}};
  TestCharacter actor(
      AthleteFolder(R"("parameters": {"velocity": {"type": "vector"}}, "pose": )" + std::string(kFittedWalk)), walker);
  const glm::vec3 first = actor.Joint("toe_l").translation;
  EXPECT_THAT(actor.Step(10).Joint("toe_l").translation, IsWithin(1e-3, first));
}

TEST(Stride, GivesRootMotionTheVelocityWithinItsLimits) {
  const PuppetFolder folder(
      R"("parameters": {"velocity": {"type": "vector"}}, "pose": {"stride": {"pose": "Travel", "velocity": "velocity", "hips": "hips", "feet": ["foot_l", "foot_r"]}})",
      R"("clips": {"Travel": {"root_motion": true}})");
  for (const auto& [wanted, got] : {std::pair{glm::dvec3(1.5, 0, 2), glm::dvec3(1.5, 0, 2)},
                                    {{0, 0, 9}, {0, 0, 3}},
                                    {{0, 0, 0.1}, {0, 0, 1}},
                                    {{0, 0, 0}, {0, 0, 1}}}) {
    TestCharacter actor(folder);
    const glm::dvec3 start = actor.Set("velocity", wanted).Step(10).placement().position;
    EXPECT_THAT(actor.Step(10).placement().position - start, IsWithin(1e-4, got));
  }
}

// The roll slows to a stop after 3 m, so it serves as the clip of a stop.
TEST(DistanceMatching, AStopEndsWithinTwoCentimetresOfItsMark) {
  const auto catalog =
      AthleteFolder(
          R"("parameters": {"left": {"type": "float"}}, "pose": {"clip": {"name": "Roll", "distance_to": "left"}})")
          .Load();
  for (const int rate : {20, 60, 128}) {
    for (const double distance : {0.6, 1.4, 2.5}) {
      SCOPED_TRACE(fmt::format("{} Hz, from {} m", rate, distance));
      // The game's controller brakes evenly for a second. The root motion only reports how far the clip has gone.
      TestCharacter actor(catalog, {.graph = "main", .parameters = {{"left", distance}}}, rate);
      for (int tick = 1; tick <= rate; ++tick) {
        const double left = distance * std::pow(1 - static_cast<double>(tick) / rate, 2);
        ASSERT_NEAR(actor.Set("left", left).Step().placement().position.z, distance - left, 0.02) << tick;
      }
      EXPECT_NEAR(actor.Step(rate).placement().position.z, distance, 0.02);
      EXPECT_NEAR(actor.Get().clip.value_or(ClipTime()).time, 1.6, 1e-5);
    }
  }
}

TEST(DistanceMatching, AStartAndAPivotAreMeasuredFromTheirMarks) {
  const std::string rig =
      R"("clips": {"Travel": {"root_motion": true, "tracks": [{"events": [{"time": 0.4, "id": "turn"}]}]}})";
  const std::string parameters = R"("parameters": {"metres": {"type": "float"}}, "pose": )";
  TestCharacter start(parameters + R"({"clip": {"name": "Travel", "distance_from": "metres"}})", rig);
  EXPECT_NEAR(start.Set("metres", 0.7).Step().Get().clip.value_or(ClipTime()).time, 0.35, 0.002);
  // The playhead never goes back.
  EXPECT_NEAR(start.Set("metres", 0.2).Step().Get().clip.value_or(ClipTime()).time, 0.35, 0.002);

  TestCharacter pivot(
      PuppetFolder(parameters + R"({"clip": {"name": "Travel", "distance_from": "metres", "mark": "turn"}})", rig),
      {.graph = "main", .parameters = {{"metres", -0.6}}});
  EXPECT_NEAR(pivot.Get().clip.value_or(ClipTime()).time, 0.1, 0.002);
  EXPECT_NEAR(pivot.Set("metres", 0.5).Step().Get().clip.value_or(ClipTime()).time, 0.65, 0.002);
}

TEST(DistanceMatching, AllowsForTheScaleOfTheMotion) {
  TestCharacter actor(
      R"("parameters": {"metres": {"type": "float"}}, "pose": {"clip": {"name": "Travel", "distance_from": "metres", "motion_scale": 2}})",
      R"("clips": {"Travel": {"root_motion": true}})");
  EXPECT_NEAR(actor.Set("metres", 1.0).Step().placement().position.z, 1, 0.01);
}

TEST(DistanceMatching, NeedsRootMotionAndAKnownMark) {
  EXPECT_THAT(AthleteFolder(R"("pose": {"clip": {"name": "Idle", "distance_to": 1}})").Problems(), HasSubstr("root"));
  EXPECT_THAT(AthleteFolder(R"("pose": {"clip": {"name": "Roll", "distance_to": 1, "mark": "dove"}})").Problems(),
              HasSubstr("'dove'"));
}

}  // namespace
}  // namespace posecast::test
