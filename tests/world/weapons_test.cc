// What a weapon needs in order to strike, and what keeps it from striking twice.
#include <fmt/core.h>

#include "harness/worlds.h"
#include "posecast/client/control.h"
#include "posecast/folder/graph_folder.h"
#include "posecast/ragdoll/physics.h"
#include "posecast/service/server.h"
#include "support/graphs/test_character.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

using enum absl::StatusCode;

constexpr CharacterId kAttacker = 1;
constexpr CharacterId kVictim = 2;

// The blade lies along +X from 0.8 m to 2.8 m, 1.4 m up, and does not move. A and D each have a window for it.
std::string RigWith(const std::string& kind, const std::string& tip = "tip") {
  return fmt::format(R"("sockets": {{"grip": {{"joint": "hand"}}, "{1}": {{"joint": "hand", "position": [2, 0, 0]}}}},
      "hitboxes": {{"torso": {{"joint": "spine", "position": [0, 0.4, 0], "radius": 0.3, "group": "body"}}}},
      "clips": {{"A": {{"tracks": [{{"events": [{{"time": 0.15, "end": 0.65, "{0}": "edge"}}]}}]}},
                 "D": {{"tracks": [{{"events": [{{"time": 0.35, "end": 0.85, "{0}": "edge"}}]}}]}}}})",
                     kind, tip);
}

constexpr const char* kSwings = R"("parameters": {"x": {"type": "float"}},
                                   "pose": {"blend": {"by": "x", "from": "A", "to": "D"}})";

Wield Sword(const std::string& window = "edge") {
  return {.name = "sword", .window = window, .from_socket = "grip", .to_socket = "tip"};
}

std::vector<NewCharacter> Duellists() { return {{"main"}, {.graph = "main", .placement = {{2, 0, 0}}}}; }

// The victim stands in the blade, so each second has one swing that strikes it.
class Duel {
 public:
  explicit Duel(const std::string& kind = "cue") : files(kSwings, RigWith(kind)) {
    for (const NewCharacter& character : Duellists()) EXPECT_THAT(world.Spawn(character), IsOk());
    world.Step();
  }

  absl::Status Send(const Command& command) { return world.Send(kAttacker, {&command, 1}); }

  // Returns the number of strikes.
  size_t Run(int ticks) {
    size_t strikes = 0;
    for (int tick = 0; tick < ticks; ++tick) {
      world.Step();
      strikes += world.Report().strikes.size();
      for (const Failure& failure : world.Report().failures) failures.push_back(failure.status);
    }
    return strikes;
  }

  void Reload() {
    Diagnostics diagnostics;
    ASSERT_TRUE(folder->Reload(diagnostics)) << diagnostics.status();
    ASSERT_THAT(world.Reload(folder->catalog()), IsOk());
  }

  const PuppetFolder files;
  const std::shared_ptr<GraphFolder> folder = GraphFolder::Load(files.path()).value();
  World world = NewWorld(folder->catalog(), {.tick_rate = 10}, {.physics = MakePhysics()});
  std::vector<absl::Status> failures;
};

TEST(AWeapon, IsNotSweptOnceTheTicksWeaponsHaveMadeTooManyTests) {
  Duel duel;
  for (int i = 0; i < 500; ++i) ASSERT_THAT(duel.world.Spawn({"main"}), IsOk());
  duel.Run(10);
  // Each of 502 blades reaches the other 501 characters, which makes 251,502 tests in a step.
  Wield wide = Sword();
  wide.radius = 3;
  for (const CharacterId id : duel.world.characters()) ASSERT_THAT(duel.world.Send(id, {{wide}}), IsOk());

  const size_t strikes = duel.Run(3);
  EXPECT_THAT(strikes, testing::AllOf(testing::Gt(501), testing::Le(kMaxSweepTests)));
  EXPECT_THAT(duel.failures, testing::Contains(Fails(kResourceExhausted, "was not swept to the end")));
}

TEST(AWeapon, StrikesWhoeverDashesThroughItAndIsNotHeldUpByThoseWhoDashElsewhere) {
  constexpr int kDuels = 100;
  Duel duel;
  for (int i = 1; i < kDuels; ++i) {
    for (const double x : {0, 2})
      ASSERT_THAT(duel.world.Spawn({.graph = "main", .placement = {{x, 0, 3 * i}}}), IsOk());
  }
  const CharacterId bullet = duel.world.Spawn({.graph = "main", .placement = {{5000, 0, 0}}}).value();
  const CharacterId dasher = duel.world.Spawn({.graph = "main", .placement = {{1.2, 0, -20}}}).value();
  duel.Run(9);
  for (CharacterId id = 1; id < bullet; id += 2) ASSERT_THAT(duel.world.Send(id, {{Sword()}}), IsOk());

  size_t strikes = 0;
  for (int tick = 1; tick <= 9; ++tick) {
    ASSERT_THAT(duel.world.Send(bullet, {{Place{{{5000 + 100 * tick, 0, 0}}}}}), IsOk());
    // In the middle of the swing, it goes through the first two blades within one tick.
    ASSERT_THAT(duel.world.Send(dasher, {{Place{{{1.2, 0, tick < 6 ? -20 : 4.5}}}}}), IsOk());
    strikes += duel.Run(1);
  }
  EXPECT_EQ(strikes, kDuels + 2);
  EXPECT_THAT(duel.failures, IsEmpty());
}

