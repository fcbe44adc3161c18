#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "posecast/wire/frame.h"

namespace posecast {

// A character as it is to be drawn now. Joints are in the order of rig().skeleton.
class Character {
 public:
  CharacterId id() const { return id_; }
  const RigInfo& rig() const { return *rig_; }
  std::span<const ActiveState> states() const { return states_; }

  const Placement& placement() const { return placement_; }
  // From character space to the world.
  glm::dmat4 transform() const { return ToMatrix(placement_); }

  // For a rig without joints, such as a sprite's: the clip to show, and how far in.
  const std::optional<ClipTime>& clip() const { return clip_; }

  // Each joint relative to its parent.
  std::span<const Transform> local_pose() const { return local_pose_; }
  // Each joint in character space.
  std::span<const glm::mat4> joint_matrices() const { return joint_matrices_; }
  // One for each of rig().bindings: from the mesh to character space.
  std::span<const glm::mat4> skinning_matrices() const { return skinning_matrices_; }

  // In character space; nothing if the rig has none of that name.
  std::optional<glm::mat4> FindJoint(std::string_view name) const;
  std::optional<glm::mat4> FindSocket(std::string_view name) const;

 private:
  friend class Playback;

  void Show(const CharacterFrame& from, const CharacterFrame& to, double fraction);

  CharacterId id_ = 0;
  std::shared_ptr<const RigInfo> rig_;
  std::vector<ActiveState> states_;
  std::optional<ClipTime> clip_;
  Placement placement_;
  std::vector<Transform> local_pose_;
  std::vector<glm::mat4> joint_matrices_;
  std::vector<glm::mat4> skinning_matrices_;
};

// What a scene shows: the mix of two ticks. They are neighbours unless frames were dropped, and the same at 0.
struct Moment {
  uint64_t from_tick = 0;
  uint64_t to_tick = 0;
  double fraction = 0;
};

// A world as it is to be drawn now. It is empty until the first frame arrives.
class Scene {
 public:
  const Moment& moment() const { return moment_; }
  // By id.
  std::span<const Character> characters() const { return characters_; }
  const Character* Find(CharacterId id) const;
  // Those whose ticks the scene has reached since it was last advanced, oldest first.
  std::span<const Event> events() const { return events_; }

 private:
  friend class Playback;

  Moment moment_;
  std::vector<Character> characters_;
  std::vector<Event> events_;
};

}  // namespace posecast
