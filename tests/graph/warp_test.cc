// Motion warping. The puppet's clip Travel goes 2 m along +Z in a second, at an even speed.
#include <cmath>

#include <fmt/core.h>

#include "support/graphs/athlete.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

constexpr const char* kGoals = R"("parameters": {"goal": {"type": "target"}, "next": {"type": "target"}})";

// Returns a puppet whose window "go" is the first `end` seconds of Travel. `members` are more fields of its warp node.
TestCharacter Traveller(const std::string& members = "", double end = 1, double scale = 1) {
  const std::string graph = fmt::format(
      R"({}, "pose": {{"warp": {{{} "window": "go", "to": "goal", "pose": {{"clip": {{"name": "Travel", "loop": false}}}}}}}})",
      kGoals, members);
  const std::string rig = fmt::format(
      R"("clips": {{"Travel": {{"root_motion": true, "tracks": [{{"events": [{{"time": 0, "end": {}, "id": "go"}}]}}]}}}})",
      end);
  return TestCharacter(PuppetFolder(graph, rig), {.graph = "main", .scale = scale});
}

glm::dvec3 ArrivalOf(const std::string& members, const glm::dvec3& goal) {
  return Traveller(members).Set("goal", InWorld(goal)).Step(10).placement().position;
}

double DegreesOfYaw(const glm::dquat& rotation) {
  const glm::dvec3 ahead = rotation * kZ;
  return glm::degrees(std::atan2(ahead.x, ahead.z));
}

TEST(Warp, ArrivesWithinACentimetreAndADegreeAtEveryTickRate) {
  const auto catalog =
      AthleteFolder(fmt::format(R"({}, "pose": {{"warp": {{"window": "dive", "to": "goal", "face": true,
      "pose": {{"clip": {{"name": "Roll", "loop": false}}}}}}}})",
                                kGoals))
          .Load();
  const Placement start{{100, 5, -40}, Turn(70, kY)};
  for (const int rate : {20, 60, 128}) {
    for (const glm::dvec3 own : {glm::dvec3(0, 0, 4), {1.5, 0.6, 2.6}, {-3, -1, 1}, {0.5, 0, -2}}) {
      SCOPED_TRACE(fmt::format("{} Hz, to x = {}", rate, own.x));
      TestCharacter actor(catalog, {.graph = "main", .placement = start}, rate);
      const glm::dvec3 goal = start.position + start.rotation * own;
      actor.Set("goal", InWorld(goal)).Step(rate);
      EXPECT_THAT(actor.placement().position, IsWithin(0.01, goal));
      // The roll has gone 7 cm by the time that its window opens.
      TestCharacter plain(catalog, {"main"}, 20);
      const glm::dvec3 line = own - plain.Step(2).placement().position;
      EXPECT_NEAR(DegreesOfYaw(glm::conjugate(start.rotation) * actor.placement().rotation),
                  glm::degrees(std::atan2(line.x, line.z)), 1);
    }
  }
}

TEST(Warp, KeepsTheClipsOwnRhythm) {
  const auto catalog =
      AthleteFolder(
          fmt::format(R"({}, "pose": {{"warp": {{"window": "dive", "to": "goal", "pose": "Roll"}}}})", kGoals))
          .Load();
  TestCharacter plain(catalog, {"main"}, 20);
  TestCharacter warped(catalog, {"main"}, 20);
  std::vector<double> own;
  for (int tick = 1; tick <= 20; ++tick) own.push_back(plain.Step().placement().position.z);
  // With twice as far to go, it is twice as far along on every tick.
  warped.Set("goal", InWorld({0, 0, own[1] + 2 * (own[19] - own[1])})).Step();
  for (int tick = 2; tick <= 20; ++tick)
    EXPECT_NEAR(warped.Step().placement().position.z, own[1] + 2 * (own[tick - 1] - own[1]), 1e-3) << tick;
}

TEST(Warp, DoesNothingWithoutATargetOrOutsideItsWindow) {
  EXPECT_THAT(Traveller().Step(10).placement().position, IsAt(0, 0, 2));
  TestCharacter actor = Traveller("", 0.5);
  EXPECT_THAT(actor.Set("goal", InWorld({1, 0, 0})).Step(5).placement().position, IsAt(1, 0, 0));
  EXPECT_THAT(actor.Step(5).placement().position, IsAt(1, 0, 1));
}

TEST(Warp, KeepsToItsAxesAndLimits) {
  EXPECT_THAT(ArrivalOf(R"("stop_short": 1,)", {3, 0, 4}), IsAt(2.4, 0, 3.2));
  EXPECT_THAT(ArrivalOf(R"("stop_short": 9,)", {3, 0, 4}), IsAt(0, 0, 0));
  EXPECT_THAT(ArrivalOf(R"("axes": "xz",)", {3, 1, 4}), IsAt(3, 0, 4));
  EXPECT_THAT(ArrivalOf(R"("axes": "y",)", {3, 1, 4}), IsAt(0, 1, 2));
  EXPECT_THAT(ArrivalOf(R"("max_stretch": 0.5,)", {3, 0, 4}), IsAt(1.5, 0, 2));
  // The nearest point to (4, 0, 0) on the line at 45 degrees.
  EXPECT_THAT(ArrivalOf(R"("max_turn": 45,)", {4, 0, 0}), IsAt(2, 0, 2));
}

TEST(Warp, FacesADirectionIfItIsGivenOne) {
  TestCharacter actor = Traveller(R"j("face": true, "facing": "vec(-1, 0, 0)",)j");
  actor.Set("goal", InWorld({3, 0, 4})).Step(10);
  EXPECT_THAT(actor.placement().position, IsAt(3, 0, 4));
  EXPECT_THAT(actor.placement().rotation, IsTurn(-90, kY));
}