TEST(AWeapon, StrikesOnceInEachWindowOfEitherKind) {
  for (const char* kind : {"cue", "id"}) {
    Duel duel(kind);
    ASSERT_THAT(duel.Send(Sword()), IsOk());
    EXPECT_EQ(duel.Run(30), 3) << kind;
    EXPECT_THAT(duel.failures, IsEmpty());
  }
}

TEST(AWeapon, StrikesOnceASwingWhileTheHeaviestInputKeepsChanging) {
  for (const char* kind : {"cue", "id"}) {
    Duel duel(kind);
    ASSERT_THAT(duel.Send(Sword()), IsOk());
    size_t strikes = 0;
    for (int tick = 0; tick < 90; ++tick) {
      ASSERT_THAT(duel.Send(SetParameter{"x", tick % 3 == 0 ? 0.45 : 0.55}), IsOk());
      strikes += duel.Run(1);
    }
    EXPECT_EQ(strikes, 9) << kind;
  }
}

TEST(AWeapon, StrikesOnceAcrossAReloadInMidSwing) {
  Duel duel;
  ASSERT_THAT(duel.Send(Sword()), IsOk());
  EXPECT_EQ(duel.Run(3), 1);
  duel.files.AddGraph("main", std::string(R"("values": {"added": "x"}, )") + kSwings);
  duel.Reload();
  EXPECT_EQ(duel.Run(7), 0);
  EXPECT_EQ(duel.Run(10), 1);
}

TEST(AWeapon, StrikesOnceAcrossAReloadThatAddsCuesBetweenTwinWindows) {
  const auto rig = [](const std::string& more) {
    return fmt::format(R"({{"model": "puppet.glb", "hitboxes": {{"torso": {{"joint": "spine", "radius": 0.6}}}},
        "sockets": {{"grip": {{"joint": "hand"}}, "tip": {{"joint": "hand", "position": [2, 0, 0]}}}},
        "clips": {{"A": {{"tracks": [{{"events": [{0}{{"time": 0.35, "end": 0.38, "cue": "edge"}}]}}]}},
                   "D": {{"tracks": [{{"events": [{0}{{"time": 0.52, "end": 0.56, "cue": "edge"}}]}}]}}}}}})",
                       more);
  };
  Duel duel;
  duel.files.Write("puppet.rig.json", rig(""));
  duel.Reload();
  ASSERT_THAT(duel.Send(Sword()), IsOk());
  EXPECT_EQ(duel.Run(4), 1);
  duel.files.Write("puppet.rig.json", rig(R"({"time": 0.1, "cue": "added"}, )"));
  duel.Reload();
  ASSERT_THAT(duel.Send(SetParameter{"x", 1.0}), IsOk());
  EXPECT_EQ(duel.Run(6), 0);
}

TEST(AWeapon, StrikesOnceAcrossAKillInMidSwing) {
  const PuppetFolder files(kSwings, RigWith("cue"));
  const TempFolder state;
  const auto serve = [&](const char* name) {
    return Server::Start(GraphFolder::Load(files.path()).value(),
                         {.listen = {.port = 0}, .state_folder = state.path() / name, .checkpoint_seconds = 1000})
        .value();
  };
  const auto strikes_in = [](const Server& server, int ticks) {
    size_t strikes = 0;
    for (int tick = 0; tick < ticks; ++tick)
      strikes += ControlClient(server.address()).Step("w", {}).value().report.strikes.size();
    return strikes;
  };
  const std::unique_ptr<Server> first = serve("running");
  const ControlClient control(first->address());
  ASSERT_THAT(control.CreateWorld("w", {.tick_rate = 10, .stepped = true}), IsOk());
  ASSERT_THAT(control.Step("w", {.spawns = Duellists()}), IsOk());
  ASSERT_THAT(control.Send("w", kAttacker, {Sword()}), IsOk());
  EXPECT_EQ(strikes_in(*first, 3), 1);

  // A copy of a running server's folder is what a kill would leave.
  std::filesystem::copy(state.path() / "running", state.path() / "killed", std::filesystem::copy_options::recursive);
  const std::unique_ptr<Server> second = serve("killed");
  EXPECT_EQ(strikes_in(*second, 7), 0);
  EXPECT_EQ(strikes_in(*second, 10), 1);
}

