#include "posecast/import/retarget/creature_pairing.h"

#include <algorithm>
#include <cmath>

namespace posecast {
namespace {

constexpr double kFootHeight = 0.2;  // A joint below this share of the hips' height is in a foot.

// Returns the lowest of the rest heights of one side of `pairs`.
double LowestRest(const RigidSkeleton& skeleton, std::span<const JointPair> pairs, int JointPair::* side) {
  double lowest = HUGE_VAL;
  for (const JointPair& pair : pairs) lowest = std::min(lowest, skeleton.rest(pair.*side).y);
  return lowest;
}

// Returns the pair that has the most others below it, of those that are off the ground. That passes over a root.
JointPair FindHips(const RigidSkeleton& target, std::span<const JointPair> pairs) {
  const double ground = LowestRest(target, pairs, &JointPair::target);
  double top = ground;
  for (const JointPair& pair : pairs) top = std::max(top, target.rest(pair.target).y);
  std::vector<int> below(target.size());
  for (const JointPair& pair : pairs) {
    for (int joint = pair.target; joint != kNoJoint; joint = target.skeleton()[joint].parent) ++below[joint];
  }
  return std::ranges::max(pairs, {}, [&](const JointPair& pair) {
    return std::pair(target.rest(pair.target).y >= glm::mix(ground, top, kFootHeight), below[pair.target]);
  });
}

// Returns the root mean square of the distances from the hips to one side of `pairs`.
double SpreadOf(const Body& body, std::span<const JointPair> pairs, int JointPair::* side) {
  double sum = 0;
  for (const JointPair& pair : pairs) {
    const glm::dvec3 offset = body.skeleton.rest(pair.*side) - body.skeleton.rest(body.hips);
    sum += glm::dot(offset, offset);
  }
  return std::sqrt(sum / static_cast<double>(pairs.size()));
}

// Returns the linked joints from the top of a leg down to `foot`. A leg has at most three bones, and starts below the
// joint at which the body forks.
std::vector<int> JointsOfLeg(const Body& body, const JointMap& map, int foot, double low) {
  const auto forks = [&](int joint) {
    return std::ranges::count(map.links, joint, &JointLink::anchor) > 1 && body.skeleton.rest(joint).y > low;
  };
  std::vector<int> joints = {foot};
  for (int joint = map.Find(foot)->anchor; joint != body.hips && !forks(joint) && joints.size() < 4;
       joint = map.Find(joint)->anchor)
    joints.insert(joints.begin(), joint);
  return joints;
}

// Adds a leg to both bodies for each joint that is the first of its chain to lie near the ground.
void FindLegs(double ground, BodyPairing& pairing) {
  Body& target = pairing.target;
  const auto rest = [&](int joint) { return target.skeleton.rest(joint); };
  const double low = glm::mix(ground, rest(target.hips).y, kFootHeight);
  for (const JointLink& link : std::span(pairing.map.links).subspan(1)) {
    if (link.source == kNoJoint || rest(link.joint).y > low || rest(link.anchor).y <= low) continue;
    const std::vector<int> joints = JointsOfLeg(target, pairing.map, link.joint, low);
    const auto is_taken = [&](const Leg& leg) { return leg.limb.upper.front() == joints.front(); };
    if (joints.size() < 3 || std::ranges::any_of(target.legs, is_taken)) continue;
    // The knee is the joint that sticks out the farthest from the line of the leg.
    const glm::dvec3 line = DirectionOf(rest(link.joint) - rest(joints.front()));
    const auto bulge = [&](int joint) { return Across(line, rest(joint) - rest(joints.front())); };
    const auto knee = std::ranges::max_element(joints.begin() + 1, joints.end() - 1, {},
                                               [&](int joint) { return glm::length(bulge(joint)); });
    const double height = rest(link.joint).y;
    target.legs.push_back(
        {{{joints.begin(), knee}, {knee, joints.end() - 1}, link.joint, bulge(*knee)}, {}, height, height});
    const double source_height = pairing.source.skeleton.rest(link.source).y;
    pairing.source.legs.push_back({{.end = link.source}, {}, source_height, source_height});
  }
}

}  // namespace

glm::dmat3 FindMatchingAxes(const Skeleton& target, const Skeleton& source, std::span<const JointPair> pairs) {
  const RigidSkeleton to(target);
  const RigidSkeleton from(source);
  glm::dvec3 middle(0.0);
  for (const JointPair& pair : pairs) middle += from.rest(pair.source) / static_cast<double>(pairs.size());
  const auto agreement = [&](const glm::dmat3& axes) {
    double sum = 0;
    for (const JointPair& pair : pairs) sum += glm::dot(to.rest(pair.target), axes * (from.rest(pair.source) - middle));
    return sum;
  };
  // The axes stay as they are unless others are clearly better.
  glm::dmat3 best(1.0);
  double most = agreement(best) + 0.3 * std::abs(agreement(best));
  const std::array directions = {kUpwards, kForwards, kLeftwards, -kUpwards, -kForwards, -kLeftwards};
  for (const glm::dvec3& y : directions) {
    for (const glm::dvec3& x : directions) {
      const glm::dmat3 axes(x, y, glm::cross(x, y));
      if (glm::dot(x, y) != 0 || agreement(axes) <= most) continue;
      best = axes;
      most = agreement(axes);
    }
  }
  return best;
}

BodyPairing PairCreatures(const Skeleton& target, const Model& source, std::span<const JointPair> pairs) {
  BodyPairing pairing{.target = {RigidSkeleton(target)}, .source = {RigidSkeleton(source.skeleton)}};
  const JointPair hips = FindHips(pairing.target.skeleton, pairs);
  pairing.target.hips = hips.target;
  pairing.source.hips = hips.source;
  pairing.map.links.push_back({hips.target, kNoJoint, hips.source});
  AddPairs(pairing.target.skeleton, pairs, pairing.map);
  FindLegs(LowestRest(pairing.target.skeleton, pairs, &JointPair::target), pairing);

  for (const auto& [body, side] :
       {std::pair(&pairing.target, &JointPair::target), {&pairing.source, &JointPair::source}}) {
    const glm::dvec3 place = body->skeleton.rest(body->hips);
    body->t_pose.assign(body->skeleton.size(), kNoTurn);
    body->home = body->legs.empty() ? place : Across(kUpwards, place);
    body->leg_length = body->legs.empty() ? SpreadOf(*body, pairs, side) : place.y - body->AnkleHeight();
  }
  if (!(pairing.target.leg_length > 0 && pairing.source.leg_length > 0))
    pairing.target.leg_length = pairing.source.leg_length = 1;

  const std::vector<RigidPose> clips = SamplePoses(pairing.source.skeleton, source.clips);
  if (!source.is_motion_capture || clips.empty()) return pairing;
  for (Leg& leg : pairing.source.legs) {
    std::vector<double> heights;
    heights.reserve(clips.size());
    for (const RigidPose& pose : clips) heights.push_back(pose[leg.limb.end].position.y);
    leg.ankle_height = leg.ball_height = Percentile(std::move(heights), 0.1);
  }
  return pairing;
}

}  // namespace posecast