TEST(Warp, FollowsItsTargetUnlessToldNotTo) {
  for (const bool follows : {true, false}) {
    TestCharacter actor = Traveller(fmt::format(R"("follow": {},)", follows));
    for (int tick = 1; tick <= 10; ++tick) actor.Set("goal", InWorld({0.1 * tick, 0, 3})).Step();
    EXPECT_THAT(actor.placement().position, IsAt(follows ? 1 : 0.1, 0, 3));
  }
}

TEST(Warp, LeavesAPointOfCharacterSpaceWhereItWasSet) {
  EXPECT_THAT(Traveller().Step(5).Set("goal", glm::dvec3(1, 0, 3)).Step(5).placement().position, IsAt(1, 0, 4));
}

TEST(Warp, MakesUpForACorrectionButIsEndedByATeleport) {
  for (const bool teleports : {false, true}) {
    TestCharacter actor = Traveller();
    actor.Set("goal", InWorld({0, 0, 4})).Step(5).Send(Place{{{1, 0, 1}}, teleports}).Step(5);
    EXPECT_THAT(actor.placement().position, teleports ? IsAt(1, 0, 2) : IsAt(0, 0, 4));
  }
}

TEST(Warp, WithALimitOnItsStretchNeverDashes) {
  TestCharacter actor = Traveller(R"("max_stretch": 0.5,)");
  actor.Set("goal", InWorld({0, 0, 9}));
  for (int tick = 1; tick <= 10; ++tick) actor.Send(Place{}).Step();
  // The last tick has the clip's own 0.2 m, and twice a tenth of the stretched 2.5 m.
  EXPECT_THAT(actor.placement().position, IsAt(0, 0, 0.7));
}

TEST(Warp, BringsASocketThereInABlendOfClipsWhoseWindowsDiffer) {
  for (const char* sync : {"true", "false"}) {
    TestCharacter actor(
        AthleteFolder(fmt::format(
            R"({}, "pose": {{"warp": {{"window": "go", "to": "goal", "socket": "palm", "pose": {{"blend": {{"by": 0.6, "sync": {},
        "from": {{"clip": {{"name": "Roll", "events": [{{"name": "go", "time": 0.1, "end": 1.2}}]}}}},
        "to": {{"clip": {{"name": "Vault", "events": [{{"name": "go", "time": 0.1, "end": 0.5}}]}}}}}}}}}}}})",
            kGoals, sync)),
        {"main"}, 20);
    actor.Set("goal", InWorld({1, 1, 2})).Step(10);
    EXPECT_THAT(SocketInWorld(actor, "palm").position, IsWithin(0.01, glm::dvec3(1, 1, 2))) << sync;
  }
}

TEST(Warp, ArrivesAtAnyScale) {
  EXPECT_THAT(Traveller(R"("stop_short": 1,)", 1, 3).Set("goal", InWorld({0, 0, 5})).Step(10).placement().position,
              IsAt(0, 0, 4));
}

TEST(Warp, VaultsWithAHandOnTheLedgeAndLandsBeyondIt) {
  const auto catalog =
      AthleteFolder(fmt::format(R"({}, "pose": {{"warp": {{"window": "land", "to": "next", "pose": {{"warp": {{
      "window": "reach", "to": "goal", "socket": "palm", "pose": {{"clip": {{"name": "Vault", "loop": false}}}}}}}}}}}})",
                                kGoals))
          .Load();
  for (const int rate : {20, 60}) {
    TestCharacter actor(catalog, {"main"}, rate);
    actor.Set("goal", InWorld({0.5, 1.6, 1.8})).Set("next", InWorld({0.2, -0.5, 3})).Step(rate / 2);
    EXPECT_THAT(SocketInWorld(actor, "palm").position, IsWithin(0.01, glm::dvec3(0.5, 1.6, 1.8)));
    EXPECT_THAT(actor.Step(rate * 13 / 20).placement().position, IsWithin(0.01, glm::dvec3(0.2, -0.5, 3)));
  }
}

TEST(Warp, ArrivesThoughItsStateIsStillFadingIn) {
  TestCharacter actor(
      AthleteFolder(fmt::format(R"({}, "pose": {{"machine": {{"initial": "idle", "states": {{"idle": {{"pose": "Idle"}},
      "cut": {{"pose": {{"warp": {{"window": "lunge", "to": "goal", "pose": "SwordSwing"}}}}}}}}}}}})",
                                kGoals)),
      {"main"}, 20);
  actor.Set("goal", InWorld({1, 0, 2})).Send(Play{"main", "cut", 0.4}).Step(11);
  EXPECT_THAT(actor.placement().position, IsWithin(0.01, glm::dvec3(1, 0, 2)));
}

TEST(Warp, NamesWhatIsWrongWithIt) {
  const auto problems = [](const std::string& members) {
    return AthleteFolder(fmt::format(R"({}, "pose": {{"warp": {{"pose": "Roll", {}}}}})", kGoals, members)).Problems();
  };
  EXPECT_THAT(problems(R"("window": "dives", "to": "goal")"), HasSubstr("did you mean 'dive'"));
  EXPECT_THAT(problems(R"("window": "lunge", "to": "goal")"), HasSubstr("'lunge'"));
  EXPECT_THAT(problems(R"("window": "dive")"), HasSubstr("'to'"));
  EXPECT_THAT(problems(R"("window": "dive", "to": "goal", "axes": "up")"), HasSubstr("x, y and z"));
  EXPECT_THAT(problems(R"("window": "dive", "to": "goal", "socket": "paw")"), HasSubstr("socket 'paw'"));
}

}  // namespace
}  // namespace posecast::test
