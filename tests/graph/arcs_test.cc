// A mix whose inputs drift past half a turn apart keeps to the arc that it was on.
#include <cmath>

#include "harness/gltf_writer.h"
#include "harness/worlds.h"
#include "posecast/folder/graph_folder.h"
#include "support/graphs/test_character.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

constexpr double kRate = 30;

// In Spin, the joint "top" makes a whole turn about Y in a second. In Still, it does not turn.
class SpinnerFolder : public PuppetFolder {
 public:
  explicit SpinnerFolder(const std::string& pose) : PuppetFolder(R"("pose": )" + pose) {
    GltfWriter::Channel spin{1, "rotation"};
    for (int key = 0; key <= 60; ++key) {
      const glm::quat turn(Turn(6 * key, kY));
      spin.times.push_back(static_cast<float>(key) / 60);
      spin.values.insert(spin.values.end(), {turn.x, turn.y, turn.z, turn.w});
    }
    GltfWriter gltf;
    gltf.Animation("Spin", {spin});
    gltf.Animation("Still", {{1, "rotation", {0, 1}, {0, 0, 0, 1, 0, 0, 0, 1}}});
    // A third of the spin, on that joint alone and on each joint.
    const glm::quat third(Turn(120, kY));
    const auto third_of = [&](int node) {
      return GltfWriter::Channel{node, "rotation", {0, 1}, {0, 0, 0, 1, third.x, third.y, third.z, third.w}};
    };
    gltf.Animation("Third", {third_of(1)});
    gltf.Animation("Thirds", {third_of(0), third_of(1), third_of(2)});
    Write("puppet.glb", gltf.Glb(R"("skins": [{"joints": [0, 1, 2]}], "nodes": [{"name": "root", "children": [1]},
        {"name": "top", "children": [2]}, {"name": "tip", "translation": [0, 0, 1]}])"));
  }
};

// Where the tip is in the normalized weighted sum of no turn and Spin's turn, with neither sign changed.
auto IsOnTheArc(int tick, double spin_weight) {
  const double half = glm::radians(180 * tick / kRate);
  const double angle = 2 * std::atan2(spin_weight * std::sin(half), spin_weight * std::cos(half) + 1 - spin_weight);
  return IsWithin(2e-3, glm::dvec3(std::sin(angle), 0, std::cos(angle)));
}

// The fade starts on tick 9, at 108 degrees, and ends on tick 24, at 288.
constexpr const char* kFade = R"({"machine": {"initial": "spin",
    "states": {"spin": {"pose": "Spin"}, "still": {"pose": "Still"}},
    "transitions": [{"from": "spin", "to": "still", "exit_time": 0.3, "duration": 0.5}]}})";

TEST(Arcs, AFadeOutOfASpinDoesNotFlip) {
  TestCharacter actor(SpinnerFolder(kFade), {"main"}, kRate);
  actor.Step(9);
  for (int tick = 10; tick <= 24; ++tick)
    EXPECT_THAT(actor.Step().Joint("tip").translation, IsOnTheArc(tick, (24 - tick) / 15.0)) << tick;
}

TEST(Arcs, NorDoesABlendOrALayer) {
  for (const char* pose : {R"({"blend": {"by": "0.25", "from": "Spin", "to": "Still"}})",
                           R"({"blend": {"by": "0.75", "from": "Still", "to": "Spin", "sync": false}})",
                           R"({"layers": {"base": "Spin", "layers": [{"pose": "Still", "weight": 0.25}]}})",
                           R"({"layers": {"base": "Still", "layers": [{"pose": "Spin", "weight": 0.75}]}})"}) {
    TestCharacter actor(SpinnerFolder(pose), {"main"}, kRate);
    for (int tick = 1; tick <= 26; ++tick)
      ASSERT_THAT(actor.Step().Joint("tip").translation, IsOnTheArc(tick, 0.75)) << tick << " of " << pose;
    // Near a whole turn the inputs are alike again, and the mix goes back to the short arc without a jump. It may turn
    // twice as fast as the spin meanwhile, which moves the tip by 0.416 m in a tick.
    for (int tick = 27; tick <= 90; ++tick) {
      const glm::vec3 before = actor.Joint("tip").translation;
      ASSERT_LT(glm::distance(before, actor.Step().Joint("tip").translation), 0.42) << tick << " of " << pose;
    }
  }
}

TEST(Arcs, NorDoesASpinThatAdditiveLayersAddUpTo) {
  TestCharacter actor(
      SpinnerFolder(R"({"blend": {"by": "0.25", "sync": false, "to": "Still", "from": {"layers": {"base": "Third",
      "layers": [{"pose": "Third", "additive": {}}, {"pose": "Third", "additive": {}}]}}}})"),
      {"main"}, kRate);
  for (int tick = 1; tick <= 26; ++tick)
    ASSERT_THAT(actor.Step().Joint("tip").translation, IsOnTheArc(tick, 0.75)) << tick;
}

