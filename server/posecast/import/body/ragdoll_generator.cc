#include "posecast/import/body/ragdoll_generator.h"

#include <algorithm>
#include <ranges>

#include "posecast/base/assert.h"
#include "posecast/import/body/helper_joints.h"
#include "posecast/import/body/hitbox_fit.h"
#include "posecast/import/model/model.h"

namespace posecast {
namespace {

// The least distance between two bodies of a spine, as a fraction of the skeleton's size.
constexpr double kMinSpineSpacing = 0.12;
constexpr size_t kMaxGeneratedBodies = 48;
constexpr size_t kMaxBodiesInLimb = 6;  // In bodies. A longer chain is a tentacle, and is treated as a spine.
constexpr size_t kMaxSampledPoses = 400;

// Bounds on a generated joint's limits, in degrees of twist, sway and bend. The limits start at `least`, and widen to
// cover the clips' movement, up to `most`.
struct AngleRange {
  glm::dvec3 least;
  glm::dvec3 most;
};
constexpr std::array<AngleRange, 4> kAngleRanges = {{
    {{15, 15, 20}, {35, 25, 35}},  // Role::kSpine
    {{15, 30, 30}, {35, 60, 95}},  // Role::kBall
    {{3, 1, 100}, {10, 5, 130}},   // Role::kHinge
    {{10, 15, 25}, {25, 25, 45}},  // Role::kEnd
}};

glm::dquat TurnOfJoint(const glm::mat4& joint) { return glm::dquat(Decompose(joint).rotation); }

// Returns the direction of the part of `vector` that is perpendicular to `axis`, or any perpendicular if there is no
// such part.
glm::dvec3 DirectionAcross(const glm::dvec3& axis, const glm::dvec3& vector) {
  for (const glm::dvec3& wanted : {vector, glm::dvec3(1, 0, 0)}) {
    const glm::dvec3 across = wanted - axis * glm::dot(wanted, axis);
    if (glm::length(across) > 1e-3 * glm::length(wanted)) return glm::normalize(across);
  }
  return glm::normalize(glm::cross(axis, glm::dvec3(0, 1, 0)));
}

// Returns the body's child if it has exactly one, and otherwise kNoBody.
int OnlyChildOf(std::span<const RagdollBody> bodies, int body) {
  if (body == kNoBody || std::ranges::count(bodies, body, &RagdollBody::parent) != 1) return kNoBody;
  return static_cast<int>(std::ranges::find(bodies, body, &RagdollBody::parent) - bodies.begin());
}

}  // namespace

RagdollGenerator::RagdollGenerator(const Rig& rig, const BodySkin& skin)
    : rig_(rig), skin_(skin), parts_(BodyParts::Of(rig.skeleton())), rest_(RestMatrices(rig.skeleton())) {
  for (int joint = 0; joint < rig.skeleton().size(); ++joint) {
    if (!skin.is_helper[joint]) size_ = std::max(size_, glm::distance(RestPosition(joint), RestPosition(0)));
  }
}

std::vector<int> RagdollGenerator::ChooseJoints() const {
  std::vector<Hitbox> shapes = FitHitboxes(rig_.skeleton(), skin_);
  // Leave out fingers and toes, which would make a limb fork, and so pass for a trunk.
  std::erase_if(shapes, [&](const Hitbox& shape) { return IsDigit(shape.joint); });
  std::ranges::sort(shapes, {}, &Hitbox::joint);
  const std::vector<RagdollBody> parts = AssignParents(std::move(shapes));
  std::vector<int> joints;
  for (int first = 0; first < std::ssize(parts); ++first) {
    if (parts[first].parent > 0 && OnlyChildOf(parts, parts[first].parent) != kNoBody) continue;
    std::vector<int> chain = {first};
    while (first > 0 && OnlyChildOf(parts, chain.back()) != kNoBody) chain.push_back(OnlyChildOf(parts, chain.back()));
    const bool is_limb = first > 0 && chain.size() <= kMaxBodiesInLimb && RoleOf(parts, first) != Role::kSpine;
    for (int& link : chain) link = parts[link].shape.joint;
    std::ranges::copy(is_limb ? ChooseLimbJoints(chain) : ChooseSpineJoints(chain), std::back_inserter(joints));
  }
  // Parents sort first, so the joints that go over the limit are all below joints that are kept.
  std::ranges::sort(joints);
  joints.resize(std::min(joints.size(), kMaxGeneratedBodies));
  return joints;
}

// Whether the joint is in one of several fingers or toes. The long fingers of a wing do not count.
bool RagdollGenerator::IsDigit(int joint) const {
  const Skeleton& skeleton = rig_.skeleton();
  const auto is_digit_of = [&](int end, double reach) {
    if (!skeleton.IsAbove(end, joint) || glm::distance(RestPosition(end), RestPosition(joint)) > reach) return false;
    for (int other = end + 1; other < skeleton.size(); ++other) {
      const int fork = skeleton[other].parent;
      if (skeleton.IsAbove(end, other) && !skin_.is_helper[other] && other != joint &&
          !skeleton.IsAbove(other, joint) && skeleton.IsAbove(fork, joint))
        return true;
    }
    return false;
  };
  return std::ranges::any_of(parts_.hands,
                             [&](int hand) { return is_digit_of(hand, HandReach(skeleton, rest_, hand)); }) ||
         (parts_.has_feet() && std::ranges::any_of(parts_.feet, [&](int foot) { return is_digit_of(foot, HUGE_VAL); }));
}

// Whether a limb's first bone is a collar bone. An arm has two long bones above its hand, so a third bone before them
// is a collar bone, even if it is just as long.
bool RagdollGenerator::StartsWithCollarBone(std::span<const int> limb) const {
  if (limb.size() < 3) return false;
  const auto is_below_third = [&](int hand) { return rig_.skeleton().IsAbove(limb[2], hand); };
  return std::ranges::any_of(parts_.hands, is_below_third) &&
         glm::distance(RestPosition(limb[0]), RestPosition(limb[1])) <
             1.2 * glm::distance(RestPosition(limb[1]), RestPosition(limb[2]));
}

// Returns the joints of a limb's two longest consecutive bones, and of the hand or foot after them.
std::vector<int> RagdollGenerator::ChooseLimbJoints(std::vector<int> chain) const {
  if (StartsWithCollarBone(chain)) chain.erase(chain.begin());
  if (chain.size() <= 3) return chain;
  const int first = std::ranges::max(std::views::iota(0, static_cast<int>(chain.size()) - 2), {}, [&](int i) {
    return glm::distance(RestPosition(chain[i]), RestPosition(chain[i + 1])) +
           glm::distance(RestPosition(chain[i + 1]), RestPosition(chain[i + 2]));
  });
  return {chain[first], chain[first + 1], chain[first + 2]};
}

// Keeps the spine's last joint. Then walks back to the start, keeping each joint that is far enough from the last kept.
std::vector<int> RagdollGenerator::ChooseSpineJoints(const std::vector<int>& chain) const {
  std::vector<int> kept;
  for (const int joint : std::views::reverse(chain)) {
    if (kept.empty() || glm::distance(RestPosition(joint), RestPosition(kept.back())) >= kMinSpineSpacing * size_)
      kept.push_back(joint);
  }
  return kept;
}

std::vector<RagdollBody> RagdollGenerator::MakeBodies(std::vector<Hitbox> shapes) const {
  std::vector<RagdollBody> bodies = AssignParents(std::move(shapes));
  const JointRotations rotations = SampleRotations(bodies);
  for (int body = 1; body < std::ssize(bodies); ++body) bodies[body].limits = LimitsOf(bodies, body, rotations);
  return bodies;
}

// Makes a body of each shape, and gives it its parent. The root is the body with the most bodies below it. Any other
// body without an ancestor is attached to the nearest body in the root's subtree.
std::vector<RagdollBody> RagdollGenerator::AssignParents(std::vector<Hitbox> shapes) const {
  POSECAST_ASSERT(std::ranges::is_sorted(shapes, {}, &Hitbox::joint));
  const Skeleton& skeleton = rig_.skeleton();
  const auto count_below = [&](const Hitbox& top) {
    return std::ranges::count_if(shapes, [&](const Hitbox& shape) { return skeleton.IsAbove(top.joint, shape.joint); });
  };
  if (shapes.empty()) return {};
  const int root = std::ranges::max(shapes, {}, count_below).joint;
  const auto detached = std::ranges::stable_partition(
      shapes, [&](const Hitbox& shape) { return shape.joint == root || skeleton.IsAbove(root, shape.joint); });
  const int trunk = static_cast<int>(shapes.size() - detached.size());

  std::vector<RagdollBody> bodies;
  bodies.reserve(shapes.size());
  for (const Hitbox& shape : shapes) {
    RagdollBody body{shape};
    for (int other = 0; other < std::ssize(bodies); ++other) {
      if (skeleton.IsAbove(bodies[other].shape.joint, shape.joint)) body.parent = other;
    }
    body.is_loose = body.parent == kNoBody;
    if (body.is_loose && !bodies.empty())
      body.parent = std::ranges::min(std::views::iota(0, trunk), {}, [&](int other) {
        return glm::distance(CentreOf(shapes[other]), RestPosition(shape.joint));
      });
    bodies.push_back(body);
  }
  return bodies;
}

RagdollGenerator::JointRotations RagdollGenerator::SampleRotations(std::span<const RagdollBody> bodies) const {
  const Skeleton& skeleton = rig_.skeleton();
  JointRotations rotations(bodies.size());
  const auto note = [&](std::span<const glm::mat4> model) {
    for (size_t body = 0; body < bodies.size(); ++body)
      rotations[body].push_back(TurnOfJoint(model[bodies[body].shape.joint]));
  };
  note(rest_);

  std::vector<Transform> local(skeleton.size());
  std::vector<glm::mat4> model(skeleton.size());
  const size_t clips = std::min(rig_.clips.size(), kMaxSampledPoses);
  for (const RigClip& clip : std::span(rig_.clips).first(clips)) {
    const size_t keys = clip.keys->key_count();
    for (size_t key = 0; key < keys; key += 1 + keys * clips / kMaxSampledPoses) {
      for (int joint = 0; joint < skeleton.size(); ++joint) local[joint] = clip.keys->Key(skeleton, key, joint);
      ToModelSpace(skeleton, local, model);
      note(model);
    }
  }
  return rotations;
}

// Classifies a body by its position in its limb. A limb is a chain that starts at a body where several chains meet.
RagdollGenerator::Role RagdollGenerator::RoleOf(std::span<const RagdollBody> bodies, int body) const {
  int first = body;
  int depth = 0;
  for (; bodies[first].parent > 0 && OnlyChildOf(bodies, bodies[first].parent) != kNoBody; ++depth)
    first = bodies[first].parent;
  int last = first;
  int length = 1;
  for (; OnlyChildOf(bodies, last) != kNoBody; ++length) last = OnlyChildOf(bodies, last);

  const bool forks = std::ranges::count(bodies, last, &RagdollBody::parent) > 1;
  // Necks and tails lie in the plane of symmetry.
  const bool is_central =
      std::abs(RestPosition(bodies[last].shape.joint).x - RestPosition(bodies[0].shape.joint).x) < size_ / 100;
  if (forks || is_central) return Role::kSpine;
  if (depth == 0) return bodies[body].is_loose && length == 1 ? Role::kEnd : Role::kBall;
  return depth == 1 ? Role::kHinge : Role::kEnd;
}

// Returns limits that cover how the clips move the body. Their frame has x along the bone, and z on the axis about
// which the joint bends most, signed so that its usual bend is positive.
JointLimits RagdollGenerator::LimitsOf(std::span<const RagdollBody> bodies, int body,
                                       const JointRotations& rotations) const {
  POSECAST_ASSERT(bodies[body].parent != kNoBody && bodies[body].parent < body);
  const Role role = RoleOf(bodies, body);
  const int parent = bodies[body].parent;
  const int child = OnlyChildOf(bodies, body);
  const glm::dvec3 pivot = RestPosition(bodies[body].shape.joint);
  const glm::dvec3 end = child != kNoBody ? RestPosition(bodies[child].shape.joint) : CentreOf(bodies[body].shape);
  const glm::dvec3 bone = end != pivot ? glm::normalize(end - pivot) : glm::dvec3(0, 1, 0);
  const glm::dvec3 upper = pivot - RestPosition(bodies[parent].shape.joint);
  const glm::dvec3 straight = role == Role::kHinge && glm::length(upper) > 0 ? glm::normalize(upper) : bone;

  // If no clip shows which way a joint bends, a leg bends backwards, and any other limb forwards.
  const bool is_leg = pivot.y < RestPosition(bodies[0].shape.joint).y && bone.y < -0.7;
  const glm::dvec3 hint = 0.05 * glm::cross(bone, glm::dvec3(0, 0, is_leg ? -1 : 1));
  glm::dvec3 sum = hint;
  glm::dmat3 spread = glm::outerProduct(hint, hint);
  for (size_t pose = 0; pose < rotations[body].size(); ++pose) {
    const glm::dquat turn = rotations[parent][0] * glm::conjugate(rotations[parent][pose]) * rotations[body][pose] *
                            glm::conjugate(rotations[body][0]);
    const glm::dvec3 swing = glm::cross(straight, turn * bone);
    sum += swing;
    spread += glm::outerProduct(swing, swing);
  }
  glm::dvec3 z = DirectionAcross(bone, sum);
  for (int round = 0; round < 16 && role != Role::kHinge; ++round) z = DirectionAcross(bone, spread * z);

  const glm::dquat frame = glm::quat_cast(glm::dmat3(bone, glm::cross(z, bone), z));
  const auto& [least, most] = kAngleRanges[static_cast<size_t>(role)];
  JointLimits limits{glm::conjugate(rotations[parent][0]) * frame, glm::conjugate(rotations[body][0]) * frame,
                     -glm::radians(least), glm::radians(least)};
  for (size_t pose = 0; pose < rotations[body].size(); ++pose) {
    const glm::dvec3 angles = glm::clamp(limits.AnglesBetween(rotations[parent][pose], rotations[body][pose]),
                                         -glm::radians(most), glm::radians(most));
    limits.least = glm::min(limits.least, angles);
    limits.most = glm::max(limits.most, angles);
  }
  if (role == Role::kHinge) {
    // A hinge cannot open further than straight.
    const double bent = std::atan2(glm::dot(glm::cross(straight, bone), z), glm::dot(straight, bone));
    limits.least.z = std::min(-bent, 0.0);
    limits.most.z = std::max(std::min(limits.most.z, glm::radians(most.z) - bent), 0.0);
  }
  return limits;
}

}  // namespace posecast
