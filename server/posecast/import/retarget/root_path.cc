#include "posecast/import/retarget/root_path.h"

#include <algorithm>

#include "posecast/import/retarget/smoothing.h"
#include "posecast/pose/portable_math.h"

namespace posecast {

int FindGroundRoot(const Body& body) {
  const Skeleton& tree = body.skeleton.skeleton();
  const double highest = body.Pelvis(body.skeleton.rest_pose()).y - 0.7 * body.leg_length;
  int root = tree[body.hips].parent;
  while (root != kNoJoint && body.skeleton.rest(root).y > highest) root = tree[root].parent;
  return root;
}

RootPath::RootPath(const Body& source, const ModelClip& clip)
    : source_(source), root_(FindGroundRoot(source)), heading_(source.skeleton.skeleton(), clip, source.hips) {}

void RootPath::Add(double time, std::span<const Transform> local, const RigidPose& pose) {
  if (root_ != kNoJoint)
    roots_.push_back({pose[root_].position - source_.skeleton.rest(root_), TwistOf(pose[root_].turn, kUpwards)});
  glm::dvec3 hips = source_.Pelvis(pose) - source_.home;
  const double before = hips_.empty() ? 0 : hips_.back().y;
  hips.y = before + portable::Wrap(heading_.At(time, local) - before);
  hips_.push_back(hips);
}

std::vector<RigidJoint> RootPath::Finish(std::span<const float> times) const {
  constexpr double kSwaySeconds = 0.4;
  constexpr double kLeastTravel = 0.15;  // In leg lengths.
  constexpr double kLeastTurn = glm::radians(20.0);
  const auto has_moved = [this](const RigidJoint& root) {
    return glm::distance(root.position, roots_.front().position) > 0.01 * source_.leg_length ||
           std::abs(glm::dot(root.turn, roots_.front().turn)) < 0.9999;
  };
  if (std::ranges::any_of(roots_, has_moved)) {
    std::vector<RigidJoint> path = roots_;
    for (RigidJoint& root : path) root.turn *= glm::conjugate(roots_.front().turn);
    return path;
  }

  std::vector<RigidJoint> path(times.size());
  const glm::dvec3 change = hips_.back() - hips_.front();
  if (glm::length(Across(kUpwards, change)) < kLeastTravel * source_.leg_length && std::abs(change.y) < kLeastTurn)
    return path;
  // Both ends are pinned, so that the whole travel and turn are the source's.
  std::vector<KeyWish> wishes;
  wishes.reserve(hips_.size());
  for (const glm::dvec3& hips : hips_) wishes.push_back({.value = hips, .stiffness = kSwaySeconds});
  wishes.front().weight = wishes.back().weight = 1e12;
  const std::vector<glm::dvec3> smoothed = Smooth(times, wishes, false);
  for (size_t key = 0; key < path.size(); ++key)
    path[key] = {Across(kUpwards, smoothed[key]), RotationAbout(1, glm::degrees(smoothed[key].y))};
  return path;
}

}  // namespace posecast
