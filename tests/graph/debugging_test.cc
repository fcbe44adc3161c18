#include <fmt/format.h>

#include "support/graphs/test_character.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

using testing::DoubleNear;
using testing::FieldsAre;
using testing::Optional;

constexpr const char* kExplained =
    R"("parameters": {"speed": {"type": "float", "default": 0.25}, "stance": {"type": "id", "default": "crouch"}},
  "values": {"moving": "speed > 0.5"},
  "pose": {"layers": {"layers": [{"name": "arms", "pose": "C", "weight": 0.5}], "base": {"machine": {"initial": "idle",
    "states": {"idle": {"pose": {"blend": {"from": "A", "to": "B", "by": "speed", "sync": false}}}, "run": {}},
    "transitions": [{"from": "idle", "to": "run", "when": "event('ready') && (moving || -speed > 9) && stance == 'crouch'"},
                    {"from": "idle", "to": "exit", "exit_time": 0.9}, {"from": "idle", "to": "run", "mute": true}]}}}})";
constexpr const char* kReady =
    R"("clips": {"A": {"tracks": [{"events": [{"time": 0.2, "end": 0.6, "id": "ready"}]}]}})";

TEST(Explain, SaysWhereEachRunningNodeWasWritten) {
  const PuppetFolder folder(
      R"("groups": {"a/b": {"poses": ["p"], "pose": {"blend": {"from": {"input": "p"}, "to": "B", "by": 0.25, "sync": false}}}},
    "pose": {"tags": ["t"], "group": {"use": "a/b", "name": "g", "poses": {"p": {"graph": {"path": "child.graph.json"}}}}})");
  folder.AddGraph("child", R"("pose": "A")");
  const auto at_time = Optional(DoubleNear(0.2, kPoseTolerance));
  EXPECT_THAT(TestCharacter(folder).Step(2).Explain().nodes,
              testing::UnorderedElementsAre(
                  FieldsAre("", "/pose", 1, std::nullopt), FieldsAre("g/", "/groups/a~1b/pose", 1, std::nullopt),
                  FieldsAre("g/", "/groups/a~1b/pose/blend/from", 0.75, at_time),
                  FieldsAre("", "/pose/group/poses/p", 0.75, at_time), FieldsAre("child/", "/pose", 0.75, at_time),
                  FieldsAre("g/", "/groups/a~1b/pose/blend/to", 0.25, at_time)));
}

TEST(Explain, ListsWhatHasWeight) {
  const auto at_time = Optional(DoubleNear(0.3, kPoseTolerance));
  EXPECT_THAT(TestCharacter(kExplained, kReady).Step(3).Explain().weights,
              ElementsAre(FieldsAre("layer", "arms", 0.5, std::nullopt), FieldsAre("state", "main/idle", 1, at_time),
                          FieldsAre("clip", "A", 0.75, at_time), FieldsAre("clip", "B", 0.25, at_time),
                          FieldsAre("clip", "C", 0.5, at_time)));
}

TEST(Explain, SaysWhichPartOfEachConditionFailsAndWhatItRead) {
  TestCharacter actor(kExplained, kReady);
  const std::vector<Explanation::WayOut> ways_out = actor.Set("stance", "prone").Step(3).Explain().transitions;
  ASSERT_THAT(ways_out, SizeIs(2));
  EXPECT_THAT(
      ways_out[0],
      FieldsAre("main", "idle", "run",
                ElementsAre(FieldsAre("event('ready')", true, IsEmpty()),
                            FieldsAre("(moving || -speed > 9)", false,
                                      ElementsAre(SetParameter{"moving", false}, SetParameter{"speed", 0.25})),
                            FieldsAre("stance == 'crouch'", false, ElementsAre(SetParameter{"stance", "prone"}))),
                0));
  EXPECT_THAT(ways_out[1],
              FieldsAre("main", "idle", "exit", ElementsAre(FieldsAre("exit_time 0.9", false, SizeIs(1))), 1));
}

TEST(Explain, ChangesNothing) {
  TestCharacter actor(
      R"("pose": {"machine": {"initial": "a", "states": {"a": {"pose": "A"}, "b": {}}, "transitions": [{"from": "a", "to": "b", "early": true}]}})");
  EXPECT_THAT(actor.Explain().transitions, SizeIs(1));
  EXPECT_EQ(actor.State(), "a");
  EXPECT_EQ(actor.Step().State(), "b");
}

// Returns the advice on a graph, which only `posecast check` gives.
// Only `posecast check` gives this advice.
std::string AdviceOn(const std::string& graph, const std::string& rig = "") {
  const PuppetFolder folder(graph, rig);
  EXPECT_EQ(folder.Problems(), "");
  return folder.Problems(Diagnostics::Advice::kGiven);
}

std::string AdviceOnState(const std::string& state, const std::string& transitions) {
  return AdviceOn(R"("pose": {"machine": {"initial": "a", "states": {"a": {"pose": "A"}, "b": {)" + state +
                  R"(}}, "transitions": [)" + transitions + "]}}");
}

