// Ragdolls in a world: how they start, fall, collide, sleep and get up.
#include <fmt/core.h>

#include "harness/streamed_world.h"
#include "harness/worlds.h"
#include "posecast/demo/character_assets.h"
#include "posecast/folder/graph_folder.h"
#include "posecast/ragdoll/physics.h"
#include "support/graphs/puppet.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

constexpr double kFallRate = 30;

class Ragdolls : public testing::Test {
 protected:
  void Open(std::shared_ptr<const graph::Catalog> catalog, const std::string& graph, std::optional<double> ground = 0,
            const glm::dvec3& position = {}) {
    venue = std::make_unique<StreamedWorld>(
        NewWorld(std::move(catalog), {.tick_rate = kFallRate, .ground = ground}, {.physics = MakePhysics()}));
    venue->Spawn(position, graph);
    venue->Tick(3);
  }

  void OpenMannequin(std::optional<double> ground = 0, const glm::dvec3& position = {}) {
    Diagnostics diagnostics;
    static const auto folder = GraphFolder::Load(demo::MannequinFolder(), diagnostics);
    Open(folder->catalog(), "mannequin", ground, position);
  }

  // Makes a character whose ragdoll is one sphere of 0.1 m and 10 kg, a metre above its origin.
  void OpenBall(std::optional<double> ground) {
    Open(PuppetFolder(R"("pose": "A")", R"("ragdoll": {"mass": 10, "bodies": {"spine": {"radius": 0.1}}})").Load(),
         "main", ground);
  }

  void Do(const Command& command, int ticks) const {
    venue->Send(1, command);
    venue->Tick(ticks);
  }

  void Settle() const {
    for (int tick = 0; tick < 15 * kFallRate && (tick == 0 || !state().is_asleep); ++tick) venue->Tick();
    ASSERT_TRUE(state().is_asleep);
  }

  CharacterState state() const { return venue->world.GetCharacter(1).value(); }
  Placement Where(const std::string& joint) const {
    return venue->world.Locate({.character = 1, .joints = {joint}}).value().joints.at(0);
  }
  glm::dvec3 At(const std::string& joint) const { return Where(joint).position; }

  std::unique_ptr<StreamedWorld> venue;
};

TEST_F(Ragdolls, StartOnTheTickOfAChangeToAnotherSkeleton) {
  const PuppetFolder folder(R"("pose": "A")");
  folder.Write("big.rig.json", R"({"model": "puppet.glb", "scale": 2})");
  folder.Write("big.graph.json", R"({"rig": "big.rig.json", "pose": "A"})");
  Open(folder.Load(), "main");
  venue->Send(1, ChangeGraph{"big"});
  Do(StartRagdoll{{0, 0, 100}}, 1);
  EXPECT_TRUE(state().is_limp);
  venue->Tick(90);
  EXPECT_LT(At("head").y, 1);
}

TEST_F(Ragdolls, FallByGravityWithTheirSpeedAndTheImpulse) {
  OpenBall(std::nullopt);
  Do(Place{{{-0.5, 0, 0}}, true}, 1);
  Do(Place{{{-0.4, 0, 0}}}, 1);
  // One large move, such as a correction, must not be taken for the character's speed.
  Do(Place{{{0.1, 0, 0}}}, 1);
  // The ball flies for half a second: at 3 m/s along x, and along z at the 2 m/s that 20 Ns gives 10 kg.
  Do(StartRagdoll{{0, 0, 20}}, 15);
  EXPECT_THAT(At("spine"), IsWithin(0.06, glm::dvec3(0.1 + 1.5, 1 - 9.81 / 8, 1)));
  EXPECT_THAT(state().placement.position, IsWithin(1e-3, At("spine") - 0.1 * kY));
}

TEST_F(Ragdolls, DoNotSleepAtTheTopOfAThrow) {
  OpenBall(std::nullopt);
  Do(StartRagdoll{{0, 10 * 9.81 / 4, 0}}, 30);
  EXPECT_LT(At("spine").y, -1);
}

TEST_F(Ragdolls, RestOnObstaclesAndWakeWhenTheyGo) {
  const std::vector<Obstacle> kinds = {
      {.name = "floor", .placement = {{0, -1, 0}}, .half_extents = {2, 1, 2}},
      {.name = "floor", .vertices = {{-5, 0, -5}, {5, 0, -5}, {0, 0, 5}}, .indices = {0, 2, 1}}};
  for (const Obstacle& floor : kinds) {
    OpenBall(-3);
    ASSERT_THAT(venue->world.SetObstacles({&floor, 1}), IsOk());
    // At 60 m/s, it covers five times its size in a sub-step.
    Do(StartRagdoll{{0, -600, 0}}, 1);
    Settle();
    EXPECT_NEAR(At("spine").y, 0.1, 0.02);
    ASSERT_THAT(venue->world.SetObstacles({}, {&floor.name, 1}), IsOk());
    Settle();
    EXPECT_NEAR(At("spine").y, -2.9, 0.02);
  }
}

