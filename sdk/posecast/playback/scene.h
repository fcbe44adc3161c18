// What a client draws: the characters at one moment, and what has happened since the moment before.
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

// A character as it is to be drawn now. Joints are in the order of rig().skeleton. Its pose is computed lazily, on
// first use, from any thread, so a character that is culled costs next to nothing.
class Character {
 public:
  CharacterId id() const { return id_; }
  const RigInfo& rig() const { return *from_->rig; }
  // Returns the same rig, for keeping beyond this scene.
  const std::shared_ptr<const RigInfo>& shared_rig() const { return from_->rig; }
  // Returns the two ticks whose poses are interpolated, and the fraction between them.
  const Moment& moment() const { return moment_; }
  // Returns the level of detail that the character is sent in. 0 is the finest.
  uint32_t tier() const { return tier_; }
  // Returns whether the character is shown ahead of the rest of the scene, by a Prediction.
  bool is_predicted() const { return is_predicted_; }
  // Returns the character's facts, as of the last of its ticks that the scene has reached.
  const Facts& facts() const { return *facts_; }

  const Placement& placement() const { return placement_; }
  // Returns the matrix from character space to the world.
  glm::dmat4 transform() const { return ToMatrix(placement_); }
  // Returns the character's size, where 1 is that of its rig. The pose and all the matrices below already include it.
  float scale() const { return glm::mix(from_->scale, to_->scale, static_cast<float>(moment_.fraction)); }
  // Returns whether to draw the part of the mesh that has this MeshPart::name.
  bool ShowsPart(std::string_view name) const;

  // Returns the clip to show and the time in it. Only a rig without joints, such as a sprite's, has one.
  const std::optional<ClipTime>& clip() const { return clip_; }

  // Returns each joint's transform relative to its parent.
  std::span<const Transform> local_pose() const { return Mixed().local_pose_; }
  // Returns the weight of each of the skeleton's morph targets.
  std::span<const float> morph_weights() const { return Mixed().morph_weights_; }
  // Returns each joint's matrix in character space.
  std::span<const glm::mat4> joint_matrices() const { return Posed().joint_matrices_; }
  // Returns a matrix from the mesh to character space for each of rig().bindings.
  std::span<const glm::mat4> skinning_matrices() const { return Posed().skinning_matrices_; }

  // These return a joint's or a socket's matrix in character space, or nothing if the rig has none called `name`.
  std::optional<glm::mat4> FindJoint(std::string_view name) const;
  std::optional<glm::mat4> FindSocket(std::string_view name) const;
  // Returns a morph target's weight, or nothing if the rig has none called `name`.
  std::optional<float> FindMorph(std::string_view name) const;
  // Returns the world matrix of a hitbox, which must be one of rig().hitboxes.
  glm::dmat4 TransformOf(const Hitbox& hitbox) const {
    return transform() * glm::dmat4(joint_matrices()[hitbox.joint] * ToMatrix(hitbox.offset));
  }

 private:
  friend class Playback;

  using SharedFrame = std::shared_ptr<const CharacterFrame>;

  // Sets the two updates to interpolate between, and the fraction. A fraction above 1 extrapolates.
  void Show(const SharedFrame& from, const SharedFrame& to, double fraction);
  // These compute the local pose, and the pose's matrices, unless that has been done since Show. They return this
  // character.
  const Character& Mixed() const;
  const Character& Posed() const;

  CharacterId id_ = 0;
  SharedFrame from_;
  SharedFrame to_;
  Moment moment_;
  uint32_t tier_ = 0;
  bool is_predicted_ = false;
  const Facts* facts_ = nullptr;  // Points into `from_` or `to_`.
  std::optional<ClipTime> clip_;
  Placement placement_;
  // Each Once guards the lazy computation of the vectors below it. An engine with its own skeleton needs no matrices.
  mutable internal::Once mixing_;
  mutable std::vector<Transform> local_pose_;
  mutable std::vector<float> morph_weights_;
  mutable internal::Once posing_;
  mutable std::vector<glm::mat4> joint_matrices_;
  mutable std::vector<glm::mat4> skinning_matrices_;
};

// An event that lasts for a while, and has begun but not yet ended.
struct Window {
  Event begin;
  double seconds = 0;  // The time since it began.
};

// A world as it is to be drawn now. It is empty until the first frame arrives.
class Scene {
 public:
  // Returns the two ticks that are interpolated, and the fraction between them. A character that is not updated in
  // every frame has a moment of its own, which stands for the same time.
  const Moment& moment() const { return moment_; }

  // Returns the characters in view, sorted by id.
  std::span<const Character> characters() const { return characters_; }
  // Returns null if character `id` is not in view.
  const Character* Find(CharacterId id) const;
  // Returns the windows that are open.
  std::span<const Window> windows() const { return windows_; }

  // The remaining functions tell what has happened since the scene was last advanced.

  // Returns the events in the order of their times. Every window's begin has exactly one end, whatever becomes of the
  // stream's connection.
  std::span<const Event> events() const { return events_; }
  // Returns the events that a Prediction has fired earlier, and that have turned out not to happen. A window whose
  // begin is retracted still gets its end.
  std::span<const Event> retracted() const { return retracted_; }
  // These return the characters that were spawned or came into view, and those that were removed or went out of view.
  std::span<const CharacterId> entered() const { return entered_; }
  std::span<const CharacterId> left() const { return left_; }
  // Returns the ticks whose events are lost, because the client was so far behind that the server no longer had them.
  std::span<const MissedTicks> missed() const { return missed_; }
  // Returns whether the world has been replaced by another of the same name. All characters have then left, and ticks
  // and ids start again.
  bool is_new_world() const { return is_new_world_; }

 private:
  friend class Playback;

  Moment moment_;
  std::vector<Character> characters_;
  std::vector<Window> windows_;
  std::vector<Event> events_;
  std::vector<Event> retracted_;
  std::vector<CharacterId> entered_;
  std::vector<CharacterId> left_;
  std::vector<MissedTicks> missed_;
  bool is_new_world_ = false;
};

}  // namespace posecast
