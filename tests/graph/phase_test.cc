#include "support/graphs/test_character.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

// A's spans last 0.2 and 0.8 s, and B's 1 s each, from 0.5.
constexpr const char* kMarkers = R"("clips": {
  "A": {"tracks": [{"sync": true, "events": [{"time": 0, "id": "l"}, {"time": 0.2, "id": "r"}]}]},
  "B": {"tracks": [{"sync": true, "events": [{"time": 0.5, "id": "l"}, {"time": 1.5, "id": "r"}]},
                   {"events": [{"time": 1.75, "cue": "b"}]}]}})";

std::string TwoStates(const std::string& first, const std::string& second, const std::string& transition) {
  return R"({"machine": {"initial": "one", "states": {"one": {"pose": )" + first + R"(}, "two": {"pose": )" + second +
         R"(}},
    "transitions": [{"from": "one", "to": "two", "when": "go")" +
         transition + "}]}}";
}

const std::string kGo = R"("parameters": {"go": {"type": "trigger"}}, "sync_groups": {"gait": {}}, "pose": )";

TEST(SyncedTransition, StartsItsTargetAtTheSameMarkerOrTheSameShareOfTheLoop) {
  const std::string graph = kGo + TwoStates(R"("A")", R"("B")", R"(, "sync": true)");
  EXPECT_NEAR(TestCharacter(graph).Step(13).Set("go", true).Step().Time('B'), 0.8, kPoseTolerance);
  EXPECT_NEAR(TestCharacter(graph, kMarkers).Step(13).Set("go", true).Step().Time('B'), 1.75, kPoseTolerance);
}

TEST(SyncedTransition, CarriesThePhaseIntoAndOutOfABlend) {
  const std::string blend = R"({"blend": {"from": "B", "to": "D", "by": 0}})";
  TestCharacter into(kGo + TwoStates(R"("A")", blend, R"(, "sync": true)"), kMarkers);
  EXPECT_NEAR(into.Step(13).Set("go", true).Step().Time('B'), 1.75, kPoseTolerance);
  EXPECT_NEAR(into.Get().machines[0].progress, 1.25 / 2, kPoseTolerance);
  EXPECT_NEAR(TestCharacter(kGo + TwoStates(blend, R"("A")", R"(, "sync": true)"), kMarkers)
                  .Step(14)
                  .Set("go", true)
                  .Step()
                  .Time('A'),
              0.6, kPoseTolerance);
}

TEST(SyncedLayer, IsAtThePhaseOfItsBaseAndFiresItsOwnEvents) {
  TestCharacter actor(R"("pose": {"layers": {"base": "A", "layers": [{"pose": "B", "weight": 0.5, "sync": true}]}})",
                      kMarkers);
  EXPECT_NEAR(actor.Time('B'), 0.5, kPoseTolerance);
  EXPECT_NEAR(actor.Step().Time('B'), 1, kPoseTolerance);
  EXPECT_NEAR(actor.Step(13).Time('B'), 1.75, kPoseTolerance);
  EXPECT_EQ(actor.TakeEvents(), "4:b 14:b");
}

TEST(SyncedLayer, FollowsTheBlendThatItIsInWithoutASayInItsPace) {
  TestCharacter actor(
      R"("pose": {"blend": {"by": 0, "to": "D", "from": {"layers": {"base": "A", "layers": [{"pose": "B", "weight": 0.5, "sync": true}]}}}})");
  EXPECT_NEAR(actor.Step(3).Time('A'), 0.3, kPoseTolerance);
  EXPECT_NEAR(actor.Time('B'), 0.6, kPoseTolerance);
}

TEST(SyncedLayer, CatchesUpInsteadOfJumpingWhenItsBaseChangesState) {
  TestCharacter actor(kGo + R"({"layers": {"layers": [{"pose": "B", "weight": 0.5, "sync": true}], "base": )" +
                      TwoStates(R"("A")", R"("D")", "") + "}}");
  EXPECT_NEAR(actor.Step(2).Set("go", true).Step().Time('B'), 0.4, kPoseTolerance);
  // The layer is 0.2 of a loop ahead of its base, and gives that up by playing at half pace.
  EXPECT_NEAR(actor.Step().Time('B'), 0.5, kPoseTolerance);
  EXPECT_NEAR(actor.Step(5).Time('D'), 0.6, kPoseTolerance);
  EXPECT_NEAR(actor.Time('B'), 1.2, kPoseTolerance);
}

TEST(SyncGroup, KeepsStatesInStepAtThePaceOfTheLastTicksWeights) {
  TestCharacter actor(kGo + TwoStates(R"({"clip": {"name": "A"}, "sync_group": "gait"})",
                                      R"({"clip": {"name": "B"}, "sync_group": "gait"})", R"(, "duration": 0.4)"));
  actor.Step(2).Set("go", true).Step(2);
  EXPECT_NEAR(actor.Time('A'), 0.4, kPoseTolerance);
  EXPECT_NEAR(actor.Time('B'), 0.8, kPoseTolerance);
  // B had a quarter of the weight on the last tick, so a loop takes 1.25 s.
  EXPECT_NEAR(actor.Step().Time('A'), 0.48, kPoseTolerance);
  EXPECT_NEAR(actor.Time('B'), 0.96, kPoseTolerance);
  EXPECT_NEAR(actor.Get().machines[0].progress, 0.48, kPoseTolerance);
}

TEST(SyncGroup, JoinsALayerToItsBaseAndHasItsOwnSpeed) {
  TestCharacter actor(
      R"("sync_groups": {"gait": {"speed": 3}}, "pose": {"layers": {"base": {"clip": {"name": "A", "speed": 9}, "sync_group": "gait"},
    "layers": [{"weight": 0.5, "pose": {"blend": {"from": "B", "to": "C", "by": 0}, "sync_group": "gait"}}]}})");
  // At weights of 1 and 0.5 a loop takes 4/3 s.
  EXPECT_NEAR(actor.Step(2).Time('A'), 0.45, kPoseTolerance);
  EXPECT_NEAR(actor.Time('B'), 0.9, kPoseTolerance);
}

