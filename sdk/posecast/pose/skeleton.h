// Skeletons, and simple functions on whole poses.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "posecast/pose/transform.h"

namespace posecast {

inline constexpr int kMaxJoints = 4096;
inline constexpr int kMaxMorphs = 1024;
inline constexpr int kNoJoint = -1;  // The index that names no joint, such as a root's parent.

// One joint of a skeleton.
struct Joint {
  std::string name;
  int parent = kNoJoint;  // The parent's index, which is always lower than the joint's own.
  Transform rest;         // The rest pose, relative to the parent.
  // True for a node that is not a joint in the model's file, such as an armature's root. It is kept because its
  // transform moves the joints below it.
  bool hidden = false;

  bool operator==(const Joint&) const = default;
};

// A *morph target*, or blend shape: a shape that the mesh takes on by a weight, such as a smile. Its weight is part of
// a pose, beside the joints' transforms.
struct Morph {
  std::string name;
  int joint = kNoJoint;  // The joint that it lies on, whose weight in a mask it shares.
  float rest = 0;        // The weight that it has unless something changes it.

  bool operator==(const Morph&) const = default;
};

// A hierarchy of joints, parents first, and the morph targets that are animated with them.
class Skeleton {
 public:
  Skeleton() = default;
  explicit Skeleton(std::vector<Joint> joints, std::vector<Morph> morphs = {});

  int size() const { return static_cast<int>(joints_.size()); }
  std::span<const Joint> joints() const { return joints_; }
  const Joint& operator[](int joint) const { return joints_[joint]; }
  // Returns the index of the first joint called `name`, or nothing.
  std::optional<int> Find(std::string_view name) const;
  // Returns whether `ancestor` is the joint's parent, its parent's parent, and so on.
  bool IsAbove(int ancestor, int joint) const;
  // Returns how many joints, counted from joint 0, it takes to include every joint that has no parent.
  int root_joints() const { return root_joints_; }

  std::span<const Transform> rest_pose() const { return rest_pose_; }
  // Returns the rest pose in the layout that kernels/rows.h describes.
  const float* rest_rows() const { return rest_rows_.data(); }
  // Returns whether every joint's rest scale is the same along all three axes.
  bool has_uniform_scale() const { return has_uniform_scale_; }

  std::span<const Morph> morphs() const { return morphs_; }
  // Returns the index of the morph target called `name`, or nothing.
  std::optional<int> FindMorph(std::string_view name) const;
  std::span<const float> rest_weights() const { return rest_weights_; }
  // Returns the indices of the morph targets, in the order of their names.
  std::span<const int> morphs_by_name() const { return morphs_by_name_; }

 private:
  std::vector<Joint> joints_;
  std::vector<Transform> rest_pose_;
  std::vector<float> rest_rows_;
  bool has_uniform_scale_ = true;
  int root_joints_ = 0;
  std::vector<Morph> morphs_;
  std::vector<float> rest_weights_;
  std::vector<int> morphs_by_name_;
};

// Interpolates between the local poses of two ticks. A `share` of 0 gives `from`, and 1 gives `to`. Playback and hit
// queries both call this, so that the server agrees with what the player saw.
void MixPoses(std::span<const Transform> from, std::span<const Transform> to, float share, std::span<Transform> out);

// Converts one pose from joints relative to their parents to joints relative to the character. PoseBatch does many at
// once.
void ToModelSpace(const Skeleton& skeleton, std::span<const Transform> local, std::span<glm::mat4> model);

}  // namespace posecast
