// PosecastNativePlayer: the player of player.h, and the code that moves Godot's nodes and poses its skeletons.

#include "posecast/c/player.h"

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <ranges>
#include <vector>

#include "calls/arguments.h"
#include "calls/geometry.h"
#include "calls/results.h"
#include "classes.h"
#include "engine/native_class.h"
#include "followed_mesh.h"

namespace posecast::godot {
namespace {

class NativePlayer : public NativeObject {
 public:
  static constexpr const char* kName = "PosecastNativePlayer";

  Variant Open(const Variant& world, const Variant& options) {
    if (player_ != nullptr) throw Refusal(POSECAST_FAILED_PRECONDITION, "the player is open already");
    Arguments arguments;
    const posecast_player_options read = arguments.PlayerOptions(options);
    posecast_player* opened = nullptr;
    Check(posecast_player_open(world.ToText().c_str(), &read, &opened));
    player_.reset(opened);
    return true;
  }

  Variant SetTime(const Variant& seconds) { return Do(posecast_player_set_time, seconds.ToFloat()); }
  Variant Poll() { return Get<int32_t>(posecast_player_poll); }
  Variant TakeMessage() { return ResultOf(Get<posecast_bytes>(posecast_player_take_message)); }
  Variant Disconnected(const Variant& reason) { return Do(posecast_player_disconnected, reason.ToText().c_str()); }
  Variant Reconnect() { return Do(posecast_player_reconnect); }
  Variant SetToken(const Variant& token) { return Do(posecast_player_set_token, token.ToText().c_str()); }
  Variant Status() { return Do(posecast_player_status); }
  Variant IsConnected() { return Statistics().is_connected != 0; }
  Variant GetStatistics() { return ResultOf(Statistics()); }

  // Returns the address of the server's UDP port if it is time to try that, and otherwise an empty string.
  Variant TakeUdpOffer() {
    const char* address = Get<const char*>(posecast_player_take_udp_offer);
    return address != nullptr ? address : "";
  }

  Variant ChangeConnection(const Variant& delivery) {
    return Do(posecast_player_change_connection, static_cast<int32_t>(delivery.ToInt()));
  }

  Variant Receive(const Variant& message) {
    const std::string bytes = message.ToBytes();
    return Do(posecast_player_receive, bytes.data(), bytes.size());
  }

  Variant SetInterest(const Variant& interest) {
    Arguments arguments;
    const posecast_interest read = arguments.Interest(interest);
    return Do(posecast_player_set_interest, &read);
  }

  // Advances the scene, and moves the nodes that follow its characters. Returns what has happened meanwhile, or an
  // empty dictionary if nothing has.
  Variant Advance(const Variant& seconds) {
    scene_ = Get<const posecast_scene*>(posecast_player_advance, seconds.ToFloat());
    const std::vector<uint64_t> changed_rigs = MoveFollowers();
    const posecast_scene& scene = *scene_;
    const size_t happenings = scene.events.count + scene.retracted.count + scene.entered.count + scene.left.count;
    if (happenings == 0 && changed_rigs.empty() && scene.has_missed_events == 0 && scene.is_new_world == 0)
      return Variant::Dictionary();
    return Variant::Dictionary(
        {{"events", ArrayOf<posecast_event>(scene.events)},
         {"retracted", ArrayOf<posecast_event>(scene.retracted)},
         {"entered", ArrayOf<uint64_t>(scene.entered)},
         {"left", ArrayOf<uint64_t>(scene.left)},
         {"changed_rigs", ArrayOf<uint64_t>({changed_rigs.data(), changed_rigs.size(), sizeof(uint64_t)})},
         {"is_new_world", scene.is_new_world != 0},
         {"has_missed_events", scene.has_missed_events != 0}});
  }

  Variant GetMoment() const { return ResultOf(scene_->moment); }
  Variant GetWindows() const { return ArrayOf<posecast_window>(scene_->windows); }
  Variant GetCharacter(const Variant& id) const { return ResultOf(Find(IdOf(id))); }
  Variant GetRigName(const Variant& id) { return Get<const posecast_rig*>(posecast_player_rig, IdOf(id))->name; }
  Variant GetFacts(const Variant& id) { return ResultOf(Facts(IdOf(id))); }
  Variant GetMorphs(const Variant& id) { return NumbersOf(Facts(IdOf(id)).morphs); }
  Variant GetHiddenParts(const Variant& id) { return ArrayOf<const char*>(Facts(IdOf(id)).hidden_parts); }

  Variant GetParts(const Variant& id) {
    return ArrayOf<const char*>(Get<const posecast_rig*>(posecast_player_rig, IdOf(id))->parts);
  }

