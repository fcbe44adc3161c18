// Tests the calls of player.h that give what an engine draws: meshes, and poses for its own skeleton.

#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

#include <glm/gtc/quaternion.hpp>
#include <glm/gtc/type_ptr.hpp>

#include "bindings/c_game_server.h"
#include "harness/folders.h"
#include "harness/temp_folder.h"
#include "posecast/c/player.h"

namespace posecast::test {
namespace {

// A player in Unreal's axes, which is relayed a mannequin that is halfway through a swing.
class CPlayer : public testing::Test {
 protected:
  void SetUp() override {
    std::filesystem::copy(BuildFolder() / "share/posecast/demo", assets_.path());
    assets_.Write("bare.rig.json", R"({"model": "mannequin.glb"})");
    ASSERT_EQ(posecast_world_open(assets_.path().c_str(), nullptr, POSECAST_AXES_UNREAL, &world_), POSECAST_OK);
    const posecast_new_character character{.size = sizeof character, .graph = "mannequin"};
    ASSERT_EQ(posecast_world_spawn(world_, &character, &hero_), POSECAST_OK);
    const posecast_command swing{sizeof swing, POSECAST_SET_TRIGGER, hero_, "swing"};
    ASSERT_EQ(posecast_world_send(world_, &swing, 1, nullptr), POSECAST_OK);
    const posecast_report* report = nullptr;
    for (int tick = 0; tick < 17; ++tick) ASSERT_EQ(posecast_world_step(world_, &report), POSECAST_OK);

    const posecast_player_options options{.size = sizeof options, .axes = POSECAST_AXES_UNREAL};
    ASSERT_EQ(posecast_player_open("arena", &options, &player_), POSECAST_OK);
    ASSERT_EQ(posecast_world_open_relay(world_, "ann", &relay_), POSECAST_OK);
    Carry();
    ASSERT_EQ(posecast_player_skip_to_tick(player_, report->tick, &scene_), POSECAST_OK);
    ASSERT_NE(scene_, nullptr);
  }

  void TearDown() override {
    posecast_player_close(player_);
    posecast_world_close(world_);
  }

  void Carry() const {
    posecast_bytes message{};
    while (posecast_player_take_message(player_, &message) == POSECAST_OK && message.size > 0)
      posecast_world_relay_receive(world_, relay_, message.data, message.size);
    while (posecast_world_relay_take_message(world_, relay_, &message) == POSECAST_OK && message.size > 0)
      posecast_player_receive(player_, message.data, message.size);
  }

