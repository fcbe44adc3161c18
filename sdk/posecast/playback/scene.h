#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "posecast/playback/once.h"
#include "posecast/wire/frame.h"
#include "posecast/wire/hit.h"

namespace posecast {

// A character as it is to be drawn now. Joints are in the order of rig().skeleton. Its pose is worked out when it is
// first asked for, from any thread, so one that is culled costs next to nothing.
class Character {
 public:
  CharacterId id() const { return id_; }
  const RigInfo& rig() const { return *from_->rig; }
  const Moment& moment() const { return moment_; }
  uint32_t tier() const { return tier_; }
  // As of the last of its ticks that has been reached.
  const Facts& facts() const { return *facts_; }

  const Placement& placement() const { return placement_; }
  // From character space to the world.
  glm::dmat4 transform() const { return ToMatrix(placement_); }

  // For a rig without joints, such as a sprite's: the clip to show, and how far in.
  const std::optional<ClipTime>& clip() const { return clip_; }

  // Each joint relative to its parent.
  std::span<const Transform> local_pose() const { return Posed().local_pose_; }
  // Each joint in character space.
  std::span<const glm::mat4> joint_matrices() const { return Posed().joint_matrices_; }
  // One for each of rig().bindings: from the mesh to character space.
  std::span<const glm::mat4> skinning_matrices() const { return Posed().skinning_matrices_; }

  // In character space; nothing if the rig has none of that name.
  std::optional<glm::mat4> FindJoint(std::string_view name) const;
  std::optional<glm::mat4> FindSocket(std::string_view name) const;
  // In the world. It is one of rig().hitboxes.
  glm::dmat4 TransformOf(const Hitbox& hitbox) const {
    return transform() * glm::dmat4(joint_matrices()[hitbox.joint] * ToMatrix(hitbox.offset));
  }

 private:
  friend class Playback;

  using SharedFrame = std::shared_ptr<const CharacterFrame>;

  void Show(const SharedFrame& from, const SharedFrame& to, double fraction);
  const Character& Posed() const;

  CharacterId id_ = 0;
  SharedFrame from_;
  SharedFrame to_;
  Moment moment_;
  uint32_t tier_ = 0;
  const Facts* facts_ = nullptr;  // One of theirs.
  std::optional<ClipTime> clip_;
  Placement placement_;
  mutable internal::Once posing_;
  mutable std::vector<Transform> local_pose_;
  mutable std::vector<glm::mat4> joint_matrices_;
  mutable std::vector<glm::mat4> skinning_matrices_;
};

// One that has begun and not ended.
struct Window {
  Event begin;
  double seconds = 0;  // Since then.
};

// A world as it is to be drawn now. It is empty until the first frame arrives.
class Scene {
 public:
  // A character that is not updated in every frame has a moment of its own, at the same time.
  const Moment& moment() const { return moment_; }

  // By id.
  std::span<const Character> characters() const { return characters_; }
  const Character* Find(CharacterId id) const;
  std::span<const Window> windows() const { return windows_; }

  // The rest is what has happened since it was last advanced.

  // In the order of their times. Every window's begin has exactly one end, whatever becomes of the stream's connection.
  std::span<const Event> events() const { return events_; }
  // By being spawned and removed, or by coming into view and going out of it.
  std::span<const CharacterId> entered() const { return entered_; }
  std::span<const CharacterId> left() const { return left_; }
  // The client was so far behind that the server no longer had these ticks' events.
  std::span<const MissedTicks> missed() const { return missed_; }
  // The world is another of the same name: everyone has left, and ticks and ids start again.
  bool is_new_world() const { return is_new_world_; }

 private:
  friend class Playback;

  Moment moment_;
  std::vector<Character> characters_;
  std::vector<Window> windows_;
  std::vector<Event> events_;
  std::vector<CharacterId> entered_;
  std::vector<CharacterId> left_;
  std::vector<MissedTicks> missed_;
  bool is_new_world_ = false;
};

}  // namespace posecast
