// Inertial fades. In the puppet's clip A, the joint "a" moves along +X at 1 m/s, at a height of 1 m. In every other
// clip it is at the origin.
#include <fmt/core.h>

#include "posecast/folder/graph_folder.h"
#include "support/graphs/test_character.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

constexpr int kInertialRate = 200;
constexpr FadeKind kInertial = FadeKind::kInertial;

constexpr const char* kTwoStates =
    R"("event_delivery": "weighted", "parameters": {"go": {"type": "trigger"}}, "pose": {"machine": {"initial": "a",
    "states": {"a": {"pose": "A"}, "b": {"pose": "B"}, "slot": {"pose": {"slot": {"name": "s", "fallback": "A"}}},
               "run": {"pose": "Travel"}, "once": {"pose": {"clip": {"name": "A", "loop": false, "speed": 4}}}},
    "transitions": [{"from": "a", "to": "b", "when": "go", "duration": 0.4, "fade": "inertial"},
                    {"from": "once", "to": "b", "when": "finished", "duration": 0.4, "fade": "inertial"}]}})";
constexpr const char* kBeatInA = R"("clips": {"Travel": {"root_motion": true}, "A": {"tracks": [{"events": [
    {"time": 0.55, "cue": "beat"}, {"time": 0.2, "end": 0.8, "cue": "guard"}]}]}})";

TestCharacter Fader() {
  const PuppetFolder folder(kTwoStates, kBeatInA);
  folder.AddGraph("plain_a", R"("pose": "A")");
  folder.AddGraph("plain_b", R"("pose": "B")");
  return TestCharacter(folder, {"main"}, kInertialRate);
}

// Runs a tick, and returns the velocity of the joint "a" over it.
glm::dvec3 StepVelocity(TestCharacter& actor) {
  const glm::vec3 before = actor.Joint("a").translation;
  return (actor.Step().Joint("a").translation - before) * static_cast<float>(kInertialRate);
}

TEST(InertialFades, CarryOnThePositionAndVelocityWhateverStartsThem) {
  const std::vector<std::pair<std::vector<Command>, Command>> cases = {
      {{}, SetParameter{"go", true}},
      {{}, Play{"main", "b", 0.4, kInertial}},
      {{}, ChangeGraph{.graph = "plain_b", .duration = 0.4, .fade = kInertial}},
      {{Play{"main", "slot"}}, Attach{.slot = "s", .graph = "plain_b", .duration = 0.4, .fade = kInertial}}};
  for (const auto& [before, command] : cases) {
    SCOPED_TRACE(command.index());
    TestCharacter actor = Fader();
    for (const Command& each : before) actor.Send(each);
    actor.Step(kInertialRate / 2).Send(command);
    // A cross-fade would move the joint down at 2.5 m/s from its first tick.
    glm::dvec3 last = kX;
    for (int tick = 0; tick < kInertialRate / 2; ++tick) {
      const glm::dvec3 velocity = StepVelocity(actor);
      ASSERT_THAT(velocity, IsWithin(0.25, last)) << tick;
      last = velocity;
    }
    EXPECT_THAT(actor.Joint("a").translation, IsAt(0, 0, 0));
    EXPECT_NEAR(actor.Weight('B'), 1, kPoseTolerance);
  }
}

TEST(InertialFades, CarryOnFromAGraphThatIsDetached) {
  TestCharacter actor = Fader();
  actor.Send(Play{"main", "slot"}).Send(Attach{"s", "plain_b"}).Step(kInertialRate / 2);
  const double time = actor.Time('B');
  actor.Send(Detach{"s", 0.4, kInertial}).Step(2);
  EXPECT_NEAR(actor.Time('B'), time + 2.0 / kInertialRate, 1e-3);
  EXPECT_GT(actor.Weight('B'), 0.99);
}

TEST(InertialFades, CarryOnFromAClipThatHasJustEnded) {
  TestCharacter actor = Fader();
  actor.Send(Play{"main", "once"}).Step(kInertialRate / 4 - 1);
  for (int tick = 0; tick < 3; ++tick) EXPECT_THAT(StepVelocity(actor), IsWithin(0.6, 4.0 * kX)) << tick;
  EXPECT_EQ(actor.State(), "b");
}

