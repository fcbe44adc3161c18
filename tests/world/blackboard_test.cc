// Blackboards, and how their values reach the characters that are bound to them.
#include <algorithm>
#include <cmath>

#include "harness/worlds.h"
#include "support/graphs/test_character.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

using enum absl::StatusCode;

class Blackboard : public testing::Test {
 protected:
  Blackboard() { EXPECT_THAT(Write({{"x", 1}, {"go", true}, {"spare", "text"}}), IsOk()); }

  static std::shared_ptr<graph::Catalog> Graphs() {
    const PuppetFolder folder(
        R"("parameters": {"x": {"type": "float"}, "y": {"type": "float"}, "go": {"type": "trigger"}}, "pose": "A")");
    folder.AddGraph("whole", R"("parameters": {"x": {"type": "int"}, "spare": {"type": "id"}}, "pose": "A")");
    return folder.Load();
  }

  absl::Status Write(const std::vector<SetParameter>& values) { return world.WriteBlackboard("squad", values); }
  absl::Status Send(CharacterId id, const std::vector<Command>& commands) { return world.Send(id, commands); }
  CharacterId Spawn(const std::string& graph, std::vector<std::string> boards = {"squad"}) {
    return world.Spawn({.graph = graph, .blackboards = std::move(boards)}).value();
  }

  // Runs ticks until every waiting command has applied, and returns the value of the character's parameter.
  Value Read(CharacterId id, const std::string& name) {
    world.Step();
    world.Step();
    const std::vector<SetParameter> parameters = world.GetCharacter(id).value().parameters;
    return std::ranges::find(parameters, name, &SetParameter::name)->value;
  }

  World world = NewWorld(Graphs(), 10);
};

TEST_F(Blackboard, DrivesTheParametersOfThoseBoundToItFromTheNextTick) {
  const CharacterId bound = Spawn("main");
  const CharacterId free = Spawn("main", {});
  EXPECT_EQ(Read(bound, "x"), Value(1.0));
  ASSERT_THAT(Write({{"x", 2.5}}), IsOk());
  EXPECT_THAT(world.GetCharacter(bound).value().parameters, testing::Contains(SetParameter{"x", 1.0}));
  EXPECT_EQ(Read(bound, "x"), Value(2.5));
  EXPECT_EQ(Read(free, "x"), Value(0.0));
  ASSERT_THAT(Send(free, {Bind{"squad"}}), IsOk());
  EXPECT_EQ(Read(free, "x"), Value(2.5));
  EXPECT_THAT(world.GetCharacter(free).value().blackboards, ElementsAre("squad"));
}

TEST_F(Blackboard, TakesASetOfABoundParameterAndOfNoOther) {
  const CharacterId one = Spawn("main");
  const CharacterId other = Spawn("main");
  ASSERT_THAT(Send(one, {SetParameter{"x", 3.0}, SetParameter{"y", 4.0}}), IsOk());
  EXPECT_EQ(Read(other, "x"), Value(3.0));
  EXPECT_EQ(Read(other, "y"), Value(0.0));
  EXPECT_THAT(world.GetBlackboard("squad").value(),
              ElementsAre(SetParameter{"go", true}, SetParameter{"spare", "text"}, SetParameter{"x", 3.0}));
}

TEST_F(Blackboard, GivesATriggerOnlyToThoseWhoWereThere) {
  const CharacterId id = Spawn("main");
  EXPECT_EQ(Read(id, "go"), Value(false));
  ASSERT_THAT(Write({{"go", true}}), IsOk());
  EXPECT_EQ(Read(id, "go"), Value(true));
}

TEST_F(Blackboard, AWriteReachesEveryoneOrNobody) {
  const CharacterId id = Spawn("main");
  const CharacterId whole = Spawn("whole");
  EXPECT_THAT(Write({{"y", 1.0}, {"x", 0.5}}), Fails(kInvalidArgument, "for character 2, parameter 'x' is an int"));
  EXPECT_THAT(Send(id, {SetParameter{"x", 7}, Unbind{"squad"}, SetRate{-1}}), Fails(kInvalidArgument, "rate"));
  EXPECT_EQ(Read(id, "y"), Value(0.0));
  EXPECT_EQ(Read(whole, "x"), Value(1));
  EXPECT_THAT(world.GetBlackboard("squad").value(), SizeIs(3));
  EXPECT_THAT(world.GetCharacter(id).value().blackboards, SizeIs(1));
}

TEST_F(Blackboard, RefusesWhatItCouldNotHold) {
  EXPECT_THAT(Write({{"x", "text"}}), Fails(kInvalidArgument, "value 'x' is a float, but was given an id"));
  EXPECT_THAT(world.WriteBlackboard("new", {{SetParameter{"z", std::nan("")}}}),
              Fails(kInvalidArgument, "cannot be nan"));
  EXPECT_THAT(world.Spawn({.graph = "main", .blackboards = {"new"}}), Fails(kNotFound, "no blackboard 'new'"));
}

TEST_F(Blackboard, FollowsAChangeOfGraphAndLetsGoOfThoseWhoLeave) {
  const CharacterId id = Spawn("main");
  const CharacterId freed = Spawn("main");
  ASSERT_THAT(world.Despawn(Spawn("whole")), IsOk());
  ASSERT_THAT(Send(id, {ChangeGraph{"whole"}}), IsOk());
  ASSERT_THAT(Send(freed, {Unbind{"squad"}}), IsOk());
  ASSERT_THAT(Write({{"x", 5}}), IsOk());
  EXPECT_EQ(Read(id, "spare"), Value("text"));
  EXPECT_EQ(Read(freed, "x"), Value(1.0));

  ASSERT_THAT(world.DeleteBlackboard("squad"), IsOk());
  EXPECT_EQ(Read(id, "x"), Value(5));
  EXPECT_THAT(world.GetCharacter(id).value().blackboards, IsEmpty());
}

}  // namespace
}  // namespace posecast::test
