#include <map>

#include "support/graphs/test_character.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

// States a to d play the clips of their names.
std::string MachineWith(const std::string& transitions) {
  return R"("parameters": {"go": {"type": "trigger"}, "buffered": {"type": "trigger", "lifetime": 0.2},
                           "on": {"type": "bool"}},
            "pose": {"machine": {"initial": "a", "entry": [{"to": "d", "when": "on"}],
              "states": {"a": {"pose": "A"}, "b": {"pose": "B"}, "c": {"pose": "C"}, "d": {"pose": "D"}},
              "transitions": [)" +
         transitions + "]}}";
}

TEST(Machine, StartsInTheFirstEntryThatHolds) {
  EXPECT_EQ(TestCharacter(MachineWith("")).State(), "a");
  EXPECT_EQ(TestCharacter(PuppetFolder(MachineWith("")), {.graph = "main", .parameters = {{"on", true}}}).State(), "d");
}

TEST(Machine, TheTargetIsActiveAtOnceAndFadesInFromTheNextTick) {
  TestCharacter actor(MachineWith(R"({"from": "a", "to": "b", "when": "go", "duration": 0.4, "offset": 0.25})"));
  EXPECT_EQ(actor.Set("go", true).Step().State(), "b");
  EXPECT_NEAR(actor.Weight('B'), 0, kPoseTolerance);
  actor.Step();
  EXPECT_NEAR(actor.Weight('B'), 0.25, kPoseTolerance);
  EXPECT_NEAR(actor.Time('B'), 0.6, kPoseTolerance);
  EXPECT_NEAR(actor.Time('A'), 0.2, kPoseTolerance);
  EXPECT_NEAR(actor.Step(3).Weight('B'), 1, kPoseTolerance);
}

TEST(Machine, TakesTheFirstTransitionThatMayAndOnlyOneATick) {
  TestCharacter actor(
      MachineWith(R"({"from": "a", "to": "d", "mute": true}, {"from": "a", "to": "b"}, {"from": "a", "to": "d"},
                             {"from": "b", "to": "c"})"));
  EXPECT_EQ(actor.Step().State(), "b");
  EXPECT_EQ(actor.Step().State(), "c");
}

TEST(Machine, WaitsForTheExitTimeAndFadesByAFractionOfTheSource) {
  TestCharacter actor(MachineWith(R"({"from": "a", "to": "b", "exit_time": 1.5, "duration_fraction": 0.5})"));
  EXPECT_EQ(actor.Step(14).State(), "a");
  EXPECT_EQ(actor.Step().State(), "b");
  EXPECT_NEAR(actor.Step().Weight('B'), 0.2, kPoseTolerance);
}

TEST(Machine, AnyStateLeavesOutItsTargetAndItsExceptions) {
  TestCharacter actor(MachineWith(R"({"from": "*", "except": ["c"], "to": "b"})"));
  EXPECT_NEAR(actor.Step(4).Time('B'), 0.3, kPoseTolerance);
  EXPECT_EQ(actor.Send(Play{.state = "c"}).Step().State(), "c");
  EXPECT_NEAR(TestCharacter(MachineWith(R"({"from": "*", "to": "b", "to_self": true})")).Step(4).Time('B'), 0,
              kPoseTolerance);
}

TEST(Machine, AnInterruptedFadeIsTheOlderMixUnderTheNewState) {
  TestCharacter actor(MachineWith(""));
  actor.Send(Play{.state = "b", .duration = 1}).Step(3).Send(Play{.state = "c", .duration = 0.5}).Step();
  EXPECT_NEAR(actor.Weight('A'), 0.6 * 0.8, kPoseTolerance);
  EXPECT_NEAR(actor.Weight('B'), 0.4 * 0.8, kPoseTolerance);
  EXPECT_NEAR(actor.Weight('C'), 0.2, kPoseTolerance);
}

TEST(Machine, ATriggerWaitsUntilATransitionUsesIt) {
  TestCharacter actor(MachineWith(
      R"({"from": "a", "to": "b", "when": "go", "exit_time": 0.5}, {"from": "b", "to": "c", "when": "go"})"));
  EXPECT_EQ(actor.Set("go", true).Step(5).State(), "b");
  EXPECT_EQ(actor.Step(5).State(), "b");
}

TEST(Machine, PeekingLeavesATriggerSet) {
  TestCharacter actor(
      MachineWith(R"j({"from": "a", "to": "b", "when": "peek(go)"}, {"from": "b", "to": "c", "when": "go"})j"));
  EXPECT_EQ(actor.Set("go", true).Step(2).State(), "c");
}

TEST(Machine, ATriggerWithALifetimeIsAnInputBuffer) {
  const std::string graph = MachineWith(R"({"from": "a", "to": "b", "when": "buffered", "exit_time": 0.5})");
  EXPECT_EQ(TestCharacter(graph).Step(3).Set("buffered", true).Step(3).State(), "b");
  EXPECT_EQ(TestCharacter(graph).Step(2).Set("buffered", true).Step(4).State(), "a");
}

TEST(Machine, ExitFinishesANestedMachineAndRestartsAnOutermostOne) {
  TestCharacter nested(
      R"("pose": {"machine": {"initial": "inner", "transitions": [{"from": "inner", "to": "after", "when": "finished"}],
      "states": {"after": {"pose": "B"}, "inner": {"pose": {"machine": {"name": "sub", "initial": "a",
        "states": {"a": {"pose": "A"}}, "transitions": [{"from": "a", "to": "exit", "when": "state_time > 0.25"}]}}}}}})");
  EXPECT_EQ(nested.Step(2).State("sub"), "a");
  EXPECT_EQ(nested.Step().State(), "after");
  EXPECT_EQ(nested.State("sub"), "");
  EXPECT_EQ(TestCharacter(MachineWith(R"({"from": "a", "to": "exit"})")).Set("on", true).Step().State(), "d");
}

