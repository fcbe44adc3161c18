// Spawning, despawning, sending commands, and creating a world.
#include <random>

#include <tbb/global_control.h>

#include "harness/worlds.h"
#include "posecast/demo/character_assets.h"
#include "posecast/demo/random_input.h"
#include "support/graphs/test_character.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

using enum absl::StatusCode;

constexpr const char* kSteered = R"("parameters": {"x": {"type": "float"}, "stance": {"type": "id", "default": "up"}},
    "pose": {"machine": {"initial": "a", "states": {"a": {"pose": "A", "on_enter": ["born"]}, "b": {"pose": "B"}}}})";

class WorldTest : public testing::Test {
 protected:
  Value Parameter(CharacterId id, size_t index) const {
    return world.GetCharacter(id).value().parameters.at(index).value;
  }

  World world = NewWorld(PuppetFolder(kSteered).Load(), 10);
};

TEST_F(WorldTest, ACharacterAppearsOnTheNextTickWithItsFirstEvents) {
  const CharacterId id = world.Spawn({"main"}).value();
  EXPECT_THAT(world.characters(), IsEmpty());
  world.Step();
  EXPECT_THAT(world.characters(), ElementsAre(id));
  ASSERT_THAT(world.events(), SizeIs(1));
  EXPECT_EQ(world.events()[0].type->name, "born");
}

TEST_F(WorldTest, OneThatLeavesBeforeItAppearsWasNeverThere) {
  ASSERT_THAT(world.Despawn(world.Spawn({"main"}).value()), IsOk());
  world.Step();
  EXPECT_THAT(world.characters(), IsEmpty());
  EXPECT_THAT(world.events(), IsEmpty());
  EXPECT_EQ(world.Spawn({"main"}).value(), 2);
}

TEST_F(WorldTest, PlainInputIsAllOrNothingToo) {
  const CharacterId id = world.Spawn({"main"}).value();
  ASSERT_THAT(world.Send(id, {{SetParameter{"x", 1.0}, Place{{{1, 0, 0}}}}}), IsOk());
  EXPECT_THAT(world.Send(id, {{SetParameter{"x", 2.0}, Place{{{2, 0, 0}}}, SetParameter{"x", true}}}),
              Fails(kInvalidArgument, "is a float"));
  world.Step();
  EXPECT_EQ(Parameter(id, 1), Value(1.0));
  EXPECT_THAT(world.placement(id).position, IsAt(1, 0, 0));

  ASSERT_THAT(world.Send(id, {{Place{{{3, 0, 0}}, true}}}), IsOk());
  ASSERT_THAT(world.Send(id, {{Place{{{4, 0, 0}}}}}), IsOk());
  world.Step();
  EXPECT_THAT(world.placement(id).position, IsAt(4, 0, 0)) << "it must not overtake an earlier command";
}

TEST_F(WorldTest, CommandsWaitForTheTickAndApplyInOrder) {
  const CharacterId id = world.Spawn({"main"}).value();
  world.Step();
  ASSERT_THAT(world.Send(id, {{SetParameter{"x", 1.0}, SetParameter{"x", 2}, SetParameter{"stance", "down"}}}), IsOk());
  EXPECT_EQ(Parameter(id, 0), Value("up"));
  world.Step();
  EXPECT_EQ(Parameter(id, 0), Value("down"));
  EXPECT_EQ(Parameter(id, 1), Value(2.0));
}

TEST_F(WorldTest, ABadCommandIsNamedAndTakesItsWholeBatchWithIt) {
  const CharacterId id = world.Spawn({"main"}).value();
  world.Step();
  const auto send = [&](const Command& bad) { return world.Send(id, {{SetParameter{"x", 5.0}, bad}}); };
  EXPECT_THAT(send(SetParameter{"stnace", "down"}), Fails(kNotFound, "did you mean 'stance'?"));
  EXPECT_THAT(send(SetParameter{"x", true}), Fails(kInvalidArgument, "'x' is a float, but was given a bool"));
  EXPECT_THAT(send(SetParameter{"x", std::nan("")}), Fails(kInvalidArgument, "'x' cannot be nan"));
  EXPECT_THAT(send(SetRate{-1}), Fails(kInvalidArgument, "from 0 to 100"));
  EXPECT_THAT(send(Place{{{INFINITY, 0, 0}}}), Fails(kInvalidArgument, "a position"));
  EXPECT_THAT(send(Play{.state = "c"}), Fails(kNotFound, "no state 'c'"));
  world.Step();
  EXPECT_EQ(Parameter(id, 1), Value(0.0));
}

TEST_F(WorldTest, SaysWhetherACharacterLeftOrNeverWas) {
  EXPECT_THAT(world.Spawn({"mian"}), Fails(kNotFound, "did you mean 'main'?"));
  const CharacterId id = world.Spawn({"main"}).value();
  ASSERT_THAT(world.Despawn(id), IsOk());
  EXPECT_THAT(world.Send(id, {}), Fails(kNotFound, "character 1 has left"));
  EXPECT_THAT(world.GetCharacter(9), Fails(kNotFound, "there is no character 9"));
}

