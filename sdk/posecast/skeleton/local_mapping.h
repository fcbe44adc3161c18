// The quick way to map a pose: from each joint's local transform, with no matrices.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include <glm/mat3x3.hpp>
#include <glm/mat4x4.hpp>

#include "posecast/pose/skeleton.h"
#include "posecast/pose/transform.h"

namespace posecast::internal {

// Where two skeletons have the same hierarchy, an engine joint's local transform is the rig's between two constants.
// Transforms compose exactly only while their scales are even, so this does not serve every skeleton or every pose.
class LocalMapping {
 public:
  // One of the engine's joints, as SkeletonMapper has fitted it.
  struct FittedJoint {
    int output = 0;         // The index that its transform is written to.
    int parent = kNoJoint;  // The index of an earlier FittedJoint.
    int rig_joint = kNoJoint;
    Transform rest;
    glm::mat3 correction{1.0f};  // Its axes, in the space of the rig's joint.
    glm::vec3 offset{0.0f};      // What is added to its translation.
  };

  // `root_parent` is the parent of the engine's roots, in the rig's model space. Returns nothing if a joint has another
  // ancestry than in the rig, or if a constant has an uneven scale.
  static std::optional<LocalMapping> Create(const Skeleton& rig, std::span<const FittedJoint> joints,
                                            const glm::mat4& root_parent);

  // Returns false if a joint has an uneven scale that its conversion would shear. `out` is then only partly written.
  bool Map(std::span<const Transform> pose, std::span<Transform> out) const;

 private:
  struct Step {
    int output = 0;
    // The range of `sources_` with the rig's joints from below the engine's parent down to this one. The engine lacks
    // all but the last. It is empty for a joint that the rig lacks.
    int first_source = 0;
    int source_count = 0;
    bool is_copy = false;  // Whether the engine's joint is the rig's as it is, as it mostly is after a glTF import.
    Transform before;
    Transform after;
  };

  std::vector<Step> steps_;
  std::vector<int> sources_;
};

}  // namespace posecast::internal
