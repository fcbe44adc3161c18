// What can stop a hit, what a hit says of its victim, and how a query explains itself.
#include "harness/worlds.h"
#include "posecast/client/control.h"
#include "posecast/service/server.h"
#include "support/graphs/puppet.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

using Reason = HitExplanation::Reason;

// A brawler has one hitbox, a ball of 0.3 m whose centre is 1.4 m up. Its state "dodge" has the window "safe" from
// 0.25 to 0.55 s. Its state "cut" turns a blade, which lies along +X from 0.8 to 2.8 m, a quarter towards -Z in a
// second.
std::shared_ptr<const graph::Catalog> Brawlers() {
  static const auto catalog =
      PuppetFolder(
          R"("pose": {"machine": {"initial": "rest", "states": {"rest": {"pose": "A"}, "dodge": {"pose": "D", "tags": ["busy"]},
                      "cut": {"pose": {"clip": {"name": "Twist", "loop": false}}}}}})",
          R"("sockets": {"grip": {"joint": "hand"}, "tip": {"joint": "hand", "position": [2, 0, 0]}},
          "hitboxes": {"torso": {"joint": "spine", "position": [0, 0.4, 0], "radius": 0.3, "group": "body"},
                       "toe": {"joint": "foot_l", "radius": 0.01, "group": "feet"}},
          "clips": {"D": {"tracks": [{"events": [{"time": 0.25, "end": 0.55, "id": "safe"}]}]},
                    "Twist": {"tracks": [{"events": [{"time": 0.05, "end": 0.95, "cue": "edge"}]}]}})")
          .Load();
  return catalog;
}

// Character 1 stands at the origin, and character 2 halfway along the sweep of its blade.
class CombatRules : public testing::Test {
 protected:
  static constexpr glm::dvec3 kVictimAt{1.5, 0, -1.5};

  CombatRules() {
    EXPECT_THAT(world.Spawn({"main"}), IsOk());
    EXPECT_THAT(world.Spawn({.graph = "main", .placement = {kVictimAt}}), IsOk());
    world.Step();
  }

  // Returns a ray from 10 m in front of the victim, that passes `aside` metres from its centre.
  static Ray AtVictim(double aside = 0) { return {kVictimAt + glm::dvec3(aside, 1.4, 10), -kZ}; }

  void Build(const Obstacle& obstacle) { ASSERT_THAT(world.SetObstacles({&obstacle, 1}), IsOk()); }

  // Runs ticks, and returns their strikes.
  std::vector<Strike> Run(CharacterId id, const std::vector<Command>& commands, int ticks) {
    EXPECT_THAT(world.Send(id, commands), IsOk());
    std::vector<Strike> strikes;
    for (int tick = 0; tick < ticks; ++tick) {
      world.Step();
      std::ranges::copy(world.Report().strikes, std::back_inserter(strikes));
    }
    return strikes;
  }

  std::vector<Strike> Cut(const HitFilter& filter, double lag = 0) {
    const Wield sword{.name = "sword",
                      .window = "edge",
                      .from_socket = "grip",
                      .to_socket = "tip",
                      .lag_seconds = lag,
                      .filter = filter};
    return Run(1, {sword, Play{.state = "cut"}}, 11);
  }

  HitExplanation Why(const HitQuery& query) const { return world.ExplainHits(query).value().explanation; }

  World world = NewWorld(Brawlers(), 10);
};

TEST_F(CombatRules, EachKindOfObstacleBlocksARayOnlyIfItIsInTheWay) {
  const glm::dvec3 centre = kVictimAt + 1.4 * kY;
  for (Obstacle wall : {Obstacle{.half_extents = {1, 1, 0.5}}, Obstacle{.radius = 0.5},
                        Obstacle{.vertices = {{-2, -2, 0.5}, {2, -2, 0.5}, {0, 2, 0.5}}, .indices = {0, 1, 2}}}) {
    wall.name = "wall";
    wall.placement.position = centre + 3.0 * kZ;
    Build(wall);
    const HitQuery blockable{AtVictim(), {}, {.blocked_by_obstacles = true}};
    EXPECT_THAT(world.FindHits({AtVictim()}).value(), SizeIs(1));
    EXPECT_THAT(world.FindHits(blockable).value(), IsEmpty());
    const HitExplanation why = Why(blockable);
    EXPECT_EQ(why.reason, Reason::kObstacle);
    EXPECT_EQ(why.name, "wall");
    EXPECT_THAT(why.point, IsWithin(1e-3, centre + 3.5 * kZ));
    EXPECT_EQ(why.text, "obstacle 'wall' stopped it before hitbox 'torso' of character 2");

    wall.placement.position = centre - 3.0 * kZ;
    Build(wall);
    EXPECT_THAT(world.FindHits(blockable).value(), SizeIs(1));
  }
}

