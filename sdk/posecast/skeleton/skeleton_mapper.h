// Converts a rig's poses to local transforms for the skeleton that an engine imported from the same model.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <glm/mat3x3.hpp>
#include <glm/mat4x4.hpp>

#include "posecast/pose/skeleton.h"
#include "posecast/pose/transform.h"
#include "posecast/skeleton/local_mapping.h"

namespace posecast {

// One joint of an engine's skeleton, as the engine's importer made it.
struct EngineJoint {
  std::string name;
  int parent = kNoJoint;  // The parent's index, which may be higher than the joint's own.
  Transform rest;         // The rest pose relative to the parent, in the engine's axes and unit.
};

// How the engine places a character. The actor is the object that is given the character's placement.
struct SkeletonMapperOptions {
  // The change from Posecast's axes and unit to those of the engine's world. Its columns are one metre to a character's
  // left, up and forwards.
  glm::dmat3 axes{1.0};
  // The transform, relative to the actor, of whatever the engine's root joints hang from. It is for nodes that lie
  // between the actor and the joints, and that keep their own transforms.
  Transform root_parent;
};

// Maps the poses of one rig onto one engine skeleton. It pairs the joints by name, and finds each joint's constant
// correction from the two rest poses. It keeps no reference to its arguments, and all characters of the rig can share
// it.
class SkeletonMapper {
 public:
  // Fails, naming the joints, if a parent or a number is invalid, if names are ambiguous, or if no joint matches.
  static absl::StatusOr<SkeletonMapper> Create(const Skeleton& skeleton, std::span<const EngineJoint> joints,
                                               const SkeletonMapperOptions& options = {});

  // Writes a local transform for each of the engine's joints, in the order that Create() was given. `joint_matrices` is
  // the pose in Posecast's own axes, as Character::joint_matrices() has it. It allocates nothing, and any number of
  // threads may call it at once. It returns false, and writes nothing, if either span has the wrong size.
  bool Map(std::span<const glm::mat4> joint_matrices, std::span<Transform> engine_local) const;
  // Does the same several times as fast, from the pose that Character::local_pose() has. It returns false if it cannot,
  // as when a joint has an uneven scale and other axes than the rig's. Call Map() then.
  bool TryMapLocal(std::span<const Transform> local_pose, std::span<Transform> engine_local) const;

  // Returns, for each of the engine's joints, the rig's joint that drives it or kNoJoint.
  std::span<const int> rig_joints() const { return rig_joints_; }
  // Returns the indices of the engine's joints that match nothing. They keep their rest pose.
  std::span<const int> unmatched_joints() const { return unmatched_joints_; }
  // Returns the indices of the rig's joints that the engine lacks, other than hidden ones.
  std::span<const int> missing_joints() const { return missing_joints_; }
  // Returns the indices of the engine's joints that match by name, but rest somewhere else than the rig's. They turn as
  // the rig's do, and keep their own bone lengths.
  std::span<const int> misplaced_joints() const { return misplaced_joints_; }
  // Returns a line for each of those three lists that is not empty, with the joints' names, for a log.
  const std::string& mismatches() const { return mismatches_; }

  // Returns the similarity that takes the rig's rest pose to the engine's, in the actor's space.
  const glm::dmat4& fit() const { return fit_; }
  // Returns what Map() does to the whole model, in the actor's space, to give it the rig's size, facing and origin. It
  // is part of the root joints' transforms. It is the identity if the engine imported the model as `axes` says.
  const glm::dmat4& root_correction() const { return root_correction_; }
  // Returns false if the rest poses could not settle the fit, because the joints lie on one line or too few of them
  // agree. The fit then stays as near to `axes` as the joints allow.
  bool is_fit_determined() const { return is_fit_determined_; }

 private:
  class Builder;

  // How to pose one of the engine's joints. The steps are in depth-first order.
  struct Step {
    int engine_joint = 0;
    int rig_joint = kNoJoint;
    int parent_slot = 0;  // Where Map() has kept the parent's model-space frame.
    int slot = -1;        // Where Map() keeps this joint's frame, or -1 if it has no children.
    // True for a joint that is in the right place below one that is not. It goes back to where the rig has it.
    bool returns_to_rig = false;
    glm::mat3 correction{1.0f};  // The engine joint's axes, in the space of the rig's joint.
    glm::vec3 offset{0.0f};      // The engine's rest translation, less the one that the rig's rest pose would give.
    Transform rest;              // For a root, this includes the root correction.
  };

  SkeletonMapper() = default;

  std::vector<Step> steps_;
  std::optional<internal::LocalMapping> local_mapping_;
  glm::mat4 root_parent_{1.0f};  // The parent of the engine's roots, in the rig's model space.
  size_t rig_size_ = 0;
  std::vector<int> rig_joints_;
  std::vector<int> unmatched_joints_;
  std::vector<int> missing_joints_;
  std::vector<int> misplaced_joints_;
  std::string mismatches_;
  glm::dmat4 fit_{1.0};
  glm::dmat4 root_correction_{1.0};
  bool is_fit_determined_ = false;
};

}  // namespace posecast
