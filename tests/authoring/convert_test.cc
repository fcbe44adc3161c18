// Converting DemiEngine's state machines, and how the resulting graphs play.
#include "posecast/authoring/demi_graph.h"
#include "posecast/folder/graph_folder.h"
#include "support/graphs/test_character.h"
#include "support/matchers.h"
#include "support/models/fbx_writer.h"

namespace posecast::test {
namespace {

class Converting : public testing::Test {
 protected:
  // Converts the machine and loads the result. Returns the errors and warnings.
  std::string Convert(const std::string& json, bool has_model = true) {
    Diagnostics diagnostics;
    const std::filesystem::path out = files.path() / "out";
    const auto drafts =
        authoring::ConvertDemi(files.Write("in.json", json), has_model ? files.path() / model : "", out, diagnostics);
    if (drafts && authoring::WriteGeneratedFiles(*drafts, out).ok()) folder = GraphFolder::Load(out, diagnostics);
    std::string lines;
    for (const std::string& line : diagnostics.lines()) lines += files.Relative(line) + '\n';
    return lines;
  }

  TestCharacter Spawn(const std::string& graph = "in") const {
    if (folder == nullptr) throw std::invalid_argument("it was not converted");
    return {folder->catalog(), {graph}, 10};
  }

  const PuppetFolder files{""};
  std::string model = "puppet.glb";
  std::shared_ptr<GraphFolder> folder;
};

TEST_F(Converting, TheFirstStateStartsAndTransitionsGoByTheirKeysAndReallyFade) {
  ASSERT_EQ(
      Convert(
          R"({"states": {"run": {"model_clip_name": "B"}, "idle": {"model_clip_name": "A"}, "hop": {"model_clip_name": "C"}},
    "initial_state": "", "transitions": {
      "b": {"from": "hop", "to": "idle", "condition": "greater", "parameter": "speed", "threshold": 1},
      "a": {"from": "hop", "to": "run", "condition": "true", "parameter": "fast", "blend_duration": 0.4},
      "c": {"from": "run", "to": "idle", "condition": "less", "parameter": "speed", "threshold": -1}}})"),
      "");
  TestCharacter actor = Spawn();
  EXPECT_EQ(actor.State(), "hop");
  EXPECT_EQ(actor.Set("speed", 2.0).Set("fast", true).Step(2).State(), "run");
  EXPECT_NEAR(actor.Weight('B'), 0.25, kPoseTolerance);
  EXPECT_EQ(actor.Set("speed", -2.0).Step().State(), "idle");
}

TEST_F(Converting, DurationAndSpeedsSetAStatesClockAndItsEvents) {
  ASSERT_EQ(Convert(R"({"speed": 2, "states": {
      "a": {"model_clip_name": "B", "duration": 3, "speed": 1.5, "events": [{"time": 1.35, "name": "step"}]},
      "slam": {"model_clip_name": "A", "duration": 0.6, "loop": false}},
    "transitions": {"go": {"to": "slam", "condition": "trigger", "parameter": "slam"}, "back": {"from": "slam", "to": "a", "condition": "finished"}}})"),
            "");
  TestCharacter actor = Spawn();
  EXPECT_NEAR(actor.Step(2).Time('B'), 0.4, kPoseTolerance);
  EXPECT_EQ(actor.Step(14).TakeEvents(), "5:step 15:step");
  // A transition from any state also leaves its own target state.
  actor.Set("slam", true).Step(2).Set("slam", true).Step();
  EXPECT_EQ(actor.Step(2).State(), "slam");
  EXPECT_EQ(actor.Step().State(), "a");
}

TEST_F(Converting, BlendSpacesMixTheirNeighboursOrTheNearestThreeByInverseDistance) {
  ASSERT_EQ(
      Convert(
          R"({"parameters": {"x": 1}, "initial_state": "line", "states": {"line": {"duration": 2}, "plane": {"duration": 2},
      "a": {"model_clip_name": "A"}, "b": {"model_clip_name": "B"}, "c": {"model_clip_name": "C"}, "d": {"model_clip_name": "D"}},
    "blend_spaces": {
      "line": {"parameter_x": "x", "points": [{"x": 4, "state": "b"}, {"x": 0, "state": "a"}]},
      "plane": {"parameter_x": "x", "parameter_y": "y", "points": [{"x": 0, "y": 0, "state": "a"}, {"x": 1, "y": 9, "state": "b"},
                                                                   {"x": 3, "y": 0, "state": "c"}, {"x": 1, "y": -4, "state": "d"}]}}})"),
      "");
  TestCharacter actor = Spawn();
  EXPECT_NEAR(actor.Step(5).Weight('B'), 0.25, kPoseTolerance);
  EXPECT_NEAR(actor.Time('B'), 0.5, kPoseTolerance);
  actor.Send(Play{.state = "plane"}).Step(5);
  for (const auto& [clip, weight] : {std::pair('A', 4 / 7.0), {'B', 0}, {'C', 2 / 7.0}, {'D', 1 / 7.0}})
    EXPECT_NEAR(actor.Weight(clip), weight, kPoseTolerance) << clip;
  EXPECT_NEAR(actor.Time('A'), 0.25, kPoseTolerance);
  EXPECT_NEAR(actor.Set("x", 3.0).Step().Weight('C'), 1, kPoseTolerance);
}