  Variant GetSocket(const Variant& id, const Variant& name) {
    return ResultOf(Get<posecast_placement>(posecast_player_socket, IdOf(id), name.ToText().c_str()));
  }

  // Gives a Node3D the character's placement, now and on every advance, until Unfollow.
  Variant Follow(const Variant& id, const Variant& node) {
    const posecast_character& character = Find(IdOf(id));
    ObjectOf(node, engine.node_3d_tag);
    Move(followers_[character.id] = {node.ToObjectId(), character.rig}, character);
    return true;
  }

  // Sets which meshes show a character that is being followed. FollowedMesh says how each is described.
  Variant FollowMeshes(const Variant& id, const Variant& meshes) {
    Follower& follower = followers_.at(IdOf(id));
    follower.ReleaseMeshes();
    for (const Variant& mesh : meshes.ToItems()) follower.meshes.emplace_back(mesh);
    UpdateMeshes(follower, IdOf(id));
    return true;
  }

  Variant Unfollow(const Variant& id) {
    auto removed = followers_.extract(IdOf(id));
    if (removed) removed.mapped().ReleaseMeshes();
    return !removed.empty();
  }

  Variant BindSkeleton(const Variant& id, const Variant& skeleton) {
    Arguments arguments;
    const posecast_engine_skeleton read = arguments.EngineSkeleton(skeleton);
    const auto* binding = Get<const posecast_skeleton_binding*>(posecast_player_bind_skeleton, IdOf(id), &read);
    bone_counts_[binding->id] = read.joints.count;
    const uint64_t misplaced = binding->misplaced.count;
    return Variant::Dictionary({{"id", binding->id}, {"mismatches", binding->mismatches}, {"misplaced", misplaced}});
  }

  // Sets the pose of every bone of a Skeleton3D, which must have the bones that were bound.
  Variant PoseSkeleton(const Variant& binding, const Variant& id, const Variant& skeleton) {
    void* object = ObjectOf(skeleton, engine.skeleton_3d_tag);
    bones_.resize(bone_counts_.at(IdOf(binding)));
    Do(posecast_player_skeleton_pose, IdOf(binding), IdOf(id), bones_.data(), bones_.size());
    for (int64_t bone = 0; bone < std::ssize(bones_); ++bone) {
      engine.Call(engine.set_bone_pose_position, object, bone, bones_[bone].translation);
      engine.Call(engine.set_bone_pose_rotation, object, bone, bones_[bone].rotation);
      engine.Call(engine.set_bone_pose_scale, object, bone, bones_[bone].scale);
    }
    return true;
  }

  Variant Predict(const Variant& options) {
    const posecast_prediction_options read = Arguments().PredictionOptions(options);
    return Do(posecast_player_predict, &read);
  }

  Variant PredictInput(const Variant& id, const Variant& commands) {
    Arguments arguments;
    const std::span read = arguments.Commands(commands, IdOf(id));
    return Get<uint64_t>(posecast_player_predict_input, read.data(), read.size());
  }

  Variant GetPredictionStatus(const Variant& id) {
    return ResultOf(*Get<const posecast_prediction_status*>(posecast_player_predict_status, IdOf(id)));
  }

 private:
  // A node that is given a character's placement.
  struct Follower {
    void ReleaseMeshes() {
      for (FollowedMesh& mesh : std::exchange(meshes, {})) mesh.Release();
    }

    uint64_t node = 0;                     // The node's instance id, which stays safe to use after the node is freed.
    uint64_t rig = 0;                      // The id of the rig that the character last had.
    std::optional<Transform3d> transform;  // What the node was last given.
    std::vector<FollowedMesh> meshes;
  };

  static constexpr posecast_scene kEmptyScene{};

  static void Check(posecast_code code) {
    if (code != POSECAST_OK) throw Refusal(code, posecast_player_error());
  }

  // Calls a function of player.h on this player, and returns true.
  template <typename... Parameters>
  bool Do(auto function, Parameters... parameters) {
    Check(function(player_.get(), parameters...));
    return true;
  }

  // Calls a function of player.h that gives a result through its last parameter, and returns that result.
  template <typename Result, typename... Parameters>
  Result Get(auto function, Parameters... parameters) {
    Result result{};
    Do(function, parameters..., &result);
    return result;
  }

  static void* ObjectOf(const Variant& value, void* class_tag) {
    void* object = engine.object_cast_to(engine.object_get_instance_from_id(value.ToObjectId()), class_tag);
    if (object == nullptr) throw std::invalid_argument("the node has been freed, or is of the wrong class");
    return object;
  }

  const posecast_statistics& Statistics() { return *Get<const posecast_statistics*>(posecast_player_statistics); }

