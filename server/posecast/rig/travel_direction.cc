#include "posecast/rig/travel_direction.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "posecast/rig/rig.h"

namespace posecast {
namespace {

constexpr size_t kMaxPosesForDirection = 256;  // The most keys that TravelOfFeet samples.

// Adds up the root's travel. Each move is taken in the frame that it starts from, so a clip that walks round a bend
// still goes forwards.
glm::dvec2 TravelOfRoot(const RootTrack& root) {
  glm::dvec2 travel(0.0);
  for (size_t key = 1; key < root.samples().size(); ++key) {
    const Motion step = root.samples()[key - 1].To(root.samples()[key]);
    travel += glm::dvec2(step.x, step.z);
  }
  return travel;
}

// Returns each joint's position in model space at one key. It works in doubles, since graph logic depends on the
// result.
std::vector<glm::dvec3> JointPositions(const Skeleton& skeleton, const Clip& clip, size_t key) {
  std::vector<glm::dmat3> axes(skeleton.size());
  std::vector<glm::dvec3> positions(skeleton.size());
  for (int joint = 0; joint < skeleton.size(); ++joint) {
    const Transform local = clip.Key(skeleton, key, joint);
    axes[joint] = glm::mat3_cast(glm::dquat(local.rotation));
    for (int axis = 0; axis < 3; ++axis) axes[joint][axis] *= double{local.scale[axis]};
    positions[joint] = local.translation;
    if (const int parent = skeleton[joint].parent; parent != kNoJoint) {
      positions[joint] = positions[parent] + axes[parent] * positions[joint];
      axes[joint] = axes[parent] * axes[joint];
    }
  }
  return positions;
}

// Estimates the (x, z) travel of an in-place clip from its planted foot, which slides the opposite way. That foot is
// taken to be the lowest of the joints that move. `metres` is the distance that the clip is expected to cover.
glm::dvec2 TravelOfFeet(const Skeleton& skeleton, const Clip& clip, double metres) {
  std::vector<std::vector<glm::dvec3>> poses;
  for (size_t key = 0; key < clip.key_count(); key += clip.key_count() / kMaxPosesForDirection + 1)
    poses.push_back(JointPositions(skeleton, clip, key));
  const auto step_of = [&](size_t pose, int joint) {
    const glm::dvec3 step = poses[pose][joint] - poses[pose - 1][joint];
    return glm::dvec2(step.x, step.z);
  };

  std::vector<int> moving;
  for (int joint = 0; joint < skeleton.size(); ++joint) {
    double path = 0;
    for (size_t pose = 1; pose < poses.size(); ++pose) path += glm::length(step_of(pose, joint));
    if (path > metres / 4) moving.push_back(joint);
  }
  glm::dvec2 travel(0.0);
  for (size_t pose = 1; pose < poses.size() && !moving.empty(); ++pose) {
    const auto height_of = [&](int joint) { return poses[pose - 1][joint].y + poses[pose][joint].y; };
    travel -= step_of(pose, std::ranges::min(moving, {}, height_of));
  }
  return travel;
}

}  // namespace

glm::dvec2 TravelDirection(const Skeleton& skeleton, const RigClip& clip) {
  const double metres = clip.LoopMetres();
  if (metres <= 0) return {0, 0};
  if (const glm::dvec2 travel = TravelOfRoot(clip.root); glm::length(travel) > metres / 4)
    return glm::normalize(travel);

  const glm::dvec2 travel = TravelOfFeet(skeleton, *clip.keys, metres);
  if (!(glm::length(travel) > metres / 4)) return {0, 0};
  // Feet give only a rough direction, and clips are made for the eight points of the compass.
  const glm::dvec2 rough = glm::normalize(travel);
  constexpr double kSineOfHalfAPoint = 0.3827;
  return glm::normalize(glm::sign(rough) * glm::step(kSineOfHalfAPoint, glm::abs(rough)));
}

}  // namespace posecast