TEST(Advice, NamesUnreachableStates) {
  EXPECT_THAT(AdviceOnState("", R"({"from": "a", "to": "b", "mute": true}, {"from": "b", "to": "b"})"),
              HasSubstr("warning: state 'b' is unreachable"));
  EXPECT_EQ(AdviceOnState("", R"({"from": "*", "to": "b"})"), "");
  EXPECT_EQ(AdviceOnState(R"("external": true)", ""), "");
}

TEST(Advice, NamesOneShotsWithNoWayOut) {
  const std::string once = R"("external": true, "pose": {"layers": {"base": {"clip": {"name": "B", "loop": false}}}})";
  EXPECT_THAT(AdviceOnState(once, ""), HasSubstr("state 'b' plays once and has no way out"));
  EXPECT_THAT(AdviceOnState(once, R"({"from": "*", "to": "a", "when": "1 > 2"})"), HasSubstr("no way out"));
  EXPECT_EQ(AdviceOnState(once, R"({"from": "*", "to": "a", "when": "finished"})"), "");
  EXPECT_EQ(AdviceOnState(once + R"(, "final": true)", ""), "");
}

TEST(Advice, NamesParametersThatNoVariationReads) {
  EXPECT_EQ(
      AdviceOn(
          R"("parameters": {"x": {"type": "float"}, "y": {"type": "float"}}, "pose": {"id": "n", "clip": {"name": "A"}},
    "variations": {"v": {"nodes": {"n": {"clip": {"speed": "x"}}}}})"),
      "main.graph.json:2:45: warning: parameter 'y' is unused");
}

TEST(Advice, NamesSyncMarkersThatNearlyCoincideOrPairDifferentFeet) {
  const auto marked = [](const std::string& clip, const std::string& first, double time, const std::string& second) {
    return fmt::format(
        R"("{}": {{"tracks": [{{"sync": true, "events": [{{"time": 0, "foot": "{}_down"}}, {{"time": {}, "foot": "{}_down"}}]}}]}})",
        clip, first, time, second);
  };
  const auto advice = [&](const std::string& other) {
    return AdviceOn(R"("pose": {"blend": {"from": "A", "to": "D", "by": 0}})",
                    R"("clips": {)" + marked("A", "left", 0.5, "right") + ", " + other + "}");
  };
  EXPECT_EQ(advice(marked("D", "left", 0.4, "right")), "");
  EXPECT_THAT(advice(marked("D", "left", 0.01, "right")), HasSubstr("nearly coincide"));
  EXPECT_THAT(advice(marked("D", "left", 0.995, "right")), HasSubstr("nearly coincide"));
  EXPECT_THAT(advice(marked("D", "right", 0.5, "left")),
              HasSubstr("pairs 'left_down' of clip 'A' with 'right_down' of clip 'D'"));
}

TEST(Advice, NamesReadsOfAnEventThatComesLaterInTheTick) {
  const std::string reader = R"({"clip": {"name": "B", "speed": "pace"}})";
  const auto advice = [](const std::string& pose) {
    return AdviceOn(R"("values": {"pace": "event('ready') ? 2 : 1"}, "pose": )" + pose, kReady);
  };
  EXPECT_THAT(advice(R"({"layers": {"layers": [{"pose": "A"}], "base": )" + reader + "}}"),
              HasSubstr("'ready' is only sampled later in the tick"));
  EXPECT_THAT(advice(R"({"layers": {"base": "B", "layers": [{"pose": "A", "weight": "pace"}]}})"),
              HasSubstr("later in the tick"));
  EXPECT_THAT(advice(R"j({"look_at": {"pose": "A", "chain": ["head"], "target": "vec(pace, 0, 1)"}})j"),
              HasSubstr("later in the tick"));
  EXPECT_EQ(advice(R"({"layers": {"base": "A", "layers": [{"weight": "pace", "pose": )" + reader + "}]}}"), "");
  EXPECT_EQ(
      advice(
          R"({"machine": {"initial": "z", "transitions": [{"from": "z", "to": "b", "when": "pace > 1"}], "states": {"z": {"pose": "A"}, "b": {"pose": )" +
          reader + "}}}}"),
      "");
}

TEST(Advice, NamesReadsOfAnEventThatIsMisspelledOrOnlyForGameCode) {
  const auto advice = [](const std::string& name) {
    return AdviceOn(
        R"("pose": {"layers": {"base": "A", "layers": [{"pose": "B", "weight": "event(')" + name + R"(') ? 1 : 0"}]}})",
        R"("clips": {"A": {"tracks": [{"events": [{"time": 0, "id": "ready"}, {"time": 0, "cue": "step"}]}]}})");
  };
  EXPECT_THAT(advice("raedy"), HasSubstr("did you mean 'ready'?"));
  EXPECT_THAT(advice("step"), HasSubstr("only game code gets"));
  EXPECT_EQ(advice("from_a_parent"), "");
}

}  // namespace
}  // namespace posecast::test
