#include "support/actor.h"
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
  EXPECT_EQ(Actor(MachineWith("")).State(), "a");
  EXPECT_EQ(Actor(PuppetFolder(MachineWith("")), {.graph = "main", .parameters = {{"on", true}}}).State(), "d");
}

TEST(Machine, TheTargetIsActiveAtOnceAndFadesInFromTheNextTick) {
  Actor actor(MachineWith(R"({"from": "a", "to": "b", "when": "go", "duration": 0.4, "offset": 0.25})"));
  EXPECT_EQ(actor.Set("go", true).Step().State(), "b");
  EXPECT_NEAR(actor.Weight('B'), 0, kClose);
  actor.Step();
  EXPECT_NEAR(actor.Weight('B'), 0.25, kClose);
  EXPECT_NEAR(actor.Time('B'), 0.6, kClose);
  EXPECT_NEAR(actor.Time('A'), 0.2, kClose);
  EXPECT_NEAR(actor.Step(3).Weight('B'), 1, kClose);
}

TEST(Machine, TakesTheFirstTransitionThatMayAndOnlyOneATick) {
  Actor actor(MachineWith(R"({"from": "a", "to": "d", "mute": true}, {"from": "a", "to": "b"}, {"from": "a", "to": "d"},
                             {"from": "b", "to": "c"})"));
  EXPECT_EQ(actor.Step().State(), "b");
  EXPECT_EQ(actor.Step().State(), "c");
}

TEST(Machine, WaitsForTheExitTimeAndFadesByAFractionOfTheSource) {
  Actor actor(MachineWith(R"({"from": "a", "to": "b", "exit_time": 1.5, "duration_fraction": 0.5})"));
  EXPECT_EQ(actor.Step(14).State(), "a");
  EXPECT_EQ(actor.Step().State(), "b");
  EXPECT_NEAR(actor.Step().Weight('B'), 0.2, kClose);
}

TEST(Machine, AnyStateLeavesOutItsTargetAndItsExceptions) {
  Actor actor(MachineWith(R"({"from": "*", "except": ["c"], "to": "b"})"));
  EXPECT_NEAR(actor.Step(4).Time('B'), 0.3, kClose);
  EXPECT_EQ(actor.Send(Play{.state = "c"}).Step().State(), "c");
  EXPECT_NEAR(Actor(MachineWith(R"({"from": "*", "to": "b", "to_self": true})")).Step(4).Time('B'), 0, kClose);
}

TEST(Machine, AnInterruptedFadeIsTheOlderMixUnderTheNewState) {
  Actor actor(MachineWith(""));
  actor.Send(Play{.state = "b", .duration = 1}).Step(3).Send(Play{.state = "c", .duration = 0.5}).Step();
  EXPECT_NEAR(actor.Weight('A'), 0.6 * 0.8, kClose);
  EXPECT_NEAR(actor.Weight('B'), 0.4 * 0.8, kClose);
  EXPECT_NEAR(actor.Weight('C'), 0.2, kClose);
}

TEST(Machine, ATriggerWaitsUntilATransitionUsesIt) {
  Actor actor(MachineWith(
      R"({"from": "a", "to": "b", "when": "go", "exit_time": 0.5}, {"from": "b", "to": "c", "when": "go"})"));
  EXPECT_EQ(actor.Set("go", true).Step(5).State(), "b");
  EXPECT_EQ(actor.Step(5).State(), "b");
}

TEST(Machine, PeekingLeavesATriggerSet) {
  Actor actor(MachineWith(R"j({"from": "a", "to": "b", "when": "peek(go)"}, {"from": "b", "to": "c", "when": "go"})j"));
  EXPECT_EQ(actor.Set("go", true).Step(2).State(), "c");
}

TEST(Machine, ATriggerWithALifetimeIsAnInputBuffer) {
  const std::string graph = MachineWith(R"({"from": "a", "to": "b", "when": "buffered", "exit_time": 0.5})");
  EXPECT_EQ(Actor(graph).Step(3).Set("buffered", true).Step(3).State(), "b");
  EXPECT_EQ(Actor(graph).Step(2).Set("buffered", true).Step(4).State(), "a");
}

TEST(Machine, ExitFinishesANestedMachineAndRestartsAnOutermostOne) {
  Actor nested(
      R"("pose": {"machine": {"initial": "inner", "transitions": [{"from": "inner", "to": "after", "when": "finished"}],
      "states": {"after": {"pose": "B"}, "inner": {"pose": {"machine": {"name": "sub", "initial": "a",
        "states": {"a": {"pose": "A"}}, "transitions": [{"from": "a", "to": "exit", "when": "state_time > 0.25"}]}}}}}})");
  EXPECT_EQ(nested.Step(2).State("sub"), "a");
  EXPECT_EQ(nested.Step().State(), "after");
  EXPECT_EQ(nested.State("sub"), "");
  EXPECT_EQ(Actor(MachineWith(R"({"from": "a", "to": "exit"})")).Set("on", true).Step().State(), "d");
}

TEST(Machine, GraphEventsMarkAStatesLife) {
  Actor actor(R"("pose": {"machine": {"initial": "a", "states": {"a": {"pose": "A", "on_exit": ["bye"]},
      "b": {"pose": "B", "on_enter": ["hi"], "on_settle": ["settled"], "tags": ["in_b"], "timed": [{"time": 0.3, "name": "t"}]}},
      "transitions": [{"from": "a", "to": "b", "duration": 0.2}, {"from": "b", "to": "a", "when": "progress >= 0.24"}]}})");
  EXPECT_EQ(actor.Step(6).TakeEvents(), "1:bye 1:hi 1:[in_b 3:settled 4:t 6:in_b]");
}

TEST(Machine, PlayNamesWhatItCannotFind) {
  Actor actor(MachineWith(""));
  EXPECT_THAT(actor.Try(Play{"mian", "a"}), Fails(absl::StatusCode::kFailedPrecondition, "did you mean 'main'?"));
  EXPECT_THAT(actor.Try(Play{.state = "jump"}), Fails(absl::StatusCode::kNotFound, "there is no state 'jump'"));
}

}  // namespace
}  // namespace posecast::test