  const posecast_facts& Facts(uint64_t id) { return *Get<const posecast_facts*>(posecast_player_facts, id); }

  const posecast_character& Find(uint64_t id) const {
    const posecast_list& all = scene_->characters;
    const auto indices = std::views::iota(size_t{0}, all.count);
    const auto id_at = [&](size_t index) { return ItemOf<posecast_character>(all, index).id; };
    const auto found = std::ranges::lower_bound(indices, id, {}, id_at);
    if (found == indices.end() || id_at(*found) != id)
      throw Refusal(POSECAST_NOT_FOUND, "the scene has no character " + std::to_string(id));
    return ItemOf<posecast_character>(all, *found);
  }

  // Godot tells every node below one that has moved, so a character that stands still is left alone.
  static void Move(Follower& follower, const posecast_character& character) {
    const Transform3d transform = TransformOf(character.placement);
    if (std::exchange(follower.transform, transform) == transform) return;
    if (void* node = engine.object_get_instance_from_id(follower.node))
      engine.Call(engine.set_transform, node, transform);
  }

  void UpdateMeshes(Follower& follower, uint64_t id) {
    if (follower.meshes.empty()) return;
    const posecast_facts& facts = Facts(id);
    for (FollowedMesh& mesh : follower.meshes) mesh.Update(facts);
  }

  // Moves every follower, and returns the ids of those whose character has a new rig.
  std::vector<uint64_t> MoveFollowers() {
    std::vector<uint64_t> changed_rigs;
    for (size_t i = 0; i < scene_->characters.count; ++i) {
      const auto& character = ItemOf<posecast_character>(scene_->characters, i);
      const auto follower = followers_.find(character.id);
      if (follower == followers_.end()) continue;
      if (std::exchange(follower->second.rig, character.rig) != character.rig) {
        changed_rigs.push_back(character.id);
      } else {
        UpdateMeshes(follower->second, character.id);
      }
      Move(follower->second, character);
    }
    return changed_rigs;
  }

  std::unique_ptr<posecast_player, void (*)(posecast_player*)> player_{nullptr, posecast_player_close};
  const posecast_scene* scene_ = &kEmptyScene;
  std::map<uint64_t, Follower> followers_;  // By the character's id.
  std::map<uint64_t, size_t> bone_counts_;  // By the binding's id.
  std::vector<posecast_transform> bones_;   // The pose that is being applied.
};

}  // namespace

void RegisterPlayer() {
  NativeClass<NativePlayer>()
      .Add<&NativePlayer::Open>("open")
      .Add<&NativePlayer::SetTime>("set_time")
      .Add<&NativePlayer::Poll>("poll")
      .Add<&NativePlayer::Receive>("receive")
      .Add<&NativePlayer::TakeMessage>("take_message")
      .Add<&NativePlayer::Disconnected>("disconnected")
      .Add<&NativePlayer::TakeUdpOffer>("take_udp_offer")
      .Add<&NativePlayer::ChangeConnection>("change_connection")
      .Add<&NativePlayer::Reconnect>("reconnect")
      .Add<&NativePlayer::SetToken>("set_token")
      .Add<&NativePlayer::SetInterest>("set_interest")
      .Add<&NativePlayer::Status>("status")
      .Add<&NativePlayer::IsConnected>("is_receiving")
      .Add<&NativePlayer::GetStatistics>("get_statistics")
      .Add<&NativePlayer::Advance>("advance")
      .Add<&NativePlayer::GetMoment>("get_moment")
      .Add<&NativePlayer::GetWindows>("get_windows")
      .Add<&NativePlayer::GetCharacter>("get_character")
      .Add<&NativePlayer::GetRigName>("get_rig_name")
      .Add<&NativePlayer::GetFacts>("get_facts")
      .Add<&NativePlayer::GetMorphs>("get_morphs")
      .Add<&NativePlayer::GetParts>("get_parts")
      .Add<&NativePlayer::GetHiddenParts>("get_hidden_parts")
      .Add<&NativePlayer::GetSocket>("get_socket")
      .Add<&NativePlayer::Follow>("follow")
      .Add<&NativePlayer::FollowMeshes>("follow_meshes")
      .Add<&NativePlayer::Unfollow>("unfollow")
      .Add<&NativePlayer::BindSkeleton>("bind_skeleton")
      .Add<&NativePlayer::PoseSkeleton>("pose_skeleton")
      .Add<&NativePlayer::Predict>("predict")
      .Add<&NativePlayer::PredictInput>("predict_input")
      .Add<&NativePlayer::GetPredictionStatus>("get_prediction_status");
}

void UnregisterPlayer() { NativeClass<NativePlayer>::Unregister(); }

}  // namespace posecast::godot