TEST(InertialFades, KeepTheVelocityThroughTwoOnOneTick) {
  TestCharacter actor = Fader();
  actor.Step(kInertialRate / 2).Send(Play{"main", "run", 0.4, kInertial}).Send(Play{"main", "b", 0.4, kInertial});
  EXPECT_THAT(StepVelocity(actor), IsWithin(0.25, kX));
}

TEST(InertialFades, StopTheOldStateAtOnce) {
  TestCharacter actor = Fader();
  actor.Step(kInertialRate / 2).TakeEvents();
  EXPECT_EQ(actor.Send(Play{"main", "b", 0.4, kInertial}).Step(kInertialRate / 2).TakeEvents(), "101:guard]");
  EXPECT_THAT(Fader().Step(kInertialRate / 2).Send(Play{"main", "b", 0.4}).Step(20).TakeEvents(), HasSubstr("beat"));
}

TEST(InertialFades, CarryOnRootMotion) {
  TestCharacter actor = Fader();
  double last = actor.Send(Play{"main", "run"}).Step(50).placement().position.z;
  double speed = 2;
  actor.Send(Play{"main", "b", 0.4, kInertial});
  for (int tick = 0; tick < kInertialRate / 2; ++tick) {
    const double z = actor.Step().placement().position.z;
    ASSERT_NEAR((z - last) * kInertialRate, speed, 0.1) << tick;
    speed = (z - std::exchange(last, z)) * kInertialRate;
  }
  EXPECT_EQ(speed, 0);
}

TEST(InertialFades, DoNotPileUpWhenTheyAreInterrupted) {
  TestCharacter actor = Fader();
  std::vector<Operation> storage;
  std::vector<size_t> most_operations(2);
  std::vector<size_t> most_bytes(2);
  glm::dvec3 last = StepVelocity(actor.Step(20));
  for (int tick = 0; tick < 1000; ++tick) {
    if (tick % 5 == 0) actor.Send(Play{"main", tick % 10 == 0 ? "b" : "a", 0.4, kInertial});
    const glm::dvec3 velocity = StepVelocity(actor);
    // On the tick of an interruption, two fades accelerate the joint.
    ASSERT_THAT(velocity, IsWithin(2 * 0.25, std::exchange(last, velocity))) << tick;
    const size_t part = tick < 30 ? 0 : 1;
    most_operations[part] =
        std::max(most_operations[part], actor.world().Describe(actor.id(), storage).operations.size());
    most_bytes[part] = std::max(most_bytes[part], actor.world().SaveSnapshot(actor.id()).value().size());
  }
  // Two hundred interruptions cost no more than the first six, but for the digits of the tick.
  EXPECT_LE(most_operations[1], most_operations[0]);
  EXPECT_LE(most_bytes[1], most_bytes[0] + 16);
}

TEST(InertialFades, KeepAReloadFromPopping) {
  const PuppetFolder files(R"("pose": "A")");
  const std::shared_ptr<GraphFolder> folder = GraphFolder::Load(files.path()).value();
  TestCharacter actor(folder->catalog(), {"main"}, kInertialRate);
  actor.Step(kInertialRate / 2);
  files.AddGraph("main", R"("pose": "B")");
  Diagnostics diagnostics;
  ASSERT_TRUE(folder->Reload(diagnostics));
  ASSERT_THAT(actor.world().Reload(folder->catalog()), IsOk());
  glm::dvec3 last = kX;
  for (int tick = 0; tick < kInertialRate / 4; ++tick) {
    const glm::dvec3 velocity = StepVelocity(actor);
    ASSERT_THAT(velocity, IsWithin(1, std::exchange(last, velocity))) << tick;
  }
  EXPECT_NEAR(actor.Weight('B'), 1, kPoseTolerance);
}

}  // namespace
}  // namespace posecast::test
