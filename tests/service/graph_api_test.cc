// Adding graphs to a running server, and using them through the control API.
#include "posecast/builder/graph.h"
#include "posecast/client/control.h"
#include "posecast/client/stream.h"
#include "posecast/folder/graph_folder.h"
#include "posecast/service/server.h"
#include "support/graphs/test_character.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

using enum absl::StatusCode;
using testing::DoubleNear;
using testing::FieldsAre;
using testing::Optional;

class GraphApi : public testing::Test {
 protected:
  GraphApi() {
    folder.Write("flat/sprite.rig.json",
                 R"({"clips": {"run": {"duration": 1, "tracks": [{"events": [{"time": 0.25, "cue": "step"}]}]}}})");
    Diagnostics diagnostics;
    server = Server::Start(GraphFolder::Load(folder.path(), diagnostics), {.listen = {.port = 0}}).value();
    control = ControlClient(server->address());
    EXPECT_THAT(control.CreateWorld("w", {.tick_rate = 10, .stepped = true}), IsOk());
  }

  CharacterId Spawn(const NewCharacter& character) const {
    const CharacterId id = control.Spawn("w", character).value();
    Step(1);
    return id;
  }

  void Step(int ticks) const {
    for (int tick = 0; tick < ticks; ++tick) EXPECT_THAT(control.Step("w"), IsOk());
  }

  const PuppetFolder folder{
      R"("parameters": {"x": {"type": "float"}}, "pose": {"layers": {"layers": [{"name": "top", "weight": 0, "pose": {"slot": {"name": "hand"}}}],
      "base": {"machine": {"initial": "a", "states": {"a": {"pose": "A"}, "b": {"pose": "B"}}, "transitions": [{"from": "a", "to": "b", "when": "x > 1", "duration": 0.4}]}}}})",
      R"("clips": {"A": {"curves": {"c": [{"time": 0, "value": 2}]}, "tracks": [{"disabled": true, "events": [{"time": 0, "cue": "never"}]},
      {"events": [{"time": 0.75, "end": 0.25, "id": "safe"}, {"time": 0.5, "cue": "tap", "payload": {"n": 1}}]}]}})"};
  std::unique_ptr<Server> server;
  ControlClient control{"127.0.0.1:0"};
};

TEST_F(GraphApi, RunsAGraphThatWasBuiltInCode) {
  const std::string json = build::Graph("../puppet.rig.json")
                               .Parameter("x", build::Parameter(ParameterType::kFloat).Default(2))
                               .Pose(build::ChildGraph("../main.graph.json"))
                               .ToJson();
  EXPECT_THAT(control.AddGraph("made/one", json).value(), IsEmpty());
  const CharacterId id = Spawn({"made/one"});
  Step(1);
  EXPECT_EQ(control.GetCharacter("w", id).value().machines.at(0).state, "b");

  EXPECT_THAT(control.AddGraph("made/one", json), IsOk());
  EXPECT_THAT(control.AddGraph("main", json), Fails(kAlreadyExists, "'main'"));
  EXPECT_THAT(
      control.AddGraph("two", build::Graph("puppet.rig.json").Pose(build::ChildGraph("made/one.graph.json")).ToJson()),
      IsOk());
}

TEST_F(GraphApi, RefusesABadGraphAndOpensNoFileForOne) {
  folder.AddGraph("late", R"("pose": "A")");
  folder.Write("late.rig.json", R"({"model": "puppet.glb"})");
  const auto add = [&](const std::string& rig, const build::Pose& pose) {
    return control.AddGraph("g", build::Graph(rig).Pose(pose).ToJson());
  };
  EXPECT_THAT(add("puppet.rig.json", "Bnd"),
              Fails(kInvalidArgument, "g.graph.json:3:11: error: there is no clip 'Bnd'"));
  EXPECT_THAT(add("late.rig.json", "A"), Fails(kInvalidArgument, "has not loaded 'late.rig.json'"));
  EXPECT_THAT(add("puppet.rig.json", build::ChildGraph("late.graph.json")),
              Fails(kInvalidArgument, "no file 'late.graph.json'"));
  EXPECT_THAT(control.AddGraph("../g", "{}"), Fails(kInvalidArgument, "a graph's name"));

  build::Blend1d many_errors(0);
  for (int i = 0; i < 128; ++i) many_errors.Point(i, std::string(90, 'x') + "é");
  EXPECT_THAT(add("puppet.rig.json", many_errors), Fails(kInvalidArgument, "there is no clip"));
  EXPECT_THAT(add("puppet.rig.json", build::ChildGraph("late.graph.json").Fallback("A")).value(),
              ElementsAre(HasSubstr("the fallback plays")));
}