TEST(Arcs, NorDoesOneThatAChainAddsUpToInModelSpace) {
  TestCharacter actor(SpinnerFolder(R"({"layers": {"base": "Thirds",
                                           "layers": [{"pose": "Still", "weight": 0.25, "space": "model"}]}})"),
                      {"main"}, kRate);
  for (int tick = 1; tick <= 26; ++tick)
    ASSERT_THAT(actor.Step().Joint("tip").rotation * glm::vec3(kZ), IsOnTheArc(tick, 0.75)) << tick;
}

TEST(Arcs, NorDoesATransformAtPartOfItsWeight) {
  TestCharacter replaced(
      SpinnerFolder(R"j({"transform": {"pose": "Spin", "joint": "top", "weight": 0.25, "replace": true,
                                                  "rotation": "vec(0, 0, 0)"}})j"),
      {"main"}, kRate);
  TestCharacter turned(SpinnerFolder(R"j({"transform": {"pose": "Still", "joint": "top", "weight": 0.75,
                                                "rotation": "vec(0, yaw, 0)"}}, "parameters": {"yaw": {"type": "float"}})j"),
                       {"main"}, kRate);
  for (int tick = 1; tick <= 26; ++tick) {
    ASSERT_THAT(replaced.Step().Joint("tip").translation, IsOnTheArc(tick, 0.75)) << tick;
    ASSERT_THAT(turned.Set("yaw", 12.0 * tick).Step().Joint("tip").translation, IsOnTheArc(tick, 0.75)) << tick;
  }
}

TEST(Arcs, AReloadThatMovesTheMixKeepsTheArc) {
  const SpinnerFolder files(kFade);
  const std::shared_ptr<GraphFolder> folder = GraphFolder::Load(files.path()).value();
  TestCharacter actor(folder->catalog(), {"main"}, kRate);
  actor.Step(17);
  files.AddGraph("main", R"("pose": {"layers": {"layers": [], "base": )" + std::string(kFade) + "}}");
  Diagnostics diagnostics;
  ASSERT_TRUE(folder->Reload(diagnostics)) << diagnostics.status();
  ASSERT_THAT(actor.world().Reload(folder->catalog()), IsOk());
  EXPECT_THAT(actor.Step().Joint("tip").translation, IsOnTheArc(18, 6 / 15.0));
}

TEST(Arcs, AnInertialFadeCarriesOnAlongTheArc) {
  TestCharacter actor(SpinnerFolder(kFade), {"main"}, kRate);
  actor.Step(17).Send(ChangeGraph{.graph = "main", .duration = 100, .fade = FadeKind::kInertial});
  // The tip moves 27 cm in that tick, and slows down a little as it coasts.
  const glm::vec3 on_the_arc = TestCharacter(SpinnerFolder(kFade), {"main"}, kRate).Step(18).Joint("tip").translation;
  EXPECT_THAT(actor.Step().Joint("tip").translation, IsWithin(0.06, on_the_arc));
}

TEST(Arcs, NorDoesAFadeIntoAnotherGraph) {
  const SpinnerFolder folder(R"("Still")");
  folder.AddGraph("spin", R"("pose": "Spin")");
  TestCharacter actor(folder, {"main"}, kRate);
  glm::vec3 tip = actor.Send(ChangeGraph{"spin", "", 0.7}).Joint("tip").translation;
  for (int tick = 1; tick <= 30; ++tick) {
    const glm::vec3 before = std::exchange(tip, actor.Step().Joint("tip").translation);
    // A flip would move it by over 1.4 m.
    ASSERT_LT(glm::distance(before, tip), 0.6) << tick;
  }
}

TEST(Arcs, ASnapshotKeepsTheArc) {
  const auto catalog = SpinnerFolder(kFade).Load();
  TestCharacter first(catalog, {"main"}, kRate);
  TestCharacter second(catalog, {"main"}, kRate);
  ASSERT_THAT(second.world().LoadSnapshot(first.Step(17).world().SaveSnapshot().value()), IsOk());
  EXPECT_THAT(second.Joint("tip").translation, IsOnTheArc(17, 7 / 15.0));
  EXPECT_THAT(second.Step().Joint("tip").translation, IsOnTheArc(18, 6 / 15.0));
  EXPECT_EQ(second.world().Hash(), first.Step().world().Hash());
}

}  // namespace
}  // namespace posecast::test