TEST(Machine, GraphEventsMarkAStatesLife) {
  TestCharacter actor(R"("pose": {"machine": {"initial": "a", "states": {"a": {"pose": "A", "on_exit": ["bye"]},
      "b": {"pose": "B", "on_enter": ["hi"], "on_settle": ["settled"], "tags": ["in_b"], "timed": [{"time": 0.3, "name": "t"}]}},
      "transitions": [{"from": "a", "to": "b", "duration": 0.2}, {"from": "b", "to": "a", "when": "progress >= 0.24"}]}})");
  EXPECT_EQ(actor.Step(6).TakeEvents(), "1:bye 1:hi 1:[in_b 3:settled 4:t 6:in_b]");
}

TEST(Machine, PlayNamesWhatItCannotFind) {
  TestCharacter actor(MachineWith(""));
  EXPECT_THAT(actor.Try(Play{"mian", "a"}), Fails(absl::StatusCode::kFailedPrecondition, "did you mean 'main'?"));
  EXPECT_THAT(actor.Try(Play{.state = "jump"}), Fails(absl::StatusCode::kNotFound, "there is no state 'jump'"));
}

TEST(Machine, AFadeFollowsItsEase) {
  const std::map<std::string, double> at_a_quarter = {
      {"linear", 0.25},       {"in", 1.0 / 16},         {"out", 7.0 / 16},         {"in_out", 5.0 / 32},
      {"in_cubic", 1.0 / 64}, {"out_cubic", 37.0 / 64}, {"in_out_cubic", 1.0 / 16}};
  for (const auto& [ease, share] : at_a_quarter) {
    TestCharacter actor(MachineWith(R"({"from": "a", "to": "b", "duration": 0.4, "ease": ")" + ease + R"("})"));
    EXPECT_NEAR(actor.Step(2).Weight('B'), share, kPoseTolerance) << ease;
  }
}

TEST(Machine, AnEarlyTransitionMovesItsTargetOnTheTickOfTheInputAndIsTheTicksOnlyOne) {
  TestCharacter actor(MachineWith(
      R"({"from": "a", "to": "b", "when": "go", "duration": 0.4, "early": true}, {"from": "b", "to": "c"})"));
  EXPECT_EQ(actor.Step().Set("go", true).Step().State(), "b");
  EXPECT_NEAR(actor.Weight('B'), 0.25, kPoseTolerance);
  EXPECT_NEAR(actor.Time('B'), 0.1, kPoseTolerance);
}

TEST(Machine, AnEarlyTransitionIsAlsoConsideredAtTheUsualTime) {
  EXPECT_EQ(TestCharacter(MachineWith(R"({"from": "a", "to": "b", "exit_time": 0.3, "early": true})")).Step(3).State(),
            "b");
}

