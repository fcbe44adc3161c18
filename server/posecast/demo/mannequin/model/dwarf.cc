#include "posecast/demo/mannequin/model/dwarf.h"

#include <algorithm>
#include <span>

#include "posecast/demo/mannequin/model/body.h"

namespace posecast::mannequin {
namespace {

// How the part of the body on one joint changes. First `cut` metres are taken out of it between the heights `from` and
// `to` in the joint's space, which keeps the ball joints at its ends round. Then it is multiplied by `size`.
struct Reshaping {
  glm::vec3 operator()(glm::vec3 point) const {
    point.y -= std::copysign(cut, to) * std::clamp((point.y - from) / (to - from), 0.0f, 1.0f);
    return size * point;
  }

  float size = 1;
  float cut = 0;
  float from = 0;
  float to = 1;
};

Reshaping ReshapingOf(Joint joint) {
  const bool is_right = joint >= kShoulderR && joint <= kToeR;
  switch (is_right ? joint - (kShoulderR - kShoulderL) : joint) {
    case kRoot:
      return {.cut = 0.323f, .to = 0.9f};  // This puts the soles back on the ground.
    case kHips:
    case kShoulderL:
      return {.size = 1.3f};
    case kSpine:
      return {1.3f, 0.07f, 0.01f, 0.14f};
    case kChest:
      return {1.3f, 0.07f, 0, 0.18f};
    case kNeck:
      return {1.3f, 0.06f, 0, 0.085f};
    case kHead:
      return {.size = 1.45f};
    case kUpperArmL:
      return {1.3f, 0.11f, -0.06f, -0.25f};
    case kForearmL:
      return {1.3f, 0.09f, -0.05f, -0.23f};
    case kThighL:
    case kShinL:
      return {1.25f, 0.228f, -0.08f, -0.39f};
    case kFootL:
    case kToeL:
      return {.size = 1.25f};
    case kHandL:
    case kFingersL:
    case kFingertipsL:
      return {.size = 1.15f};
    default:
      return {};
  }
}

// Adds the beard and the eyes to the mannequin's mesh. A blink flattens each eye to a line.
void AddFace(Mesh& mesh) {
  AddLoft(mesh, {.joint = kHead, .material = kAccent, .sides = 14},
          {{0.052f, 0.060f, 0.050f, 0.050f},
           {0.040f, 0.078f, 0.070f, 0.046f},
           {-0.010f, 0.070f, 0.058f, 0.064f},
           {-0.060f, 0.046f, 0.032f, 0.094f},
           {-0.105f, 0.012f, 0.010f, 0.112f}});
  const glm::vec3 centre(0.033f, 0.096f, 0.100f);
  const size_t first = mesh.vertices.size();
  for (const Side side : kSides)
    AddBall(mesh, {.joint = kHead, .material = kRubber, .transform = {centre * glm::vec3(Outward(side), 1, 1)}},
            0.017f);
  const float height = (InModelSpace(RestPose(), kHead) * centre).y;
  for (Vertex& vertex : std::span(mesh.vertices).subspan(first)) vertex.blink.y = 0.88f * (height - vertex.position.y);
}

}  // namespace

Pose DwarfRestPose() {
  Pose pose = RestPose();
  for (int joint = kHips; joint < kJointCount; ++joint)
    pose[joint].translation = ReshapingOf(ParentOf(static_cast<Joint>(joint)))(pose[joint].translation);
  return pose;
}

Mesh BuildDwarfBody() {
  Mesh mesh = BuildBody();
  AddFace(mesh);
  const Pose before = RestPose();
  const Pose after = DwarfRestPose();
  const auto reshape = [&](const Vertex& vertex, const glm::vec3& point) {
    glm::vec3 sum(0);
    for (int i = 0; i < 2; ++i) {
      const Joint joint = vertex.joints[i];
      const glm::vec3 local = Inverse(InModelSpace(before, joint)) * point;
      sum += vertex.weights[i] * (InModelSpace(after, joint) * ReshapingOf(joint)(local));
    }
    return sum;
  };
  for (Vertex& vertex : mesh.vertices) {
    const glm::vec3 position = reshape(vertex, vertex.position);
    if (vertex.blink != glm::vec3(0)) vertex.blink = reshape(vertex, vertex.position + vertex.blink) - position;
    vertex.position = position;
  }
  return mesh;
}

}  // namespace posecast::mannequin