TEST_F(CombatRules, AWallShieldsFromABlast) {
  Build({.name = "wall", .placement = {kVictimAt + kZ}, .half_extents = {1, 3, 0.1}});
  const HitFilter filter{.ignore = {1}, .hitbox_groups = {"body"}, .blocked_by_obstacles = true};
  EXPECT_THAT(world.FindHits({Overlap{kVictimAt + glm::dvec3(0, 1.4, 2), 3}, {}, filter}).value(), IsEmpty());
  EXPECT_THAT(world.FindHits({Overlap{kVictimAt + glm::dvec3(0, 1.4, -2), 3}, {}, filter}).value(), SizeIs(1));
}

TEST_F(CombatRules, ABladeDoesNotCutThroughAWall) {
  // The wall stands across the line between the two, 1.2 m from the attacker.
  Build({.name = "wall", .placement = {{0.85, 0, -0.85}, Turn(135, kY)}, .half_extents = {0.5, 3, 0.05}});
  EXPECT_THAT(Cut({}), SizeIs(1));
  EXPECT_THAT(Cut({.blocked_by_obstacles = true}), IsEmpty());
  // An arm that reaches through a wall does not take the blade past it either.
  Build({.name = "wall", .placement = {{0.35, 0, -0.35}, Turn(135, kY)}, .half_extents = {3, 3, 0.05}});
  EXPECT_THAT(Cut({.blocked_by_obstacles = true}), IsEmpty());
  Build({.name = "wall", .placement = {{3, 0, -3}, Turn(135, kY)}, .half_extents = {3, 3, 0.05}});
  EXPECT_THAT(Cut({.blocked_by_obstacles = true}), SizeIs(1));
}

TEST_F(CombatRules, AWindowIsJudgedAtTheTimeOfTheQuery) {
  Run(2, {Play{.state = "dodge"}}, 8);
  const auto hits_at = [&](double dodge_time) {
    return world.FindHits({AtVictim(), SecondsAgo{0.8 - dodge_time}, {.skip_windows = {"safe"}}}).value().size();
  };
  // Both ends of the window are in the middle of a tick.
  EXPECT_THAT((std::array{hits_at(0.24), hits_at(0.26), hits_at(0.54), hits_at(0.56)}), ElementsAre(1, 0, 0, 1));
  const HitExplanation why = Why({AtVictim(), SecondsAgo{0.4}, {.skip_windows = {"safe"}}});
  EXPECT_EQ(why.reason, Reason::kWindow);
  EXPECT_EQ(why.name, "safe");
  EXPECT_THAT(world.FindHits({AtVictim(), {}, {.skip_windows = {"save"}}}),
              Fails(absl::StatusCode::kNotFound, "did you mean 'safe'"));
}

TEST_F(CombatRules, AHitListsTheVictimsWindowsAndStateAsTheyWere) {
  Run(2, {Play{.state = "dodge"}}, 5);
  Run(2, {Play{.state = "rest"}}, 2);
  const Hit then = world.FindHits({AtVictim(), SecondsAgo{0.3}}).value().at(0);
  EXPECT_THAT(then.windows, ElementsAre("busy", "safe"));
  EXPECT_THAT(then.states, ElementsAre(ActiveState{"main", "dodge"}));
  const Hit now = world.FindHits({AtVictim()}).value().at(0);
  EXPECT_THAT(now.windows, IsEmpty());
  EXPECT_THAT(now.states, ElementsAre(ActiveState{"main", "rest"}));
}

// The blade is inside the victim from about 0.4 to 0.6 s.
TEST_F(CombatRules, ABladePassesThroughADodgeThatTheAttackerSaw) {
  const HitFilter filter{.skip_windows = {"busy"}};
  Run(2, {Play{.state = "dodge"}}, 10);
  EXPECT_THAT(Cut(filter), IsEmpty());
  EXPECT_THAT(Cut({}).at(0).hit.windows, testing::Contains("busy"));
  Run(2, {Play{.state = "rest"}}, 0);
  EXPECT_THAT(Cut(filter, 0.9), IsEmpty());
  EXPECT_THAT(Cut(filter, 0.9), SizeIs(1));
}