TEST(Machine, AFadeCanHandAllRootMotionToItsTarget) {
  const auto travelled = [](const std::string& motion) {
    return TestCharacter(
               R"("pose": {"machine": {"initial": "a", "states": {"a": {"pose": "A"}, "roll": {"pose": "Travel"}},
      "transitions": [{"from": "a", "to": "roll", "duration": 0.4, "root_motion": ")" +
                   motion + R"("}]}})",
               R"("clips": {"Travel": {"root_motion": true}})")
        .Step(5)
        .placement()
        .position;
  };
  EXPECT_THAT(travelled("mixed"), IsAt(0, 0, 0.2 * (0.25 + 0.5 + 0.75 + 1)));
  EXPECT_THAT(travelled("target"), IsAt(0, 0, 0.8));
}

TEST(Machine, ReportsItsStatesTimeAndTheRunningTransition) {
  using testing::DoubleNear;
  TestCharacter actor(MachineWith(""));
  const MachineState fading = actor.Send(Play{.state = "c", .duration = 1}).Step(6).Get().machines.at(0);
  EXPECT_THAT(fading,
              testing::FieldsAre("main", "c", DoubleNear(0.6, kPoseTolerance), DoubleNear(1.2, kPoseTolerance),
                                 DoubleNear(0.2, kPoseTolerance),
                                 testing::Optional(testing::FieldsAre("a", "c", DoubleNear(0.6, kPoseTolerance)))));
  EXPECT_FALSE(actor.Step(4).Get().machines.at(0).transition.has_value());
}

TEST(Machine, ARepeatingEventFiresOnceInEveryLoopAtAnySpeed) {
  TestCharacter actor(
      R"("parameters": {"speed": {"type": "float", "default": 1}}, "pose": {"machine": {"initial": "a", "states": {"a": {
    "pose": {"clip": {"name": "A", "speed": "speed"}}, "timed": [{"time": 0.2, "name": "each", "repeat": true}, {"time": 0.2, "name": "once"}]}}}})");
  EXPECT_EQ(actor.Step(13).TakeEvents(), "2:once 2:each 12:each");
  // At twice the speed, 0.2 s into a loop is ahead of the playhead again, but this loop has had its event.
  EXPECT_EQ(actor.Set("speed", 2.0).Step(11).TakeEvents(), "19:each 24:each");
}

TEST(Machine, AnEarlyTransitionsTriggerIsNotUsedAgainInsideItsTarget) {
  TestCharacter actor(
      R"("parameters": {"hit": {"type": "trigger"}}, "pose": {"machine": {"initial": "idle", "transitions": [{"from": "idle", "to": "attack", "when": "hit", "early": true}],
    "states": {"idle": {}, "attack": {"pose": {"machine": {"name": "combo", "initial": "one", "states": {"one": {}, "two": {}},
                                                         "transitions": [{"from": "one", "to": "two", "when": "hit"}]}}}}}})");
  EXPECT_EQ(actor.Set("hit", true).Step(2).State("combo"), "one");
  EXPECT_EQ(actor.Set("hit", true).Step().State("combo"), "two");
}

TEST(Machine, ATransitionThatReadsEventsWaitsForThemEvenIfEarly) {
  TestCharacter actor(MachineWith(R"j({"from": "a", "to": "b", "when": "!event('lock')", "early": true})j"),
                      R"("clips": {"A": {"tracks": [{"events": [{"time": 0, "end": 0.25, "id": "lock"}]}]}})");
  EXPECT_EQ(actor.Step(3).State(), "a");
  EXPECT_EQ(actor.Step().State(), "b");
}

TEST(Machine, InALayerATargetsRootMotionReplacesTheBases) {
  TestCharacter actor(
      R"("pose": {"layers": {"base": "Travel", "layers": [{"root_motion": true, "pose": {"machine": {"initial": "off", "states": {"off": {}, "on": {"pose": "Travel"}},
    "transitions": [{"from": "off", "to": "on", "duration": 0.4, "root_motion": "target"}]}}}]}})",
      R"("clips": {"Travel": {"root_motion": true}})");
  EXPECT_THAT(actor.Step(5).placement().position, IsAt(0, 0, 1));
}

}  // namespace
}  // namespace posecast::test