TEST_F(Converting, LayersShowThroughTheirMasksAndTracksMoveTheCharacter) {
  ASSERT_EQ(Convert(R"({"root_motion": true, "states": {"b": {"model_clip_name": "B"},
      "a": {"model_clip_name": "A", "duration": 2, "root_motion_track": [[5, 0, 0], [5, 0, 1], [5, 0, 4]]}},
    "layers": {"upper": {"state": "b", "weight": 0.8, "mask": ["b"]}}})"),
            "");
  TestCharacter actor = Spawn();
  EXPECT_THAT(actor.Step(15).placement().position, IsAt(0, 0, 2.5));
  EXPECT_NEAR(actor.Weight('A'), 1, kPoseTolerance);
  EXPECT_NEAR(actor.Weight('B'), 0.8, kPoseTolerance);
  EXPECT_NEAR(actor.Send(SetLayerWeight{"upper", 0.5}).Step().Weight('B'), 0.5, kPoseTolerance);
}

TEST_F(Converting, EachEntityOfASceneGetsAGraph) {
  const std::string machine =
      R"("components": {"AnimationStateMachine": {"states": {"fly": {"sprite_clip": "wings", "duration": 0.5}}}})";
  ASSERT_EQ(Convert(R"({"entities": [{"id": "../bat", )" + machine +
                        R"(, "children": [{"children": [{"name": "../bat", )" + machine + "}]}]}]}",
                    false),
            "");
  EXPECT_THAT(folder->catalog()->List(), SizeIs(2));
  EXPECT_EQ(Spawn("___bat_2").State(), "fly");
}

TEST_F(Converting, AStateOfOneFrameStillHasItsDuration) {
  FbxWriter file;
  const int bone = file.Bone("bone", 0);
  file.Take("Still", 0, 0);
  file.Animate(bone, "Lcl Translation", "X", {{0, 1}});
  file.Take("Long", 0, 2);
  file.Animate(bone, "Lcl Translation", "X", {{0, 0}, {2, 5}});
  files.Write("still.fbx", file.Text());
  model = "still.fbx";
  Convert(
      R"({"states": {"a": {"model_clip_name": "Still", "duration": 0.5, "loop": false}, "b": {"model_clip_name": "Long"}},
              "transitions": {"t": {"from": "a", "to": "b", "condition": "finished"}}})");
  TestCharacter actor = Spawn();
  EXPECT_EQ(actor.Step(4).State(), "a");
  EXPECT_EQ(actor.Step(2).State(), "b");
}

TEST_F(Converting, AnEmptyMachineOrALayerWithoutItsClipIsLeftOutAndANumberStaysOne) {
  const std::string listed = Convert(R"({"entities": [{"id": "none", "components": {"AnimationStateMachine": {}}},
    {"id": "in", "components": {"AnimationStateMachine": {"parameters": {"n": 1}, "layers": {"l": {"state": "lost"}},
      "states": {"a": {"model_clip_name": "A"}, "b": {"model_clip_name": "B"}, "lost": {"model_clip_name": "?"}},
      "transitions": {"t": {"from": "a", "to": "b", "condition": "false", "parameter": "n"}}}}}]})");
  EXPECT_THAT(listed, HasSubstr("this machine is left out"));
  EXPECT_THAT(listed, HasSubstr("this layer is left out"));
  TestCharacter actor = Spawn();
  EXPECT_EQ(actor.Step().Weight('A'), 1);
  EXPECT_EQ(actor.Set("n", 0.0).Step().State(), "b");
}

TEST_F(Converting, WhatCannotCarryOverIsListedAndTheRestRuns) {
  const std::string listed = Convert(
      R"({"pause_policy": 1, "states": {"exit": {"model_clip_name": "Bnd", "duration": 0.2}, "idle": {"model_clip_name": "A"}},
    "layers": {"l": {"state": "idle", "mask": ["wing"]}}, "transitions": {
      "a": {"from": "exit", "to": "gone"}, "b": {"from": "exit", "to": "idle", "condition": "finished"},
      "c": {"from": "idle", "to": "exit", "condition": "finished"}, "d": {"to": "idle", "condition": "equal", "parameter": "p"},
      "e": {"from": "idle", "to": "exit", "condition": "true", "parameter": "is-on"}}})");
  for (const char* part :
       {"in.json:1:2: warning: 'pause_policy' is not carried over", "state 'exit' is 'exit_2'", "did you mean 'Bend'",
        "no joint 'wing'", "no state 'gone'", "never finishes", "'equal' is no condition", "'is-on' is 'is_on_'"})
    EXPECT_THAT(listed, HasSubstr(part));
  TestCharacter actor = Spawn();
  EXPECT_EQ(actor.Step().State(), "exit_2");
  EXPECT_EQ(actor.Step(30).State(), "idle");
  EXPECT_THAT(Convert(R"({"states": {"a": {"duration": "long"}}})"), HasSubstr("error: this must be a number"));
}

}  // namespace
}  // namespace posecast::test
