#include "support/graphs/test_character.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

class Replacing : public testing::Test {
 protected:
  Replacing() {
    folder.AddGraph("b", R"("pose": {"machine": {"initial": "s", "states": {"s": {"pose": "B", "tags": ["b"]}}}})");
    folder.AddGraph("c", R"("pose": "C")");
    folder.AddGraph(
        "next", R"("parameters": {"n": {"type": "float"}, "x": {"type": "bool"}, "new": {"type": "int", "default": 4}},
      "pose": {"tags": ["next"], "layers": {"base": "D", "layers": [{"name": "top", "weight": 0, "pose": {"slot": {"name": "hand"}}}]}})");
  }

  const PuppetFolder folder{R"("parameters": {"n": {"type": "int"}, "x": {"type": "float"}},
    "pose": {"layers": {"base": {"slot": {"name": "hand", "fallback": "A"}, "tags": ["main"]}, "layers": [{"name": "top", "weight": 0, "pose": "D"}]}})"};
};

TEST_F(Replacing, ASlotFadesFromItsLastPose) {
  TestCharacter actor(folder);
  actor.Step(2).Send(Attach{.slot = "hand", .graph = "b", .duration = 0.4}).Step();
  EXPECT_NEAR(actor.Weight('B'), 0.25, kPoseTolerance);
  EXPECT_NEAR(actor.Time('A'), 0.2, kPoseTolerance);
  EXPECT_EQ(actor.Events().at(0).source, "hand/main/s");

  actor.Step().Send(Attach{"hand", "c", true, 0.2}).Step();
  EXPECT_NEAR(actor.Weight('A'), 0.25, kPoseTolerance);
  EXPECT_NEAR(actor.Weight('B'), 0.25, kPoseTolerance);
  EXPECT_NEAR(actor.Time('B'), 0.2, kPoseTolerance);
  EXPECT_NEAR(actor.Step().Send(Detach{"hand", 0.5}).Step().Weight('C'), 0.8, kPoseTolerance);
  EXPECT_NEAR(actor.Step(4).Weight('A'), 1, kPoseTolerance);
  EXPECT_EQ(actor.TakeEvents(), "0:[main 3:[b 5:b]");
}

TEST_F(Replacing, AGraphKeepsWhatItsSuccessorHasNamesFor) {
  TestCharacter actor(folder);
  actor.Set("n", 3)
      .Set("x", 1.0)
      .Send(SetRate{2})
      .Send(Place{{{1, 0, 0}}})
      .Send(Attach{"hand", "b"})
      .Send(SetLayerWeight{"top", 0.5})
      .Step(2)
      .TakeEvents();
  EXPECT_EQ(actor.Send(ChangeGraph{"next"}).Step().TakeEvents(), "3:main] 3:b] 3:[next 3:[b");
  const CharacterState state = actor.Get();
  EXPECT_EQ(state.graph, "next");
  EXPECT_THAT(state.parameters, ElementsAre(SetParameter{"n", 3.0}, SetParameter{"new", 4}, SetParameter{"x", false}));
  EXPECT_THAT(state.placement.position, IsAt(1, 0, 0));
  EXPECT_NEAR(actor.Weight('B'), 0.5, kPoseTolerance);
  EXPECT_NEAR(actor.Time('B'), 0.2, kPoseTolerance);
}

TEST_F(Replacing, AGraphFadesFromAllThatItShowed) {
  TestCharacter actor(folder);
  actor.Send(Attach{"hand", "b"}).Step(3).Send(ChangeGraph{.graph = "c", .duration = 0.5}).Step();
  EXPECT_NEAR(actor.Weight('B'), 0.8, kPoseTolerance);
  EXPECT_NEAR(actor.Time('B'), 0.3, kPoseTolerance);
  EXPECT_NEAR(actor.Send(ChangeGraph{.graph = "next", .duration = 0.2}).Step().Weight('B'), 0.4, kPoseTolerance);
  EXPECT_NEAR(actor.Step().Weight('D'), 1, kPoseTolerance);
}

TEST_F(Replacing, CommandsAfterAChangeAreForTheNewGraph) {
  TestCharacter actor(folder);
  EXPECT_THAT(actor.Send(ChangeGraph{"next"}).Try(SetParameter{"x", 0.5}),
              Fails(absl::StatusCode::kInvalidArgument, "is a bool"));
  EXPECT_THAT(actor.Set("new", 5).Step().Get().parameters, testing::Contains(SetParameter{"new", 5}));
}

TEST_F(Replacing, AnotherSkeletonAllowsNoFade) {
  folder.Write("flat.rig.json", R"({"clips": {"idle": {"duration": 1}}})");
  folder.Write("flat.graph.json", R"({"rig": "flat.rig.json", "pose": "idle"})");
  TestCharacter actor(folder);
  EXPECT_THAT(actor.Try(ChangeGraph{.graph = "flat", .duration = 1}),
              Fails(absl::StatusCode::kInvalidArgument, "another skeleton"));
  EXPECT_THAT(actor.Send(Attach{"hand", "b", false, 1}).Send(ChangeGraph{"flat"}).Step().Pose(), IsEmpty());
}

TEST_F(Replacing, ParametersThatAreSetStraightAfterAChangeCountFromItsStart) {
  folder.AddGraph(
      "choice",
      R"("parameters": {"low": {"type": "bool"}}, "pose": {"select": {"options": [{"when": "low", "pose": "B"}, {"pose": "A"}]}})");
  EXPECT_NEAR(TestCharacter(folder).Send(ChangeGraph{"choice"}).Set("low", true).Step().Weight('B'), 1, kPoseTolerance);
}

TEST_F(Replacing, ACommandThatIsAcceptedIsAppliedWhateverChanceDecides) {
  folder.AddGraph(
      "dice",
      R"("pose": {"select": {"options": [{"chance": 1, "pose": "A"}, {"pose": {"machine": {"initial": "s", "states": {"s": {}, "t": {}}}}}]}})");
  for (uint64_t seed = 0; seed < 12; ++seed) {
    TestCharacter actor(folder, {.graph = "main", .seed = seed});
    const bool is_accepted = actor.Send(ChangeGraph{"dice"}).Try(Play{.state = "t"}).ok();
    EXPECT_EQ(actor.Step().State(), is_accepted ? "t" : "");
  }
}

TEST_F(Replacing, AnAttachedGraphHasItsVariationAndItsLayersToSet) {
  folder.AddGraph(
      "layered",
      R"("pose": {"layers": {"base": "B", "layers": [{"name": "aim", "pose": {"id": "n", "clip": {"name": "B"}}}]}}, "variations": {"v": {"nodes": {"n": "C"}}})");
  TestCharacter actor(folder);
  EXPECT_THAT(actor.Try(SetLayerWeight{"hand/aim", 0.25}), Fails(absl::StatusCode::kNotFound, "no layer 'hand/aim'"));
  EXPECT_NEAR(actor.Send(Attach{.slot = "hand", .graph = "layered", .variation = "v"})
                  .Send(SetLayerWeight{"hand/aim", 0.25})
                  .Step()
                  .Weight('C'),
              0.25, kPoseTolerance);
}

}  // namespace
}  // namespace posecast::test
