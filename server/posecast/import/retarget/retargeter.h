// Retargeting makes the clips of one skeleton play on another that has other names, axes and proportions. It happens at
// import, so the runtime sees ordinary clips. docs/retargeting.md describes the result.
//
// The joints of the two skeletons are matched (humanoid/, joint_map.h), and each body is put into the same T-pose
// (t_pose.h). A clip then turns each joint of the target as far from that pose as it turns the source's. Last, the feet
// are planted with IK (foot_planting.h).
#pragma once

#include <map>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "posecast/import/model/space_change.h"
#include "posecast/import/retarget/clip_transfer.h"
#include "posecast/rig/retargeting.h"

namespace posecast {

// What a rig file says about retargeting one file.
struct RetargetOptions {
  // For joints of the model, the file's joint that moves each. An empty name leaves the joint unmoved.
  std::map<std::string, std::string> joints;
  bool joins_hands = false;
  std::string root_joint;  // The model's joint that carries root motion, or empty for its default.
  // The rotation, which may also mirror, that the rig will apply to the model and all its clips.
  glm::dmat3 axes{1.0};
};

// Retargets the clips of one file to a model.
class Retargeter {
 public:
  // Matches the two skeletons. Fails with the reason if they cannot be matched.
  static absl::StatusOr<Retargeter> Create(const Model& target, Model source, const RetargetOptions& options);

  // Returns the source's clips, changed to pose the target.
  absl::StatusOr<std::vector<ModelClip>> Clips() const;

  // Returns the joint map, without any files.
  Retargeting Describe() const;
  // Returns a sentence for each part of the map that is only a guess.
  const std::vector<std::string>& doubts() const { return doubts_; }

  // Returns the two bodies and their map. Both have been turned to stand along +Y and face +Z.
  const BodyPairing& pairing() const { return pairing_; }
  // These return the rotations by which the two were turned. The target's comes after the rig's own change of axes.
  const glm::dmat3& source_turn() const { return source_turn_; }
  const glm::dmat3& target_turn() const { return target_turn_; }

 private:
  explicit Retargeter(BodyPairing pairing) : pairing_(std::move(pairing)) {}

  BodyPairing pairing_;
  std::vector<ModelClip> clips_;  // The source's clips, turned as its body is.
  glm::dmat3 rig_axes_{1.0};      // The RetargetOptions::axes.
  glm::dmat3 source_turn_{1.0};
  glm::dmat3 target_turn_{1.0};
  std::vector<std::string> doubts_;
};

}  // namespace posecast
