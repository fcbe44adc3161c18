#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "posecast/pose/transform.h"

namespace posecast {

inline constexpr int kMaxJoints = 4096;
inline constexpr int kNoJoint = -1;

struct Joint {
  std::string name;
  int parent = kNoJoint;  // Always an earlier joint.
  Transform rest;         // Relative to the parent.
  bool hidden = false;    // A node that the model needs in the hierarchy but does not call a joint.

  bool operator==(const Joint&) const = default;
};

// A hierarchy of joints, parents first.
class Skeleton {
 public:
  Skeleton() = default;
  explicit Skeleton(std::vector<Joint> joints);

  int size() const { return static_cast<int>(joints_.size()); }
  std::span<const Joint> joints() const { return joints_; }
  const Joint& operator[](int joint) const { return joints_[joint]; }
  std::optional<int> Find(std::string_view name) const;
  bool IsAbove(int ancestor, int joint) const;

  std::span<const Transform> rest_pose() const { return rest_pose_; }
  // The rest pose as the kernels read it: see internal/rows.h.
  const float* rest_rows() const { return rest_rows_.data(); }
  bool has_uniform_scale() const { return has_uniform_scale_; }

 private:
  std::vector<Joint> joints_;
  std::vector<Transform> rest_pose_;
  std::vector<float> rest_rows_;
  bool has_uniform_scale_ = true;
};

// The pose between two ticks. Whoever needs one calls this, so that all agree with what the player saw.
void MixPoses(std::span<const Transform> from, std::span<const Transform> to, float share, std::span<Transform> out);

// One pose from joints relative to their parents to joints relative to the character. PoseBatch does many at once.
void ToModelSpace(const Skeleton& skeleton, std::span<const Transform> local, std::span<glm::mat4> model);

}  // namespace posecast
