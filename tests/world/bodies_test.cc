// One graph on many bodies: characters that have another rig than their graph's, or another size.
#include "harness/worlds.h"
#include "posecast/ragdoll/physics.h"
#include "support/graphs/test_character.h"
#include "support/matchers.h"
#include "support/models/bodies.h"

namespace posecast::test {
namespace {

constexpr const char* kBodyRig =
    R"("sockets": {"grip": {"joint": "hand"}, "tip": {"joint": "hand", "position": [1, 0, 0]}},
    "hitboxes": {"torso": {"joint": "spine", "position": [0, 0.4, 0], "radius": 0.3}},
    "ragdoll": {"mass": 10, "bodies": {"spine": {"radius": 0.1}}},
    "clips": {"Travel": {"root_motion": true}, "A": {"tracks": [{"events": [{"time": 0.15, "end": 0.65, "cue": "edge"}]}]}})";

TEST(Scale, AppliesToThePoseAndToRootMotion) {
  TestCharacter giant(PuppetFolder(R"("pose": "Travel")", kBodyRig), {.graph = "main", .scale = 3});
  giant.Step(5);
  EXPECT_THAT(giant.placement().position, IsAt(0, 0, 3));
  EXPECT_THAT(giant.Joint("hand").translation, IsAt(2.4, 4.2, 0));
  giant.Send(SetScale{0.5}).Step(2);
  EXPECT_THAT(giant.placement().position, IsAt(0, 0, 3.2));
  EXPECT_THAT(giant.Joint("hand").translation, IsAt(0.4, 0.7, 0));
  EXPECT_EQ(giant.Get().scale, 0.5);
}

TEST(Scale, OutsideItsLimitsIsRefused) {
  TestCharacter puppet(R"("pose": "A")");
  for (const double scale : {0.0, -1.0, 101.0, std::nan("")}) {
    EXPECT_THAT(puppet.Try(SetScale{scale}), Fails(absl::StatusCode::kInvalidArgument, "0.01 to 100"));
    EXPECT_THAT(puppet.world().Spawn({.graph = "main", .scale = scale}),
                Fails(absl::StatusCode::kInvalidArgument, "scale"));
  }
}

TEST(Scale, AppliesToHitboxesNowAndInThePast) {
  TestCharacter puppet(PuppetFolder(R"("pose": "A")", kBodyRig), {.graph = "main", .scale = 2});
  puppet.Step(3).Send(SetScale{1}).Step(3);
  const auto distance_at = [&](double height, double seconds_ago) {
    const HitQuery query{Ray{{0, height, 10}, {0, 0, -1}}, SecondsAgo{seconds_ago}};
    const std::vector<Hit> hits = puppet.world().FindHits(query).value();
    return hits.empty() ? -1 : hits[0].distance;
  };
  EXPECT_NEAR(distance_at(1.4, 0), 9.7, 1e-4);
  EXPECT_EQ(distance_at(2.8, 0), -1);
  EXPECT_NEAR(distance_at(2.8, 0.4), 9.4, 1e-4);
}

TEST(Scale, LengthensAWeapon) {
  // The blade reaches 1.8 m along +X at a height of 1.4 m. Both victims' torsos are at twice that height, 3.5 m away.
  for (const auto& [scale, strikes] : {std::pair(1.0, 0), {2.0, 1}}) {
    World world = NewWorld(PuppetFolder(R"("pose": "A")", kBodyRig).Load(), 10);
    const CharacterId attacker = world.Spawn({.graph = "main", .scale = scale}).value();
    ASSERT_THAT(world.Spawn({.graph = "main", .placement = {{3.5, 1.4 * (scale - 1), 0}}}), IsOk());
    const Command wield = Wield{.name = "sword", .window = "edge", .from_socket = "grip", .to_socket = "tip"};
    ASSERT_THAT(world.Send(attacker, {&wield, 1}), IsOk());
    size_t count = 0;
    for (int tick = 0; tick < 9; ++tick) {
      world.Step();
      count += world.Report().strikes.size();
    }
    EXPECT_EQ(count, strikes) << scale;
  }
}

TEST(Scale, ARagdollLiesOnItsLargerBodies) {
  World world = NewWorld(PuppetFolder(R"("pose": "A")", kBodyRig).Load(), {}, {.physics = MakePhysics()});
  const CharacterId id = world.Spawn({.graph = "main", .scale = 3}).value();
  world.Step();
  const Command fall = StartRagdoll{};
  ASSERT_THAT(world.Send(id, {&fall, 1}), IsOk());
  for (int tick = 0; tick < 150; ++tick) world.Step();
  EXPECT_NEAR(world.Locate({.character = id, .joints = {"spine"}}).value().joints[0].position.y, 0.3, 0.03);
}

// A folder whose graph "main" walks with a big head, with the rig "giant" of twice the size and the rig "worm".
struct BodiesFolder : PuppetFolder {
  BodiesFolder()
      : PuppetFolder(R"("variations": {"big": {"rig": "giant.rig.json"}},
                                   "pose": {"transform": {"joint": "head", "scale": 2, "pose": "Walk"}})") {
    FigureWriter person = FigureWriter::Person();
    person.AddClip("Walk", 1, PlantedWalk());
    Write("person.gltf", person.Gltf());
    Write("puppet.rig.json", R"({"model": "person.gltf", "clips": {"Walk": {"root_motion": true}}})");
    Write("giant.gltf", PersonOfBuild(2, 2).Gltf());
    Write("giant.rig.json", R"({"extends": "puppet.rig.json", "model": "giant.gltf"})");
    Write("worm.rig.json", R"({"model": "puppet.glb"})");
  }
};