  const TempFolder assets_;
  posecast_world* world_ = nullptr;
  posecast_player* player_ = nullptr;
  const posecast_scene* scene_ = nullptr;
  uint64_t hero_ = 0;
  uint64_t relay_ = 0;
};

TEST_F(CPlayer, ListsTheOpenWindows) {
  std::vector<std::string> names;
  for (const posecast_window& window : CopyItems<posecast_window>(scene_->windows))
    names.emplace_back(window.begin->name);
  EXPECT_THAT(names, testing::UnorderedElementsAre("blade", "hands_busy"));
}

TEST_F(CPlayer, GivesAMeshOnceItHasArrivedInTheEnginesAxes) {
  const posecast_mesh* mesh = nullptr;
  ASSERT_EQ(posecast_player_mesh(player_, hero_, &mesh), POSECAST_OK);
  EXPECT_EQ(mesh, nullptr);
  HoldsSoon([&] {
    Carry();
    return posecast_player_mesh(player_, hero_, &mesh) != POSECAST_OK || mesh != nullptr;
  });
  ASSERT_NE(mesh, nullptr);
  float top = 0;
  for (const posecast_mesh_part& part : CopyItems<posecast_mesh_part>(mesh->parts)) {
    for (size_t i = 0; i < part.vertex_count; ++i) top = std::max(top, part.vertices[i].position[2]);
  }
  // A person is about 180 cm tall, along Unreal's Z.
  EXPECT_NEAR(top, 180, 15);
  EXPECT_EQ(posecast_player_mesh(player_, hero_ + 1, &mesh), POSECAST_NOT_FOUND);
}

TEST_F(CPlayer, GivesMorphShapesInTheEnginesAxes) {
  const posecast_new_character character{.size = sizeof character, .graph = "mannequin", .rig = "dwarf", .scale = 2};
  uint64_t dwarf = 0;
  const posecast_report* report = nullptr;
  ASSERT_EQ(posecast_world_spawn(world_, &character, &dwarf), POSECAST_OK);
  ASSERT_EQ(posecast_world_step(world_, &report), POSECAST_OK);
  const posecast_mesh* mesh = nullptr;
  ASSERT_TRUE(HoldsSoon([&] {
    Carry();
    posecast_player_skip_to_tick(player_, report->tick, &scene_);
    return posecast_player_mesh(player_, dwarf, &mesh) == POSECAST_OK && mesh != nullptr;
  }));
  // An eye is 5 cm tall, and a blink moves its top and its bottom most of the way to its middle.
  float furthest = 0;
  for (const posecast_mesh_part& part : CopyItems<posecast_mesh_part>(mesh->parts)) {
    for (const posecast_morph_shape& shape : CopyItems<posecast_morph_shape>(part.shapes)) {
      for (size_t i = 0; i < shape.offset_count; ++i) furthest = std::max(furthest, shape.offsets[i].position[2]);
    }
  }
  EXPECT_NEAR(furthest, 2.1, 0.2);
}

TEST_F(CPlayer, KeepsTheMeshOfEachRigInTheScene) {
  const posecast_new_character character{.size = sizeof character, .rig = "bare"};
  uint64_t other = 0;
  const posecast_report* report = nullptr;
  ASSERT_EQ(posecast_world_spawn(world_, &character, &other), POSECAST_OK);
  ASSERT_EQ(posecast_world_step(world_, &report), POSECAST_OK);
  const auto mesh_of = [&](uint64_t id) {
    const posecast_mesh* mesh = nullptr;
    posecast_player_mesh(player_, id, &mesh);
    return mesh;
  };
  for (const uint64_t id : {hero_, other}) {
    ASSERT_TRUE(HoldsSoon([&] {
      Carry();
      posecast_player_skip_to_tick(player_, report->tick, &scene_);
      return mesh_of(id) != nullptr;
    }));
  }
  // No more messages are carried, so neither mesh can have been downloaded again.
  EXPECT_NE(mesh_of(hero_), nullptr);
  EXPECT_NE(mesh_of(other), nullptr);
  EXPECT_NE(mesh_of(hero_), mesh_of(other));
}

TEST_F(CPlayer, PosesASkeletonWhoseJointsAreRenamedAndInReverseOrder) {
  const posecast_rig* rig = nullptr;
  ASSERT_EQ(posecast_player_rig(player_, hero_, &rig), POSECAST_OK);
  std::vector<posecast_joint> joints = CopyItems<posecast_joint>(rig->joints);
  const int last = static_cast<int>(joints.size()) - 1;
  std::ranges::reverse(joints);
  std::vector<std::string> names(joints.size());
  for (size_t i = 0; i < joints.size(); ++i) {
    joints[i].name = (names[i] = std::string("rig:") + joints[i].name).c_str();
    if (joints[i].parent >= 0) joints[i].parent = last - joints[i].parent;
  }
  joints.push_back({"ik_helper", last, {{0, 0, 5}, {0, 0, 0, 1}, {1, 1, 1}}});

  const posecast_engine_skeleton skeleton{sizeof skeleton, {joints.data(), joints.size(), sizeof joints[0]}};
  const posecast_skeleton_binding* binding = nullptr;
  ASSERT_EQ(posecast_player_bind_skeleton(player_, hero_, &skeleton, &binding), POSECAST_OK) << posecast_player_error();
  EXPECT_THAT(binding->mismatches, testing::HasSubstr("ik_helper"));
  EXPECT_THAT(CopyItems<int32_t>(binding->unmatched), testing::ElementsAre(last + 1));

  const uint64_t id = binding->id;
  std::vector<posecast_transform> local(joints.size());
  ASSERT_EQ(posecast_player_skeleton_pose(player_, id, hero_, local.data(), local.size()), POSECAST_OK);
  const posecast_pose* truth = nullptr;
  ASSERT_EQ(posecast_world_pose(world_, hero_, &truth), POSECAST_OK);
  for (int joint = 0; joint <= last; ++joint) {
    glm::vec3 position(0.0f);
    for (int link = joint; link >= 0; link = joints[link].parent) {
      const auto& [translation, rotation, scale] = local[link];
      position = glm::make_vec3(translation) +
                 glm::quat(rotation[3], glm::make_vec3(rotation)) * (glm::make_vec3(scale) * position);
    }
    // The stream is exact to 1 mm, which is 0.1 of Unreal's units.
    const glm::vec3 expected = glm::make_mat4(truth->joint_matrices + ptrdiff_t{16} * (last - joint))[3];
    EXPECT_LT(glm::distance(position, expected), 0.1) << joints[joint].name;
  }

  EXPECT_EQ(posecast_player_skeleton_pose(player_, id, hero_, local.data(), 3), POSECAST_INVALID_ARGUMENT);
  EXPECT_EQ(posecast_player_unbind_skeleton(player_, id), POSECAST_OK);
  EXPECT_EQ(posecast_player_skeleton_pose(player_, id, hero_, local.data(), local.size()), POSECAST_NOT_FOUND);
}

TEST_F(CPlayer, RefusesBadArgumentsWithAMessage) {
  posecast_player* other = nullptr;
  const posecast_player_options options{.size = sizeof options, .token = "two words"};
  EXPECT_EQ(posecast_player_open("arena", &options, &other), POSECAST_INVALID_ARGUMENT);
  EXPECT_THAT(posecast_player_error(), testing::HasSubstr("token"));
  EXPECT_EQ(posecast_player_receive(player_, nullptr, 4), POSECAST_INVALID_ARGUMENT);
  EXPECT_EQ(posecast_player_status(nullptr), POSECAST_INVALID_ARGUMENT);
  uint64_t tick = 0;
  EXPECT_EQ(posecast_player_predict_input(player_, nullptr, 0, &tick), POSECAST_FAILED_PRECONDITION);
  const posecast_interest interest{.size = sizeof interest, .character_count = 2};
  EXPECT_EQ(posecast_player_set_interest(player_, &interest), POSECAST_INVALID_ARGUMENT);
  EXPECT_EQ(posecast_player_status(player_), POSECAST_OK);
}

}  // namespace
}  // namespace posecast::test
