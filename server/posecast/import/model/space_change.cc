#include "posecast/import/model/space_change.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "posecast/base/assert.h"

namespace posecast {
namespace {

// Applies a SpaceChange to poses of one skeleton.
class JointConverter {
 public:
  JointConverter(const SpaceChange& change, const Skeleton& skeleton)
      : change_(change), x_sign_(glm::determinant(change.axes) < 0 ? -1 : 1), is_root_(skeleton.size()) {
    rotation_ = glm::quat_cast(change.axes * mirror_matrix());
    for (int joint = 0; joint < skeleton.size(); ++joint) is_root_[joint] = skeleton[joint].parent == kNoJoint;
  }

  bool mirrors() const { return x_sign_ < 0; }
  // Returns the reflection in X if the change mirrors the model, and otherwise the identity.
  glm::dmat3 mirror_matrix() const { return {x_sign_, 0, 0, 0, 1, 0, 0, 0, 1}; }

  void Convert(std::span<Transform> pose) const {
    POSECAST_ASSERT(pose.size() == is_root_.size());
    for (size_t joint = 0; joint < pose.size(); ++joint) Convert(is_root_[joint], pose[joint]);
  }

  void Convert(bool is_root, Transform& joint) const {
    auto& [translation, rotation, scale] = joint;
    if (mirrors()) rotation = {rotation.w, rotation.x, -rotation.y, -rotation.z};
    if (is_root) {
      translation = change_.axes * glm::dvec3(translation) * change_.scale;
      rotation = rotation_ * glm::dquat(rotation);
      scale = glm::dvec3(scale) * (change_.scale * change_.joint_scale);
    } else {
      translation = glm::dvec3(translation) * glm::dvec3(x_sign_, 1, 1) / change_.joint_scale;
    }
  }

 private:
  SpaceChange change_;
  double x_sign_;  // -1 if the change mirrors the model, and otherwise 1.
  glm::dquat rotation_{1, 0, 0, 0};
  std::vector<bool> is_root_;
};

// Reflects a mesh in X, and reverses its triangles so that they still face outwards.
void Mirror(MeshPart& part) {
  for (Vertex& vertex : part.vertices) {
    vertex.position.x = -vertex.position.x;
    vertex.normal.x = -vertex.normal.x;
  }
  for (MorphShape& shape : part.shapes) {
    for (MorphShape::Offset& offset : shape.offsets) {
      offset.position.x = -offset.position.x;
      offset.normal.x = -offset.normal.x;
    }
  }
  for (size_t at = 0; at < part.indices.size(); at += 3) std::swap(part.indices[at + 1], part.indices[at + 2]);
}

}  // namespace

void ChangeSpace(const SpaceChange& change, Model& model) {
  if (change.axes == glm::dmat3(1.0) && change.scale == 1 && change.joint_scale == 1) return;
  const auto converter = std::make_shared<const JointConverter>(change, model.skeleton);

  std::vector<Joint> joints(model.skeleton.joints().begin(), model.skeleton.joints().end());
  std::vector<Transform> rest(model.skeleton.rest_pose().begin(), model.skeleton.rest_pose().end());
  converter->Convert(rest);
  for (size_t joint = 0; joint < joints.size(); ++joint) joints[joint].rest = rest[joint];
  model.skeleton = Skeleton(std::move(joints));
  for (Joint& node : model.other_nodes) converter->Convert(node.parent == kNoJoint, node.rest);

  for (ModelClip& clip : model.clips) {
    clip.sample = [converter, inner = std::move(clip.sample)](double time, StepSide side, std::span<Transform> pose) {
      inner(time, side, pose);
      converter->Convert(pose);
    };
  }

  const glm::dmat3 mirror = converter->mirror_matrix();
  for (auto& [joint, inverse_bind] : model.bindings) {
    const glm::dmat3 outer = joint == kNoJoint ? change.axes * change.scale : mirror / change.joint_scale;
    inverse_bind = glm::dmat4(outer) * glm::dmat4(inverse_bind) * glm::dmat4(mirror);
  }
  if (converter->mirrors()) std::ranges::for_each(model.mesh.parts, Mirror);
}

void TurnRound(Model& model) {
  const auto turn = [](Transform& joint) {
    joint.translation *= glm::vec3(-1, 1, -1);
    joint.rotation = {joint.rotation.w, -joint.rotation.x, joint.rotation.y, -joint.rotation.z};
  };
  std::vector<Joint> joints(model.skeleton.joints().begin(), model.skeleton.joints().end());
  for (Joint& joint : joints) turn(joint.rest);
  for (Joint& node : model.other_nodes) turn(node.rest);
  model.skeleton = Skeleton(std::move(joints));
  for (ModelClip& clip : model.clips) {
    clip.sample = [turn, inner = std::move(clip.sample)](double time, StepSide side, std::span<Transform> pose) {
      inner(time, side, pose);
      std::ranges::for_each(pose, turn);
    };
  }
  const glm::mat4 half_turn(glm::mat3(-1, 0, 0, 0, 1, 0, 0, 0, -1));
  for (Binding& binding : model.bindings) binding.inverse_bind = half_turn * binding.inverse_bind;
}

}  // namespace posecast