TEST(AWeapon, IsRefusedAWindowOrAHitboxGroupThatNothingHas) {
  Duel duel;
  EXPECT_THAT(duel.Send(Sword("egde")), Fails(kNotFound, "did you mean 'edge'"));
  Wield picky = Sword();
  picky.filter.hitbox_groups = {"bodu"};
  EXPECT_THAT(duel.Send(picky), Fails(kNotFound, "did you mean 'body'"));
  EXPECT_THAT(duel.world.FindHits({Ray(), {}, picky.filter}), Fails(kNotFound, "hitbox group 'bodu'"));
}

TEST(AWeapon, ThatLosesItsSocketInAReloadIsReported) {
  Duel duel;
  ASSERT_THAT(duel.Send(Sword()), IsOk());
  EXPECT_EQ(duel.Run(10), 1);
  duel.files.Write("puppet.rig.json", R"({"model": "puppet.glb", )" + RigWith("cue", "point") + "}");
  duel.Reload();
  EXPECT_EQ(duel.Run(1), 0);
  EXPECT_THAT(duel.failures, ElementsAre(Fails(kNotFound, "socket 'tip'")));
}

TEST(AWeapon, ThatLosesItsWindowIsReportedThoughAnotherGraphHasThat) {
  for (const char* pose : {R"("B")", R"({"slot": {"name": "held"}})"}) {
    Duel duel;
    duel.files.AddGraph("swim", std::string(R"("pose": )") + pose);
    duel.Reload();
    ASSERT_THAT(duel.Send(Sword()), IsOk());
    duel.Run(1);
    ASSERT_THAT(duel.Send(ChangeGraph{"swim"}), IsOk());
    duel.Run(10);
    EXPECT_THAT(duel.failures, ElementsAre(Fails(kNotFound, "graph 'swim' has no window 'edge'")));
  }
}

TEST(AWeapon, DoesNotStrikeWhileItsWielderIsLimp) {
  Duel duel;
  Wield wide = Sword();
  wide.radius = 10;
  ASSERT_THAT(duel.Send(wide), IsOk());
  ASSERT_THAT(duel.Send(StartRagdoll{}), IsOk());
  EXPECT_EQ(duel.Run(20), 0);
  ASSERT_THAT(duel.Send(StopRagdoll{0}), IsOk());
  EXPECT_EQ(duel.Run(10), 1);
}

TEST(AWeapon, IsCoveredByTheHashWithTheVictimsOfItsSwing) {
  const auto hash_of = [](const std::optional<Wield>& wield) {
    Duel duel;
    if (wield) {
      EXPECT_THAT(duel.Send(*wield), IsOk());
    }
    duel.Run(3);
    return duel.world.Hash();
  };
  Wield thicker = Sword();
  thicker.radius = 0.03;
  EXPECT_EQ(hash_of(Sword()), hash_of(Sword()));
  EXPECT_NE(hash_of(Sword()), hash_of(std::nullopt));
  EXPECT_NE(hash_of(Sword()), hash_of(thicker));

  // Both worlds end with the victim in the same place, but it was struck on the way in only one.
  const auto hash_after_passing = [](double z) {
    Duel duel;
    EXPECT_THAT(duel.Send(Sword()), IsOk());
    for (const double each : {z, 50.0}) {
      EXPECT_THAT(duel.world.Send(kVictim, {{Place{{{2, 0, each}}, true}}}), IsOk());
      duel.Run(3);
    }
    return duel.world.Hash();
  };
  EXPECT_EQ(hash_after_passing(20), hash_after_passing(30));
  EXPECT_NE(hash_after_passing(0), hash_after_passing(30));
}

TEST(AWeapon, StrikesAFollowerWithItsParentsName) {
  Duel duel;
  const CharacterId horse = duel.world.Spawn({.graph = "main", .placement = {{2, -9, 0}}, .game_id = 44}).value();
  ASSERT_THAT(duel.world.Send(kVictim, {{Follow{horse, "grip", {{-0.8, 7.6, 0}}}}}), IsOk());
  ASSERT_THAT(duel.Send(Sword()), IsOk());
  ASSERT_EQ(duel.Run(2), 1);
  const Hit hit = duel.world.Report().strikes.at(0).hit;
  EXPECT_EQ(hit.character, kVictim);
  EXPECT_EQ(hit.parent, horse);
  EXPECT_EQ(hit.parent_game_id, 44);
}

}  // namespace
}  // namespace posecast::test
