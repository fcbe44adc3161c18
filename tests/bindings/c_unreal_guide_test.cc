// Runs the sample of docs/unity-unreal.md for Unreal, with a stand-in for the engine, and a world behind a relay.

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include <glm/gtc/quaternion.hpp>
#include <glm/gtc/type_ptr.hpp>
#include <gmock/gmock.h>

#include "../../client_samples/unreal/posecast_actors.h"
#include "bindings/c_lists.h"
#include "harness/folders.h"
#include "posecast/c/world.h"

namespace posecast::test {
namespace {

// The world keeps Posecast's axes, so that the test converts to Unreal's by itself.
class UnrealGuide : public testing::Test, public PosecastEngine {
 protected:
  void SetUp() override {
    const std::string assets = BuildFolder() / "share/posecast/demo";
    ASSERT_EQ(posecast_world_open(assets.c_str(), nullptr, POSECAST_AXES_POSECAST, &world_), POSECAST_OK);
    const posecast_new_character character{
        .size = sizeof character, .graph = "mannequin", .placement = {{3, 0, 5}, {0, 0.6, 0, 0.8}}};
    ASSERT_EQ(posecast_world_spawn(world_, &character, &hero_), POSECAST_OK);
    Play(30);
  }
  void TearDown() override { posecast_world_close(world_); }

  void Connect() override { ASSERT_EQ(posecast_world_open_relay(world_, "ann", &relay_), POSECAST_OK); }
  void Close() override { ADD_FAILURE() << "the connection was dropped"; }
  bool IsOpen() const override { return relay_ != 0; }
  void Send(const void* data, size_t size) override { posecast_world_relay_receive(world_, relay_, data, size); }
  void DestroyActor(uint64_t character) override { rigs_.erase(character); }
  void OnEvent(const posecast_event& event) override { events_.emplace_back(event.name); }
  void Log(const char* message) override { ADD_FAILURE() << message; }

  // Converts the skeleton as Unreal's glTF importer does: it swaps Y and Z, and goes to centimetres.
  std::vector<posecast_joint> SpawnActor(uint64_t character, const char* rig_name) override {
    rigs_[character] = rig_name;
    const posecast_rig* rig = nullptr;
    EXPECT_EQ(posecast_world_rig(world_, character, &rig), POSECAST_OK);
    bones_ = CopyItems<posecast_joint>(rig->joints);
    names_.assign(bones_.size(), "");
    for (size_t i = 0; i < bones_.size(); ++i) {
      bones_[i].name = (names_[i] = bones_[i].name).c_str();
      const auto [t, r, s] = bones_[i].rest;
      bones_[i].rest = {{100 * t[0], 100 * t[2], 100 * t[1]}, {-r[0], -r[2], -r[1], r[3]}, {s[0], s[2], s[1]}};
    }
    return bones_;
  }

  void PoseActor(uint64_t /*character*/, const posecast_placement& placement,
                 std::span<const posecast_transform> bones) override {
    const auto matrix_of = [](const auto* t, const auto* r) {
      return glm::translate(glm::dmat4(1), glm::dvec3(t[0], t[1], t[2])) *
             glm::mat4_cast(glm::dquat(r[3], r[0], r[1], r[2]));
    };
    in_world_.clear();
    for (size_t i = 0; i < bones.size(); ++i) {
      const int parent = bones_[i].parent;
      const glm::dmat4 above = parent >= 0 ? in_world_[parent] : matrix_of(placement.position, placement.rotation);
      in_world_.push_back(glm::scale(above * matrix_of(bones[i].translation, bones[i].rotation),
                                     glm::dvec3(glm::make_vec3(bones[i].scale))));
    }
  }

  // Runs some ticks of the world, and one of the engine's frames for each.
  void Play(int ticks) {
    for (int tick = 0; tick < ticks; ++tick) {
      const posecast_report* report = nullptr;
      ASSERT_EQ(posecast_world_step(world_, &report), POSECAST_OK);
      posecast_bytes message{};
      while (IsOpen() && posecast_world_relay_take_message(world_, relay_, &message) == POSECAST_OK && message.size > 0)
        actors_.Receive(message.data, message.size);
      ASSERT_TRUE(actors_.Tick(1.0 / 30));
    }
  }

  // Returns the most centimetres by which a bone is off the world's joint at the moment that is shown.
  double WorstError() {
    std::vector<const char*> joints(bones_.size());
    std::ranges::transform(bones_, joints.begin(), &posecast_joint::name);
    const posecast_locate_query query{.size = sizeof query,
                                      .character = hero_,
                                      .moment = actors_.moment(),
                                      .joints = joints.data(),
                                      .joint_count = joints.size()};
    posecast_list answers{};
    EXPECT_EQ(posecast_world_locate(world_, &query, 1, &answers), POSECAST_OK);
    const auto wanted = CopyItems<posecast_placement>(CopyItems<posecast_location>(answers).at(0).joints);
    double worst = 0;
    for (size_t i = 0; i < joints.size(); ++i) {
      const auto [x, y, z] = wanted.at(i).position;
      worst = std::max(worst, glm::distance(glm::dvec3(in_world_.at(i)[3]), 100.0 * glm::dvec3(z, -x, y)));
    }
    return worst;
  }

  posecast_world* world_ = nullptr;
  uint64_t relay_ = 0;
  uint64_t hero_ = 0;
  std::map<uint64_t, std::string> rigs_;  // The name of each actor's rig.
  std::vector<std::string> names_;
  std::vector<posecast_joint> bones_;
  std::vector<glm::dmat4> in_world_;
  std::vector<std::string> events_;
  PosecastActors actors_{*this, "arena", "ann"};
};

TEST_F(UnrealGuide, SpawnsPosesAndDestroysAnActor) {
  ASSERT_THAT(rigs_, testing::ElementsAre(testing::Pair(hero_, "mannequin")));
  const posecast_command roll{sizeof roll, POSECAST_SET_TRIGGER, hero_, "roll"};
  ASSERT_EQ(posecast_world_send(world_, &roll, 1, nullptr), POSECAST_OK);
  for (int tick = 0; tick < 60; ++tick) {
    Play(1);
    EXPECT_LT(WorstError(), 0.2);
  }
  EXPECT_EQ(std::ranges::count(events_, "invulnerable"), 2);  // The window begins and ends.

  ASSERT_EQ(posecast_world_despawn(world_, hero_), POSECAST_OK);
  Play(30);
  EXPECT_THAT(rigs_, testing::IsEmpty());
}

TEST_F(UnrealGuide, PredictsAnInputThatTheWorldHasNotHad) {
  const posecast_view_rule rule{.size = sizeof rule, .owned = &hero_, .owned_count = 1};
  ASSERT_EQ(posecast_world_set_view(world_, "ann", &rule), POSECAST_OK);
  actors_.Predict();
  Play(120);
  const glm::dvec3 before(in_world_.at(0)[3]);
  const posecast_command roll{sizeof roll, POSECAST_SET_TRIGGER, hero_, "roll"};
  EXPECT_GT(actors_.PredictInput({&roll, 1}), actors_.moment().to_tick);
  ASSERT_TRUE(actors_.Tick(0.2));
  EXPECT_GT(glm::distance(glm::dvec3(in_world_.at(0)[3]), before), 1);
}

}  // namespace
}  // namespace posecast::test
