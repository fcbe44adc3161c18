#include "oracle/oracle.h"

#include <algorithm>
#include <stdexcept>

#include <glm/gtc/quaternion.hpp>

namespace posecast {
namespace {

// Returns `rotation` or its negation, whichever is in the same hemisphere as `other`, so that a blend takes the short
// way.
glm::quat NearTo(const glm::quat& rotation, const glm::quat& other) {
  return glm::dot(rotation, other) < 0 ? -rotation : rotation;
}

// Interpolates linearly from `a` to `b` by `share`, and normalizes the rotation. A scale stops at that of `b`.
Transform Blended(const Transform& a, const Transform& b, float share) {
  return {glm::mix(a.translation, b.translation, share),
          glm::normalize(a.rotation * (1 - share) + NearTo(b.rotation, a.rotation) * share),
          glm::mix(a.scale, b.scale, std::min(share, 1.0f))};
}

// Blends three transforms. `b` and `c` have the weights `of_b` and `of_c`, and `a` has the rest.
Transform Blended(const Transform& a, const Transform& b, const Transform& c, float of_b, float of_c) {
  const float of_a = 1 - of_b - of_c;
  return {
      a.translation * of_a + b.translation * of_b + c.translation * of_c,
      glm::normalize(a.rotation * of_a + NearTo(b.rotation, a.rotation) * of_b + NearTo(c.rotation, a.rotation) * of_c),
      a.scale * of_a + b.scale * of_b + c.scale * of_c};
}

// Applies an additive blend: adds `share` times the difference from `reference` to `pose` onto `under`.
Transform Added(const Transform& under, const Transform& pose, const Transform& reference, float share) {
  const Transform difference{pose.translation - reference.translation, glm::inverse(reference.rotation) * pose.rotation,
                             pose.scale / reference.scale};
  const Transform part = Blended(Transform(), difference, share);
  return {under.translation + part.translation, under.rotation * part.rotation, under.scale * part.scale};
}

// Runs a kRotate that has no flags, which is the kind that keeps a mix from flipping. `angles` are its three arguments.
void Rotate(Transform& joint, const Operation* angles, float weight) {
  if (angles->index != 0) throw std::invalid_argument("the oracle has no procedural operations");
  const auto turn = [&](int axis) { return glm::angleAxis(glm::radians(angles[axis].value), glm::mat3(1)[axis]); };
  Transform turned = joint;
  turned.rotation = joint.rotation * turn(1) * turn(0) * turn(2);
  joint = Blended(joint, turned, weight);
}

}  // namespace

const std::vector<Oracle::Pose>& Oracle::KeysOf(const Clip& clip) {
  std::vector<Pose>& keys = keys_[&clip];
  while (keys.size() < clip.key_count()) {
    Pose& pose = keys.emplace_back();
    for (int joint = 0; joint < skeleton_.size(); ++joint) pose.push_back(clip.Key(skeleton_, keys.size() - 1, joint));
  }
  return keys;
}

Oracle::Pose& Oracle::Push() {
  if (depth_ == stack_.size()) stack_.emplace_back(skeleton_.size());
  return stack_[depth_++];
}

void Oracle::Sample(const Clip& clip, float time) {
  const auto [key, fraction] = clip.Locate(time);
  const std::vector<Pose>& keys = KeysOf(clip);
  Pose& pose = Push();
  for (int joint = 0; joint < skeleton_.size(); ++joint) {
    const Transform& from = keys[key][joint];
    const Transform& to = keys[key + 1][joint];
    pose[joint] = {glm::mix(from.translation, to.translation, fraction),
                   glm::slerp(from.rotation, to.rotation, fraction), glm::mix(from.scale, to.scale, fraction)};
  }
}

std::span<const Transform> Oracle::LocalPose(const Recipe& recipe) {
  depth_ = 0;
  float argument = 0;
  const Operation* second_mask = nullptr;
  for (const Operation& operation : recipe.operations) {
    // Replaces the top `count` poses with one, by calling `combine` for each joint.
    const auto reduce = [&](size_t count, auto combine) {
      depth_ -= count - 1;
      Pose* poses = &stack_[depth_ - 1];
      const Mask* mask = recipe.mask(operation);
      for (int joint = 0; joint < skeleton_.size(); ++joint) {
        float share = mask != nullptr ? (*mask)[joint] : 1;
        if (second_mask != nullptr) share = glm::mix(share, (*recipe.mask(*second_mask))[joint], second_mask->value);
        poses[0][joint] = combine(poses, joint, operation.value * share);
      }
      second_mask = nullptr;
    };
    switch (operation.kind) {
      case Operation::Kind::kRest:
        std::ranges::transform(skeleton_.joints(), Push().begin(), &Joint::rest);
        break;
      case Operation::Kind::kSample:
        Sample(recipe.clip(operation), operation.value);
        break;
      case Operation::Kind::kMix:
        reduce(2, [](const Pose* p, int j, float share) { return Blended(p[0][j], p[1][j], share); });
        break;
      case Operation::Kind::kMixThree:
        reduce(3,
               [&](const Pose* p, int j, float share) { return Blended(p[0][j], p[1][j], p[2][j], argument, share); });
        break;
      case Operation::Kind::kAdd:
        reduce(3, [](const Pose* p, int j, float share) { return Added(p[0][j], p[1][j], p[2][j], share); });
        break;
      case Operation::Kind::kBlendMask:
        second_mask = &operation;
        break;
      case Operation::Kind::kArgument:
        argument = operation.value;
        break;
      case Operation::Kind::kRotate:
        Rotate(stack_[depth_ - 1][operation.index], &operation - 3, operation.value);
        break;
      case Operation::Kind::kSetRotations:
        for (const Operation* given = &operation - 3 * ptrdiff_t{operation.index}; given != &operation; given += 3) {
          const glm::vec3 vector(given[0].value, given[1].value, given[2].value);
          stack_[depth_ - 1][given->index].rotation =
              glm::angleAxis(4 * std::atan(glm::length(vector)), vector / std::max(glm::length(vector), 1e-20f));
        }
        break;
      case Operation::Kind::kEnterModelSpace:
      case Operation::Kind::kLeaveModelSpace:
      case Operation::Kind::kTwoBoneIk:
      case Operation::Kind::kPole:
      case Operation::Kind::kPlaceFoot:
      case Operation::Kind::kLookAt:
      case Operation::Kind::kTranslate:
      case Operation::Kind::kScale:
      case Operation::Kind::kResize:
      case Operation::Kind::kScaleMorph:
      case Operation::Kind::kAddMorph:
      case Operation::Kind::kStride:
      case Operation::Kind::kLockFeet:
      case Operation::Kind::kAim:
        throw std::invalid_argument("the oracle has no procedural operations");
    }
  }
  return stack_.front();
}

std::span<const glm::mat4> Oracle::ModelPose(const Recipe& recipe) {
  const std::span<const Transform> local = LocalPose(recipe);
  for (int joint = 0; joint < skeleton_.size(); ++joint) {
    glm::mat4 matrix = glm::mat4_cast(local[joint].rotation);
    for (int axis = 0; axis < 3; ++axis) matrix[axis] *= local[joint].scale[axis];
    matrix[3] = glm::vec4(local[joint].translation, 1);
    const int parent = skeleton_[joint].parent;
    model_[joint] = parent == kNoJoint ? matrix : model_[parent] * matrix;
  }
  return model_;
}

}  // namespace posecast