TEST_F(GraphApi, ListsRigsSlotsLayersAndAuthoredEvents) {
  EXPECT_THAT(control.ListRigs().value(), ElementsAre("flat/sprite", "puppet"));
  EXPECT_THAT(control.ListGraphs().value(),
              ElementsAre(FieldsAre("main", SizeIs(1), IsEmpty(), ElementsAre("hand"), ElementsAre("top"))));
  EXPECT_THAT(control.ListClipsOfGraph("main").value().at(0),
              FieldsAre("A", 1,
                        ElementsAre(FieldsAre("tap", EventKind::kCue, 0.5, std::nullopt, R"({"n":1})"),
                                    FieldsAre("safe", EventKind::kId, 0.75, 0.25, "")),
                        ElementsAre("c")));
  EXPECT_THAT(control.ListClipsOfRig("flat/sprite").value(), SizeIs(1));
  EXPECT_THAT(control.ListClipsOfRig("pupet"), Fails(kNotFound, "did you mean 'puppet'?"));
}

TEST_F(GraphApi, ReportsAndExplainsACharacterThatABlackboardDrives) {
  ASSERT_THAT(control.WriteBlackboard("w", "squad", {{"x", 0.5}}), IsOk());
  const CharacterId id = Spawn({.graph = "main", .blackboards = {"squad"}});
  ASSERT_THAT(control.Send("w", id, {SetLayerWeight{"top", 0.25}}), IsOk());
  Step(1);
  CharacterState state = control.GetCharacter("w", id).value();
  EXPECT_THAT(state.windows, ElementsAre(FieldsAre("safe", EventKind::kId, testing::FloatNear(0.7, 1e-5), 1, "A")));
  EXPECT_EQ(state.curves.at("c"), 2);
  const Explanation why = control.Explain("w", id).value();
  EXPECT_THAT(why.weights.at(0), FieldsAre("layer", "top", 0.25, std::nullopt));
  EXPECT_THAT(why.transitions,
              ElementsAre(FieldsAre("main", "a", "b",
                                    ElementsAre(FieldsAre("x > 1", false, ElementsAre(SetParameter{"x", 0.5}))), 0)));
  EXPECT_THAT(why.nodes, testing::Contains(
                             FieldsAre("", "/pose/layers/base/machine/states/a/pose", 1, testing::Ne(std::nullopt))));

  ASSERT_THAT(control.Send("w", id, {SetParameter{"x", 2.0}, Unbind{"squad"}}), IsOk());
  Step(2);
  state = control.GetCharacter("w", id).value();
  EXPECT_THAT(state.machines.at(0).transition, Optional(FieldsAre("a", "b", DoubleNear(0.25, kPoseTolerance))));
  EXPECT_THAT(state.blackboards, IsEmpty());
  EXPECT_THAT(control.GetBlackboard("w", "squad").value(), ElementsAre(SetParameter{"x", 2.0}));
  EXPECT_THAT(control.DeleteBlackboard("w", "squad"), IsOk());
  EXPECT_THAT(control.Send("w", id, {Bind{"squad"}}), Fails(kNotFound, "no blackboard 'squad'"));
}

TEST_F(GraphApi, StreamsASpritesClipAndTime) {
  const CharacterId id = Spawn({.rig = "flat/sprite"});
  Stream stream = Subscribe(server->address(), {.world = "w"}).value();
  ASSERT_THAT(
      control.Send("w", id, {ControlClip{.name = "run", .loop = false, .transport = Transport::kPlay, .seek = 0.2}}),
      IsOk());
  const Scene& scene = *stream.WaitForTick(control.Step("w").value()).value();
  EXPECT_THAT(scene.Find(id)->clip(), Optional(FieldsAre("run", DoubleNear(0.3, kPoseTolerance))));
  ASSERT_THAT(scene.events(), SizeIs(1));
  EXPECT_EQ(scene.events()[0].source, "run");
  EXPECT_NEAR(scene.events()[0].fraction, 0.5, kPoseTolerance);
}

}  // namespace
}  // namespace posecast::test
