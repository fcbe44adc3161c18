// Hit queries, weapons and followers, on a dummy whose hitboxes are at known places.
#include <numbers>
#include <random>

#include <fmt/core.h>

#include "harness/worlds.h"
#include "posecast/base/files.h"
#include "posecast/demo/character_assets.h"
#include "posecast/playback/playback.h"
#include "support/graphs/streams.h"
#include "support/graphs/test_character.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

using enum absl::StatusCode;

// At rest, the dummy has a head of 0.1 m at y = 1.6, a box of 0.4 by 0.4 by 0.2 m at y = 1.2, and an arm at y = 1.4
// from x = 0.2 to 0.8. The "slash" state turns the spine a quarter to the left in 0.1 s, with the window "edge" open.
std::shared_ptr<const graph::Catalog> Dummy() {
  static const auto catalog =
      PuppetFolder(
          R"("pose": {"machine": {"initial": "rest", "states": {"rest": {"pose": "A"}, "bend": {"pose": "Bend"},
          "slash": {"pose": {"clip": {"name": "Twist", "speed": 10, "loop": false}}, "on_enter": ["grunt"]}}}})",
          R"("sockets": {"grip": {"joint": "hand"}, "tip": {"joint": "hand", "position": [2, 0, 0]}},
       "clips": {"Twist": {"tracks": [{"events": [{"time": 0.01, "end": 0.99, "cue": "edge"}]}]}},
       "hitboxes": {"skull": {"joint": "head", "radius": 0.1, "group": "head"},
                    "torso": {"joint": "spine", "position": [0, 0.2, 0], "size": [0.4, 0.4, 0.2]},
                    "arm": {"joint": "arm", "to": [0.6, 0, 0], "radius": 0.05}})")
          .Load();
  return catalog;
}

class Hits : public testing::Test {
 protected:
  CharacterId Add(const glm::dvec3& position, uint32_t groups = 1) {
    const CharacterId id =
        world.Spawn({.graph = "main", .placement = {position}, .game_id = 500, .groups = groups}).value();
    world.Step();
    return id;
  }

  void Do(CharacterId id, const std::vector<Command>& commands, int ticks = 1) {
    ASSERT_THAT(world.Send(id, commands), IsOk());
    for (int i = 0; i < ticks; ++i) world.Step();
  }

  // Returns the query's hits, each as "CHARACTER:HITBOX".
  std::string Found(const HitQuery& query) const {
    const std::vector<Hit> hits = world.FindHits(query).value();
    std::string text;
    for (const Hit& hit : hits) text += fmt::format("{}{}:{}", text.empty() ? "" : " ", hit.character, hit.hitbox);
    return text;
  }

  static Ray From(double x, double y) { return {{x, y, 10}, -kZ}; }

  World world = NewWorld(Dummy(), 20);
};

