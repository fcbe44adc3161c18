// Getting up from a ragdoll, and ragdolls that collide with each other.
#include <fmt/core.h>

#include "harness/worlds.h"
#include "posecast/ragdoll/physics.h"
#include "support/graphs/athlete.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

constexpr const char* kGetsUp = R"j("pose": {"machine": {"initial": "stand",
    "states": {"stand": {"pose": "Idle"}, "down": {"pose": "Idle"}, "rise": {"pose": {"select": {"options": [
      {"when": "is_face_up()", "pose": "GetUpFromBack"}, {"pose": "GetUpFromFront"}]}}}},
    "transitions": [{"from": "stand", "to": "down", "when": "is_limp()"}, {"from": "down", "to": "rise", "when": "!is_limp()"}]}})j";

void RunFor(World& world, int ticks) {
  for (int tick = 0; tick < ticks; ++tick) world.Step();
}

glm::dvec3 PositionOf(const World& world, CharacterId id, const std::string& joint) {
  return world.Locate({.character = id, .joints = {joint}}).value().joints.at(0).position;
}

TEST(GettingUp, StartsFromWhereTheBodyLiesAndWhichWayUp) {
  const auto catalog = AthleteFolder(kGetsUp).Load();
  int on_the_back = 0;
  for (int degrees = 0; degrees < 360; degrees += 45) {
    SCOPED_TRACE(degrees);
    World world = NewWorld(catalog, {.ground = 0}, {.physics = MakePhysics()});
    ASSERT_THAT(world.Spawn({.graph = "main", .placement = {{5, 0, 5}, Turn(20, kY)}}), IsOk());
    RunFor(world, 3);
    ASSERT_THAT(world.Send(1, {{StartRagdoll{Turn(degrees, kY) * (150.0 * kZ), glm::dvec3(5, 1.4, 5)}}}), IsOk());
    RunFor(world, 120);
    const bool is_face_up =
        (world.Locate({.character = 1, .joints = {"hips"}}).value().joints.at(0).rotation * kZ).y > 0;
    on_the_back += is_face_up ? 1 : 0;
    EXPECT_EQ(world.GetCharacter(1).value().is_face_up, is_face_up);

    const glm::dvec3 head = PositionOf(world, 1, "head");
    ASSERT_THAT(world.Send(1, {{StopRagdoll{.duration = 0.1, .align = true}}}), IsOk());
    // The clips lie still for their first tenth of a second.
    for (int tick = 0; tick < 4; ++tick) {
      world.Step();
      EXPECT_THAT(PositionOf(world, 1, "head"), IsWithin(0.35, head)) << tick;
    }
    EXPECT_EQ(world.GetCharacter(1).value().clip.value_or(ClipTime()).clip,
              is_face_up ? "GetUpFromBack" : "GetUpFromFront");
    EXPECT_NEAR(world.placement(1).position.y, 0, 0.05);
  }
  EXPECT_THAT(on_the_back, testing::AllOf(testing::Gt(0), testing::Lt(8)));
}

// Each ragdoll is one box, 0.2 m high, and the second is dropped onto the first.
TEST(Piles, HoldOnlyTheRagdollsThatAskToCollide) {
  const auto catalog =
      PuppetFolder(R"("pose": "A")", R"("ragdoll": {"mass": 10, "bodies": {"spine": {"size": [1, 0.2, 1]}}})").Load();
  for (const auto& [lower, upper, height] : {std::tuple{true, true, 0.3}, {true, false, 0.1}, {false, false, 0.1}}) {
    SCOPED_TRACE(fmt::format("{} and {}", lower, upper));
    World world = NewWorld(catalog, {.ground = 0}, {.physics = MakePhysics()});
    ASSERT_THAT(world.Spawn({"main"}), IsOk());
    ASSERT_THAT(world.Spawn({.graph = "main", .placement = {{0.1, 2, 0}}}), IsOk());
    RunFor(world, 3);
    ASSERT_THAT(world.Send(1, {{StartRagdoll{.collides = lower}}}), IsOk());
    RunFor(world, 90);
    ASSERT_TRUE(world.GetCharacter(1).value().is_asleep);
    ASSERT_THAT(world.Send(2, {{StartRagdoll{.collides = upper}}}), IsOk());
    RunFor(world, 150);
    EXPECT_NEAR(PositionOf(world, 2, "spine").y, height, 0.03);
    EXPECT_TRUE(world.GetCharacter(2).value().is_asleep);

    // The upper one wakes and falls when the lower one goes.
    ASSERT_THAT(world.Despawn(1), IsOk());
    RunFor(world, 60);
    EXPECT_NEAR(PositionOf(world, 2, "spine").y, 0.1, 0.03);
  }
}

}  // namespace
}  // namespace posecast::test