TEST_F(CombatRules, AMissIsExplainedByTheNearestHitbox) {
  const HitExplanation why = Why({AtVictim(0.42)});
  EXPECT_EQ(why.reason, Reason::kMissed);
  EXPECT_NEAR(why.gap, 0.12, 1e-3);
  EXPECT_THAT(why.hit.value_or(Hit()).point, IsWithin(0.005, kVictimAt + glm::dvec3(0.3, 1.4, 0)));
  EXPECT_THAT(why.point, IsWithin(0.005, kVictimAt + glm::dvec3(0.42, 1.4, 0)));
  EXPECT_EQ(why.text, "it missed hitbox 'torso' of character 2 by 0.120 m");
  EXPECT_NEAR(Why({Overlap{kVictimAt + 3.0 * kY, 0.5}}).gap, 0.8, 1e-3);
  EXPECT_EQ(Why({AtVictim(100)}).reason, Reason::kNobody);
}

TEST_F(CombatRules, AFilterThatStopsAHitIsNamed) {
  EXPECT_EQ(Why({AtVictim()}).reason, Reason::kHit);
  EXPECT_EQ(Why({AtVictim(), {}, {.ignore = {2}}}).reason, Reason::kIgnored);
  EXPECT_EQ(Why({AtVictim(), {}, {.groups = 2}}).reason, Reason::kGroups);
  EXPECT_EQ(Why({AtVictim(), {}, {.hitbox_groups = {"feet"}}}).reason, Reason::kHitboxGroup);
  // A ray that starts inside its shooter, who is of another team, has missed, and was not stopped by that.
  Run(2, {SetGroups{2}}, 1);
  EXPECT_EQ(Why({Ray{{0, 1.4, 0}, {1.5, 0.4, -1.5}}, {}, {.groups = 2}}).reason, Reason::kMissed);
}

TEST(Shots, AreKeptForAToolWhileItAsks) {
  const std::unique_ptr<Server> server = Server::Start(Brawlers(), 0).value();
  const ControlClient control(server->address());
  const Obstacle wall{.name = "wall", .placement = {{9, 0, 0}}, .radius = 1};
  const std::array queries = {HitQuery{Ray{{0.4, 1.4, 10}, -kZ}}};
  ASSERT_THAT(control.CreateWorld("w", {.tick_rate = 10, .stepped = true}), IsOk());
  ASSERT_THAT(control.SetObstacles("w", {&wall, 1}), IsOk());
  ASSERT_THAT(control.Step("w", {.spawns = {{"main"}}}), IsOk());
  ASSERT_THAT(control.FindHits("w", queries), IsOk());
  EXPECT_THAT(control.ListShots("w").value().shots, IsEmpty());

  EXPECT_NEAR(control.ExplainHits("w", queries).value().at(0).value().explanation.gap, 0.1, 1e-3);
  const Wield sword{.name = "sword", .window = "edge", .from_socket = "grip", .to_socket = "tip"};
  ASSERT_THAT(control.Step("w", {.commands = {{1, {sword, Play{.state = "cut"}}}}}), IsOk());
  const RecentShots recent = control.ListShots("w", 0, true).value();
  ASSERT_THAT(recent.shots, SizeIs(2));
  EXPECT_THAT(recent.obstacles, SizeIs(1));
  EXPECT_EQ(recent.shots[0].explanation.reason, Reason::kMissed);
  EXPECT_THAT(recent.shots[0].hitboxes.at(1).placement.position, IsAt(0, 1.4, 0));
  EXPECT_THAT(recent.shots[1].blade.back(), IsWithin(1e-3, Turn(9, kY) * glm::dvec3(2.8, 1.4, 0)));

  for (int tick = 0; tick < 60; ++tick) ASSERT_THAT(control.Step("w"), IsOk());
  const uint64_t last = 11;  // The ray, and the swing's ten ticks.
  ASSERT_THAT(control.FindHits("w", queries), IsOk());
  EXPECT_THAT(control.ListShots("w", last).value().shots, IsEmpty());
  EXPECT_THAT(control.ControlReplay("w"), Fails(absl::StatusCode::kFailedPrecondition, "not a replay"));
}

}  // namespace
}  // namespace posecast::test