TEST_F(WorldTest, RefusesAFloodOfCommandsForOneTick) {
  const CharacterId id = world.Spawn({"main"}).value();
  ASSERT_THAT(world.Send(id, std::vector<Command>(kMaxWaitingCommands, SetRate{1})), IsOk());
  EXPECT_THAT(world.Send(id, {{SetRate{1}}}), Fails(kResourceExhausted, "4096 commands"));
}

TEST(World, PosesCharactersOfSeveralRigsInAnyOrder) {
  const PuppetFolder folder(R"("pose": "A")");
  folder.Write("other.graph.json", R"({"rig": "puppet.glb", "pose": "B"})");
  World world = NewWorld(folder.Load(), 10);
  std::vector<CharacterId> ids(300);
  for (size_t i = 0; i < ids.size(); ++i) ids[i] = world.Spawn({i % 3 == 0 ? "other" : "main"}).value();
  world.Step();
  std::ranges::shuffle(ids, std::mt19937(1));
  std::vector<float> weight_of_b(ids.size(), -1);
  world.Pose(ids, [&](std::span<const uint32_t> which, PoseBatch& poses) {
    const int probe = poses.skeleton().Find("b").value_or(0);
    for (int i = 0; i < poses.size(); ++i) weight_of_b[which[i]] = poses.Local(i, probe).translation.y;
  });
  for (size_t i = 0; i < ids.size(); ++i) EXPECT_EQ(weight_of_b[i], (ids[i] - 1) % 3 == 0 ? 1 : 0);
}

TEST_F(WorldTest, APoseIsOfThePresentBetweenTheHalvesOfATickAndAfterARestore) {
  const CharacterId id = world.Spawn({"main"}).value();
  const auto weight_of_b = [&] {
    float weight = -1;
    world.Pose({&id, 1}, [&](std::span<const uint32_t> /*which*/, PoseBatch& poses) {
      weight = poses.Local(0, poses.skeleton().Find("b").value_or(0)).translation.y;
    });
    return weight;
  };
  world.Step();
  EXPECT_EQ(weight_of_b(), 0);
  std::optional<SavedCharacter> in_a;
  ASSERT_THAT(world.Save(id, in_a), IsOk());

  ASSERT_THAT(world.Send(id, {{Play{.state = "b"}}}), IsOk());
  world.BeginTick();
  EXPECT_EQ(weight_of_b(), 1);
  world.EndTick();
  EXPECT_EQ(weight_of_b(), 1);

  if (!in_a) FAIL() << "nothing was saved";
  ASSERT_THAT(world.Restore(id, *in_a), IsOk());
  EXPECT_EQ(weight_of_b(), 0);
}

// Runs a crowd of mannequins under seeded input, and returns every event and where each character ends, as bytes.
std::string StoryOfACrowd(size_t threads) {
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
  Diagnostics diagnostics;
  const auto catalog = demo::LoadMannequin(diagnostics).value_or(demo::CharacterAssets()).catalog;
  World world = NewWorld(catalog, 30);
  for (int i = 0; i < 400; ++i) world.Spawn({"mannequin"}).IgnoreError();
  const std::vector<GraphInfo> graphs = catalog->List();
  demo::RandomInput random_input(std::ranges::find(graphs, "mannequin", &GraphInfo::name)->parameters, 7);
  std::string story;
  for (CharacterId tick = 0; tick < 60; ++tick) {
    for (const CharacterId id : world.characters()) {
      if (id % 10 == tick % 10) world.Send(id, random_input.NextCommands()).IgnoreError();
    }
    world.Step();
    for (const WorldEvent& event : world.events()) story += std::to_string(event.character) + event.type->name;
  }
  for (const CharacterId id : world.characters()) {
    story.append(reinterpret_cast<const char*>(&world.placement(id)), sizeof(Placement));
  }
  return story;
}

TEST(World, GivesTheSameBitsOnAnyNumberOfThreads) {
  const std::string alone = StoryOfACrowd(1);
  EXPECT_THAT(alone, HasSubstr("step"));
  EXPECT_TRUE(StoryOfACrowd(8) == alone);
}

TEST(NewWorlds, OptionsOutOfRangeAreRefused) {
  const auto catalog = std::make_shared<graph::Catalog>();
  for (const double rate : {0.0, -5.0, 1e9, std::nan("")})
    EXPECT_THAT(World::Create(catalog, {.tick_rate = rate}), Fails(absl::StatusCode::kInvalidArgument, "tick_rate"));
  EXPECT_THAT(World::Create(catalog, {.tiers = {{.error = 0}}}), Fails(absl::StatusCode::kInvalidArgument, "tiers"));
  EXPECT_THAT(World::Create(nullptr), Fails(absl::StatusCode::kInvalidArgument, "catalog"));
}

TEST(APlace, KeepsThePartThatItLeavesOut) {
  TestCharacter actor(R"("pose": "A")");
  actor.Send(Place{{{5, 0, 7}}}).Send(Place{.placement = {{}, Turn(90, kY)}, .keeps_position = true}).Step();
  EXPECT_THAT(actor.placement().position, IsAt(5, 0, 7));
  EXPECT_THAT(actor.Send(Place{.placement = {{1, 0, 0}}, .keeps_rotation = true}).Step().placement().rotation,
              IsTurn(90, kY));
  EXPECT_THAT(actor.placement().position, IsAt(1, 0, 0));
}

}  // namespace
}  // namespace posecast::test