TEST_F(Ragdolls, KeepToTheRigsLimits) {
  // The spine is too heavy and wide to tip, and the arm falls about its -z.
  for (const auto& [limits, degrees] :
       {std::pair(R"("z": [-30, 80])", -30), {R"("z": [-50, 10], "x": [0, 60])", -50}, {"", 0}}) {
    Open(PuppetFolder(R"("pose": "A")", fmt::format(R"("ragdoll": {{"bodies": {{
         "spine": {{"size": [1, 0.2, 1], "mass": 20}},
         "arm": {{"to": [0.6, 0, 0], "radius": 0.03, "mass": 3, "limits": {{{}}}}}}}}})",
                                                    limits))
             .Load(),
         "main", 0.9);
    Do(StartRagdoll{}, 1);
    Settle();
    const glm::dvec3 arm = At("hand") - At("arm");
    EXPECT_THAT(arm, IsWithin(0.02, Turn(degrees, kZ) * glm::dvec3(0.6, 0, 0))) << limits;
  }
}

TEST_F(Ragdolls, TheMannequinLiesDownWholeWithItsKneesTheRightWay) {
  for (const glm::dvec3& impulse : {glm::dvec3(0.0), 150.0 * kZ, -150.0 * kZ, 600.0 * kX}) {
    OpenMannequin(0, {50'000, 1, 0});
    Do(StartRagdoll{impulse, At("head")}, 1);
    for (int tick = 0; tick < 90; ++tick) {
      venue->Tick();
      for (const std::string side : {"_l", "_r"}) {
        const glm::dvec3 shin =
            glm::conjugate(Where("thigh" + side).rotation) * (At("foot" + side) - At("shin" + side));
        ASSERT_NEAR(glm::length(shin), 0.43, 1e-3);
        ASSERT_LT(shin.z, 0.15);
      }
    }
    Settle();
    for (const char* joint : {"hips", "head", "hand_l", "hand_r", "foot_l", "foot_r"})
      EXPECT_THAT(At(joint).y, testing::AllOf(testing::Gt(-0.03), testing::Lt(0.8))) << joint;
    EXPECT_NEAR(state().placement.position.y, 0, 0.03);
    EXPECT_LT(glm::distance(state().placement.position, At("hips")), 0.7);
  }
}

TEST_F(Ragdolls, CarryTheJointsAboveAndBesideTheirRootBody) {
  // The hips, which have no body, are above the one body. The spine is beside it, and the root is on the ground.
  Open(PuppetFolder(R"("pose": "A")", R"("ragdoll": {"bodies": {"thigh_l": {"radius": 0.1}}})").Load(), "main");
  Do(StartRagdoll{{0, 0, 20}}, 30);
  EXPECT_NEAR(At("thigh_l").y, 0.1, 0.02);
  EXPECT_NEAR(glm::distance(At("hips"), At("thigh_l")), 0.1, 1e-3);
  EXPECT_NEAR(glm::distance(At("spine"), At("thigh_l")), std::hypot(0.1, 0.1), 1e-3);
  EXPECT_THAT(At("root"), IsWithin(1e-3, state().placement.position));
}

TEST_F(Ragdolls, CanLeaveTheirCharacterBehindAndGoAlongOnATeleport) {
  OpenBall(0);
  Do(StartRagdoll{.moves_character = false}, 1);
  Settle();
  EXPECT_THAT(state().placement.position, IsAt(0, 0, 0));
  Do(Place{{{1, 0, 0}}}, 1);
  EXPECT_THAT(At("spine"), IsWithin(0.01, 0.1 * kY));
  Do(Place{{{11, 0, 0}}, true}, 1);
  EXPECT_THAT(At("spine"), IsWithin(0.01, glm::dvec3(10, 0.1, 0)));
}

TEST_F(Ragdolls, StartAtRestAfterARestoreAndCannotFollow) {
  OpenBall(0);
  const std::string home = venue->world.SaveSnapshot(1).value();
  for (const double x : {3, 6}) Do(Place{{{x, 0, 0}}}, 1);
  ASSERT_THAT(venue->world.LoadSnapshot(home, 1), IsOk());
  Do(StartRagdoll{}, 1);
  Settle();
  EXPECT_THAT(At("spine"), IsWithin(0.01, 0.1 * kY));
  EXPECT_THAT(venue->world.Send(1, {{Follow{venue->Spawn(), "any"}}}),
              Fails(absl::StatusCode::kFailedPrecondition, "ragdoll"));
}

TEST_F(Ragdolls, AreFoundBetweenTicksFarFromTheirCharacter) {
  OpenMannequin(std::nullopt);
  Do(StartRagdoll{.impulse = {7000, 0, 0}, .moves_character = false}, 5);
  for (const double fraction : {0.1, 0.9, 1.5}) {
    const Moment moment{7, 8, fraction};
    const Location location = venue->world.Locate({.character = 1, .when = moment, .hitboxes = true}).value();
    for (const Placement& hitbox : location.hitboxes)
      EXPECT_THAT(venue->world.FindHits({Overlap{hitbox.position, 0.001}, moment}).value(), Not(IsEmpty())) << fraction;
  }
}

TEST_F(Ragdolls, BlendBackIntoTheAnimation) {
  OpenBall(0);
  Do(StartRagdoll{}, 1);
  Settle();
  Do(StopRagdoll{1}, 15);
  EXPECT_FALSE(state().is_limp);
  EXPECT_NEAR(At("spine").y, 0.55, 0.02);
  venue->Tick(15);
  EXPECT_NEAR(At("spine").y, 1, 0.01);
}

TEST_F(Ragdolls, AreSeenByRaysAndBothKindsOfStream) {
  OpenMannequin();
  TestSubscriber& poses = venue->Join({.encoding = Encoding::kPoses});
  TestSubscriber& recipes = venue->Join({.encoding = Encoding::kRecipes});
  Do(StartRagdoll{.impulse = 400.0 * kZ, .moves_character = false}, 1);
  Settle();
  const Rig& rig = venue->world.rig(1);
  for (TestSubscriber* watcher : {&poses, &recipes}) {
    std::vector<glm::mat4> model(rig.skeleton().size());
    ToModelSpace(rig.skeleton(), watcher->last().characters.at(0)->pose, model);
    for (const char* joint : {"head", "hand_l", "foot_r"})
      EXPECT_THAT(glm::dvec3(model[rig.skeleton().Find(joint).value_or(0)][3]), IsWithin(0.003, At(joint))) << joint;
  }
  const Ray down{At("head") + Where("head").rotation * (0.1 * kY) + kY, -kY};
  EXPECT_THAT(venue->world.FindHits({down, {}, {.hitbox_groups = {"head"}}}).value(), SizeIs(1));
}

TEST_F(Ragdolls, AreRestoredInTheirPoseAndCanLeave) {
  OpenMannequin();
  Do(StartRagdoll{100.0 * kZ}, 1);
  Settle();
  const glm::dvec3 head = At("head");
  const std::string snapshot = venue->world.SaveSnapshot().value();
  OpenMannequin();
  ASSERT_THAT(venue->world.LoadSnapshot(snapshot), IsOk());
  EXPECT_THAT(At("head"), IsWithin(1e-3, head));
  Settle();
  EXPECT_THAT(At("head"), IsWithin(0.15, head));
  ASSERT_THAT(venue->world.Despawn(1), IsOk());
  venue->Tick(2);
  EXPECT_THAT(venue->world.characters(), IsEmpty());
}

TEST(RagdollFiles, MistakesAreNamed) {
  const auto problems = [](const std::string& ragdoll) {
    return PuppetFolder(R"("pose": "A")", R"("ragdoll": )" + ragdoll).Problems();
  };
  const auto with_arm = [&](const std::string& arm) {
    return problems(R"({"bodies": {"spine": {"radius": 1}, "arm": {"radius": 1, )" + arm + "}}}");
  };
  EXPECT_THAT(problems(R"({"bodies": {"spien": {}}})"), HasSubstr("'spine'"));
  EXPECT_THAT(problems(R"({"bodies": {"a": {}}})"), HasSubstr("give it a 'radius'"));
  EXPECT_THAT(problems(R"({"bodies": {"spine": {"limits": {}}}})"), HasSubstr("root body"));
  EXPECT_THAT(problems(R"({"mass": 5, "generate_others": true, "bodies": {"spine": {"mass": 9}}})"),
              HasSubstr("already weigh 9 kg"));
  EXPECT_THAT(with_arm(R"("mass": 0)"), HasSubstr("'mass' must be"));
  EXPECT_THAT(with_arm(R"("limits": {"x": [10, -10]})"), HasSubstr("[least, most]"));
  EXPECT_THAT(with_arm(R"("limits": {"x": [0, 90], "y": [0, 90], "z": [0, 90]})"), HasSubstr("within 75 degrees"));
}

TEST(RagdollFiles, AWorldWithoutPhysicsRefusesThem) {
  World world = NewWorld(PuppetFolder(R"("pose": "A")").Load(), kFallRate);
  EXPECT_THAT(world.Send(world.Spawn({"main"}).value(), {{StartRagdoll{}}}),
              Fails(absl::StatusCode::kFailedPrecondition, "without physics"));
}

}  // namespace
}  // namespace posecast::test