TEST_F(Hits, ARayReportsWhereItMeetsEachShape) {
  Add({50'000, 0, 0});
  const Hit head = world.FindHits({From(50'000.06, 1.6)}).value().at(0);
  EXPECT_THAT(head, testing::FieldsAre(1, 500, "head", "skull", "head", IsAt(50'000.06, 1.6, 0.08), IsAt(0.6, 0, 0.8),
                                       testing::DoubleNear(9.92, 1e-4), 0, 0, IsEmpty(),
                                       ElementsAre(ActiveState{"main", "rest"})));
  EXPECT_THAT(world.FindHits({From(50'000.15, 1.1)}).value().at(0).point, IsAt(50'000.15, 1.1, 0.1));
  EXPECT_THAT(world.FindHits({From(50'000.7, 1.43)}).value().at(0).normal, IsAt(0, 0.6, 0.8));
  EXPECT_EQ(Found({From(50'000.86, 1.4)}), "");
  EXPECT_EQ(Found({Ray{{50'000, 1.6, 10}, -kZ, 9.8}}), "");
  EXPECT_EQ(world.FindHits({Ray{{50'000, 1.2, 0}, kX}}).value().at(0).distance, 0);
}

TEST_F(Hits, ASphereSweepsRoundABoxsEdge) {
  Add({});
  Ray sweep = From(-0.26, 1.1);
  sweep.radius = 0.1;
  const Hit hit = world.FindHits({sweep}).value().at(0);
  EXPECT_THAT(hit.point, IsAt(-0.2, 1.1, 0.1));
  EXPECT_NEAR(hit.distance, 10 - 0.18, 1e-4);
}

TEST_F(Hits, AnOverlapFindsEveryHitboxNearestFirst) {
  Add({});
  EXPECT_EQ(Found({Overlap{{0, 1.48, 0}, 0.1}}), "1:skull 1:torso");
  EXPECT_NEAR(world.FindHits({Overlap{{0, 1.25, 0.02}, 0}}).value().at(0).distance, -0.08, 1e-4);
  EXPECT_NEAR(world.FindHits({Overlap{{-3, 1.8, 0}, 0.15, glm::dvec3(3, 1.8, 0)}}).value().at(0).distance, 0.1, 1e-4);
}

TEST_F(Hits, FiltersAndPiercing) {
  for (const double z : {0, 4, 2}) Add({0, 0, z}, z == 2 ? 2 : 1);
  Ray ray = From(0, 1.6);
  EXPECT_EQ(Found({ray}), "2:skull");
  EXPECT_EQ(Found({ray, {}, {.ignore = {2}}}), "3:skull");
  EXPECT_EQ(Found({From(0, 1.2), {}, {.hitbox_groups = {"head"}}}), "");
  ray.pierces = true;
  EXPECT_EQ(Found({ray}), "2:skull 3:skull 1:skull");
  Do(1, {SetGroups{6}});
  EXPECT_EQ(Found({ray, {}, {.groups = 2}}), "3:skull 1:skull");
}

TEST_F(Hits, ThePastHasPosesMovesAndThoseWhoHaveLeft) {
  Add({});
  Do(1, {Play{.state = "bend"}}, 10);
  Do(1, {Place{{{20, 0, 0}}}});
  ASSERT_THAT(world.Despawn(1), IsOk());
  world.Step();
  EXPECT_EQ(Found({Overlap{{}, 100}}), "");
  // On tick 11 the spine is bent by 45 degrees.
  const double lean = 0.6 * std::numbers::sqrt2 / 2;
  EXPECT_THAT(world.Locate({1, SecondsAgo{0.1}, {"head"}}).value().joints.at(0).position, IsAt(0, 1 + lean, lean));
  EXPECT_EQ(Found({From(10, 1.1), Moment{11, 12, 0.5}}), "1:torso");
  EXPECT_EQ(Found({From(5, 1.1), Moment{8, 12, 0.25}}), "1:torso");
  EXPECT_EQ(Found({From(30, 1.1), Moment{11, 12, 1.5}}), "1:torso");
  EXPECT_EQ(Found({From(20, 1.1), Moment{12, 13, 0.9}}), "1:torso");
}

TEST_F(Hits, NothingIsFoundAlongATeleport) {
  Add({});
  Do(1, {Place{{{20, 0, 0}}, true}});
  EXPECT_EQ(Found({From(10, 1.2), Moment{1, 2, 0.5}}), "");
  EXPECT_EQ(Found({From(0, 1.2), Moment{1, 2, 0.99}}), "1:torso");
  EXPECT_EQ(Found({From(20, 1.2), Moment{1, 2, 1.5}}), "1:torso");
}

TEST_F(Hits, WhatCannotBeAnsweredIsRefused) {
  Do(Add({}), {}, 99);
  EXPECT_THAT(world.FindHits({Ray(), SecondsAgo{1}}), IsOk());
  EXPECT_THAT(world.FindHits({Ray(), SecondsAgo{1.1}}), Fails(kOutOfRange, "tick 78 is outside the history"));
  EXPECT_THAT(world.FindHits({Ray(), Moment{100, 101, 0}}), Fails(kOutOfRange, "tick 101"));
  EXPECT_THAT(world.FindHits({Ray(), Moment{99, 100, std::nan("")}}), Fails(kInvalidArgument, "fraction"));
  EXPECT_THAT(world.FindHits({Ray{.direction = {}}}), Fails(kInvalidArgument, "direction"));
  EXPECT_THAT(world.FindHits({Overlap{{}, -1}}), Fails(kInvalidArgument, "radius"));
  EXPECT_THAT(world.Locate({.character = 1, .sockets = {"grap"}}), Fails(kNotFound, "did you mean 'grip'"));
}

TEST_F(Hits, TheBroadPhaseMissesNobody) {
  std::mt19937 random(1);
  const auto point = [&](double spread) {
    std::uniform_real_distribution<double> any(-spread, spread);
    return glm::dvec3{any(random), any(random) / 8, any(random)};
  };
  for (int i = 0; i < 300; ++i)
    ASSERT_THAT(world.Spawn({.graph = "main", .placement = {point(i == 0 ? 1e5 : 20)}}), IsOk());
  world.Step();
  size_t found = 0;
  for (int round = 0; round < 200; ++round) {
    const Ray ray{point(20), glm::normalize(point(1)), 30, 0.5, true};
    size_t heads = 0;
    for (const CharacterId id : world.characters()) {
      const glm::dvec3 head = world.placement(id).position + 1.6 * kY - ray.origin;
      heads += glm::distance(head, ray.direction * std::clamp(glm::dot(head, ray.direction), 0.0, 30.0)) <= 0.6 ? 1 : 0;
    }
    ASSERT_THAT(world.FindHits({ray, {}, {.hitbox_groups = {"head"}}}).value(), SizeIs(heads));
    found += heads;
  }
  EXPECT_GT(found, 50);
}

class Weapons : public Hits {
 protected:
  // Has character 1 slash once, and returns its victims in order.
  std::vector<CharacterId> Slash(double lag = 0) {
    Do(1,
       {Wield{.name = "sword", .window = "edge", .from_socket = "grip", .to_socket = "tip", .lag_seconds = lag},
        Play{.state = "slash"}},
       0);
    std::vector<CharacterId> victims;
    for (int tick = 0; tick < 4; ++tick) {
      world.Step();
      for (const Strike& strike : world.Report().strikes) victims.push_back(strike.hit.character);
    }
    return victims;
  }

  // Returns a position 2.5 m out and that far round, at which only a victim's head is in the blade's way.
  static glm::dvec3 InTheArc(double degrees) { return Turn(degrees, kY) * glm::dvec3(2.5, -0.25, 0); }
};

// The blade turns 45 degrees in a tick, and is nowhere near either victim at the end of any tick.
TEST_F(Weapons, AFastBladeStrikesEachVictimOnceASwing) {
  for (const glm::dvec3& at : {glm::dvec3(), InTheArc(70), InTheArc(20), InTheArc(120)}) Add(at);
  EXPECT_THAT(Slash(), ElementsAre(3, 2));
  Do(1, {Play{.state = "rest"}});
  EXPECT_THAT(Slash(), ElementsAre(3, 2));
  Do(1, {Unwield{"sword"}, Play{.state = "slash"}});
  EXPECT_THAT(world.Report().strikes, IsEmpty());
}

TEST_F(Weapons, VictimsCanBeWhereTheAttackerSawThem) {
  for (const glm::dvec3& at : {glm::dvec3(), InTheArc(20)}) Add(at);
  Do(2, {}, 20);
  Do(2, {Place{{{50, 0, 0}}, true}});
  EXPECT_THAT(Slash(0.25), ElementsAre(2));
  EXPECT_THAT(Slash(0), IsEmpty());
  EXPECT_THAT(world.Send(1, {{Wield{"sword", "edge", "grip", "tip", 0, 0, 2}}}), Fails(kOutOfRange, "history of 1 s"));
}

TEST_F(Weapons, AStrikeThatARollbackMovesIsNotNewAndOneThatItUndoesIsRetracted) {
  for (const glm::dvec3& at : {glm::dvec3(), InTheArc(20)}) Add(at);
  SavedWorld before;
  ASSERT_THAT(world.Save(before), IsOk());
  EXPECT_THAT(Slash(), ElementsAre(2));
  ASSERT_THAT(world.Restore(before), IsOk());
  Do(1, {});
  EXPECT_THAT(Slash(), IsEmpty());

  ASSERT_THAT(world.Restore(before), IsOk());
  Do(1, {}, 4);
  EXPECT_THAT(world.Report().retracted_strikes, IsEmpty());
  Do(1, {});
  ASSERT_THAT(world.Report().retracted_strikes, SizeIs(1));
  EXPECT_EQ(world.Report().retracted_strikes[0].hit.character, 2);
}

TEST_F(Weapons, ALagThatReachesPastTheHistoryIsReported) {
  for (const glm::dvec3& at : {glm::dvec3(), InTheArc(20)}) Add(at);
  world = [&] {
    World other = NewWorld(Dummy(), 20);
    EXPECT_THAT(other.LoadSnapshot(world.SaveSnapshot().value()), IsOk());
    return other;
  }();
  Do(1, {Wield{"sword", "edge", "grip", "tip", 0, 0, 0.25}, Play{.state = "slash"}});
  EXPECT_THAT(world.Report().strikes, IsEmpty());
  EXPECT_THAT(world.Report().failures.at(0).status, Fails(kOutOfRange, "'sword' was not swept"));
}

TEST_F(Hits, ARestoredCharacterIsNeverBetweenTwoPlaces) {
  Add({});
  const std::string home = world.SaveSnapshot(1).value();
  Do(1, {Place{{{100, 0, 0}}, true}});
  ASSERT_THAT(world.LoadSnapshot(home, 1), IsOk());
  Do(1, {Place{{{-100, 0, 0}}, true}});
  EXPECT_THAT(world.Locate({1, Moment{2, 3, 0.5}}).value().placement.position, IsAt(100, 0, 0));
}

class Followers : public Hits {};

TEST_F(Followers, AreOnTheSocketFromTheirFirstTickAndFoundAllAlongItsArc) {
  Add({});
  ASSERT_THAT(world.Spawn({"main"}), IsOk());
  Do(2, {Follow{1, "tip", {{100, 0, 0}}}});
  EXPECT_THAT(world.placement(2).position, IsAt(102.8, 1.4, 0));
  Do(1, {Play{.state = "slash"}}, 2);
  for (const double fraction : {0.25, 0.5, 0.9, 1.5}) {
    const Moment moment{3, 4, fraction};
    const glm::dvec3 head = world.Locate({2, moment, {"head"}}).value().joints[0].position;
    EXPECT_EQ(Found({Overlap{head, 0.001}, moment}), "2:skull") << fraction;
  }
}

TEST_F(Followers, StayOnTheSocketOnTheServerAndInClients) {
  for (int i = 0; i < 3; ++i) Add({9, 0, 0});
  Do(1, {Follow{2, "grip"}, Play{.state = "slash"}}, 0);
  Do(2, {Follow{3, "tip", {{0, 1, 0}}}});
  EXPECT_THAT(world.placement(2).position, IsAt(11.8, 2.4, 0));
  EXPECT_THAT(world.placement(1).position, IsAt(12.6, 3.8, 0));
  EXPECT_EQ(world.Report().events.at(0).parent, 2);
  EXPECT_EQ(Found({From(11.8, 4), {}, {.ignore = {3}}}), "");

  StreamedWorld venue(std::move(world));
  TestSubscriber& watcher = venue.Join();
  venue.Send(3, Play{.state = "slash"});
  venue.Tick(2);
  Playback playback({.min_delay_seconds = 0.075});
  for (const Frame& frame : watcher.frames()) playback.Add(frame, static_cast<double>(6 - frame.tick) / 20);
  const Character& shown = *playback.Advance(0).Find(2);
  // The moment is half way through the first 45 degrees. The follower must be on the arc, and not on its chord.
  const glm::dvec3 expected = glm::dvec3(9, 2.4, 0) + Turn(22.5, kY) * (2.8 * kX);
  EXPECT_THAT(shown.placement().position, IsWithin(0.002, expected));
  EXPECT_THAT(venue.world.Locate({2, shown.moment()}).value().placement.position, IsWithin(0.001, expected));
}

TEST_F(Followers, RefuseCyclesAndStayWhereTheyAreLeft) {
  for (int i = 0; i < 10; ++i) Add({});
  for (CharacterId id = 2; id <= 9; ++id) Do(id, {Follow{id - 1, "grip"}}, 0);
  EXPECT_THAT(world.Send(1, {{Follow{3, "grip"}}}), Fails(kFailedPrecondition, "cycle"));
  EXPECT_THAT(world.Send(1, {{Follow{1, "grip"}}}), Fails(kFailedPrecondition, "cycle"));
  EXPECT_THAT(world.Send(1, {{Follow{10, "grip"}}}), Fails(kResourceExhausted, "8 links"));
  EXPECT_THAT(world.Send(10, {{Follow{1, "hat"}}}), Fails(kNotFound, "socket 'hat'"));
  world.Step();
  ASSERT_THAT(world.Despawn(1), IsOk());
  world.Step();
  EXPECT_EQ(world.GetCharacter(2).value().parent, 0);
  EXPECT_THAT(world.placement(2).position, IsAt(0.8, 1.4, 0));
}

TEST(Hitboxes, AreFittedToTheMeshOrTheSkeleton) {
  for (const char* fit : {"mesh", "skeleton"}) {
    const PuppetFolder folder(R"("pose": {"rest": {}})", fmt::format(R"("fit_hitboxes": "{}")", fit));
    folder.Write("puppet.glb", ReadWhole(demo::MannequinFolder() / "mannequin.glb").value());
    TestCharacter actor(folder);
    const auto at = [&](const glm::dvec3& point) {
      const std::vector<Hit> hits = actor.world().FindHits({Ray{point + kZ, -kZ}}).value();
      return hits.empty() ? "" : hits[0].joint;
    };
    const auto between = [&](const char* a, const char* b) {
      return glm::dvec3(actor.Joint(a).translation + actor.Joint(b).translation) / 2.0;
    };
    EXPECT_EQ(at(between("head", "head") + 0.1 * kY), "head") << fit;
    EXPECT_EQ(at(between("chest", "neck")), "chest") << fit;
    EXPECT_EQ(at(between("shin_l", "foot_l")), "shin_l") << fit;
    EXPECT_EQ(at(between("shin_l", "shin_r")), "") << fit;
  }
}

TEST(Hitboxes, MistakesAreNamed) {
  const auto problems = [](const std::string& hitbox) {
    return PuppetFolder(R"("pose": "A")", R"("hitboxes": {"x": {)" + hitbox + "}}").Problems();
  };
  EXPECT_THAT(problems(R"("joint": "hed", "radius": 1)"), HasSubstr("did you mean 'head'"));
  EXPECT_THAT(problems(R"("joint": "head")"), HasSubstr("needs a 'radius'"));
  EXPECT_THAT(problems(R"("joint": "head", "size": [1, -1, 1])"), HasSubstr("less than 0"));
}

}  // namespace
}  // namespace posecast::test