TEST(SyncGroup, StartsAfreshOnceNothingHasFollowedIt) {
  TestCharacter actor(kGo + TwoStates(R"({"clip": {"name": "A"}, "sync_group": "gait"})", R"("B")", ""));
  EXPECT_NEAR(actor.Step(3).Set("go", true).Step(3).Send(Play{.state = "one"}).Step().Time('A'), 0.1, kPoseTolerance);
  EXPECT_THAT(PuppetFolder(kGo + R"({"clip": {"name": "A"}, "sync_group": "gate"})").Problems(),
              HasSubstr("no sync group 'gate'"));
}

TEST(TakingOverAPhase, DoesNotRepeatTheEventsOfThatMoment) {
  const std::string step = R"({"tracks": [{"events": [{"time": 0.5, "cue": "step"}]}]})";
  const auto events = [&](const std::string& first, const std::string& second, const std::string& transition) {
    return TestCharacter(kGo + TwoStates(first, second, transition),
                         R"("clips": {"A": )" + step + R"(, "D": )" + step + "}")
        .Step(4)
        .Set("go", true)
        .Step(3)
        .TakeEvents();
  };
  EXPECT_EQ(events(R"("A")", R"("D")", R"(, "sync": true)"), "5:step");
  EXPECT_EQ(events(R"("A")", R"({"blend": {"from": "D", "to": "B", "by": 0}})", R"(, "sync": true)"), "5:step");
  EXPECT_EQ(events(R"({"clip": {"name": "A"}, "sync_group": "gait"})",
                   R"({"clip": {"name": "D"}, "sync_group": "gait"})", ""),
            "5:step");
}

TEST(TakingOverAPhase, GoesByThePlayheadOfAReversedClip) {
  const std::string reversed = R"({"clip": {"name": "A", "reverse": true}})";
  EXPECT_NEAR(
      TestCharacter(kGo + TwoStates(reversed, R"("B")", R"(, "sync": true)")).Step(2).Set("go", true).Step().Time('B'),
      1.4, kPoseTolerance);
  EXPECT_NEAR(TestCharacter(R"("pose": {"layers": {"layers": [{"pose": "B", "weight": 0.5, "sync": true}], "base": )" +
                            reversed + "}}")
                  .Step(13)
                  .Time('B'),
              1.4, kPoseTolerance);
}

TEST(SyncedLayer, DoesNotPlayThroughALeapOfItsBase) {
  TestCharacter actor(
      R"("pose": {"layers": {"layers": [{"pose": "B", "weight": 0.5, "sync": true}], "base": {"machine": {"initial": "a", "states": {"a": {"pose": "D"}},
    "transitions": [{"from": "a", "to": "a", "when": "progress < 1", "offset": 50}]}}}})",
      kMarkers);
  EXPECT_EQ(actor.Step(2).TakeEvents(), "");
}

TEST(SyncGroup, ThatPlaysOnceStartsAgainWithItsMember) {
  TestCharacter actor(kGo + TwoStates(R"({"clip": {"name": "A", "loop": false}, "sync_group": "gait"})", R"("B")", ""));
  EXPECT_NEAR(actor.Step(6).Send(Play{.state = "one"}).Step().Time('A'), 0.1, kPoseTolerance);
}

TEST(Sync, ABlendKnowsItsLengthBeforeItHasAdvanced) {
  TestCharacter actor(kGo + TwoStates(R"({"blend": {"from": "A", "to": "B", "by": 1}})", R"("D")",
                                      R"(, "early": true, "duration_fraction": 0.2)"));
  EXPECT_NEAR(actor.Set("go", true).Step().Weight('D'), 0.25, kPoseTolerance);
}

}  // namespace
}  // namespace posecast::test