TEST(OtherRig, ComesFromTheSpawnOrTheVariation) {
  const BodiesFolder folder;
  for (const NewCharacter& spawn : {NewCharacter{.graph = "main", .rig = "giant"}, NewCharacter{"main", "big"}}) {
    TestCharacter giant(folder, spawn);
    EXPECT_THAT(giant.Step(10).placement().position, IsWithin(0.02, glm::dvec3(0, 0, 2)));
    EXPECT_EQ(giant.Get().rig, "giant");
  }
  EXPECT_THAT(TestCharacter(folder).Step(10).placement().position, IsWithin(0.01, glm::dvec3(0, 0, 1)));
}

TEST(OtherRig, WithoutANeckLooksWithItsHead) {
  const BodiesFolder folder;
  FigureWriter stump = PersonOfBuild(0.6f, 1);
  stump["head"] = {"head", "chest", {0, 0.3, 0}};
  std::erase_if(stump.bones, [](const FigureWriter::Bone& bone) { return bone.name == "neck"; });
  folder.Write("giant.gltf", stump.Gltf());
  folder.AddGraph("look", R"json("pose": {"look_at": {"pose": {"rest": {}}, "target": "vec(100, 1.3, 100)",
                                                     "chain": ["chest", "neck", "head"]}})json");
  const TestCharacter looking(folder, {.graph = "look", .rig = "giant"});
  EXPECT_THAT(looking.Joint("chest").rotation * glm::vec3(kZ), IsWithin(0.01, Turn(15, kY) * kZ));
  EXPECT_THAT(looking.Joint("head").rotation * glm::vec3(kZ), IsWithin(0.01, Turn(45, kY) * kZ));
}

TEST(OtherRig, ThatLacksWhatTheGraphUsesIsRefusedByName) {
  TestCharacter person{BodiesFolder()};
  EXPECT_THAT(StatusOf(person.world().Spawn({.graph = "main", .rig = "worm"})).message(),
              testing::AllOf(HasSubstr("'worm'"), HasSubstr("'Walk'")));
  EXPECT_THAT(person.world().Spawn({.graph = "main", .rig = "gaint"}),
              Fails(absl::StatusCode::kNotFound, "did you mean 'giant'"));
}

TEST(OtherRig, AndTheScaleSurviveSnapshotsAndChangesOfGraph) {
  const BodiesFolder folder;
  folder.AddGraph("stroll", R"("pose": "Walk")");
  TestCharacter giant(folder, {.graph = "main", .rig = "giant", .scale = 1.5});
  giant.Step(3);
  World restored = NewWorld(folder.Load(), 10);
  ASSERT_THAT(restored.LoadSnapshot(giant.world().SaveSnapshot().value()), IsOk());
  giant.Step();
  restored.Step();
  EXPECT_EQ(restored.placement(giant.id()).position, giant.placement().position);
  EXPECT_EQ(restored.GetCharacter(giant.id()).value().rig, "giant");

  EXPECT_EQ(giant.Send(ChangeGraph{"stroll"}).Step().Get().rig, "giant");
  EXPECT_EQ(giant.Get().scale, 1.5);
  EXPECT_EQ(giant.Send(ChangeGraph{.graph = "stroll", .rig = "puppet"}).Step().Get().rig, "puppet");
}

}  // namespace
}  // namespace posecast::test
