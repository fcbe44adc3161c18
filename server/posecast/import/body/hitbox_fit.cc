#include "posecast/import/body/hitbox_fit.h"

#include <algorithm>

#include "posecast/base/assert.h"
#include "posecast/import/body/creature.h"
#include "posecast/import/body/principal_axes.h"
#include "posecast/import/model/joint_scale.h"
#include "posecast/import/model/model.h"

namespace posecast {
namespace {

// These are fractions of the skeleton's size (RestingBody::size).
constexpr double kSmallPart = 0.09;       // A part that is shorter than this gets no capsule of its own.
constexpr double kMinBoneRadius = 0.025;  // The least radius of a capsule that is guessed from a bone.
constexpr double kMaxBoneRadius = 0.095;  // The greatest such radius.
constexpr double kHeadRadius = 0.065;
constexpr double kShortestSkull = 0.14;  // A creature's top bone is its skull, not its neck, if longer than this.

// The skeleton at rest, and which joint's hitbox covers each joint.
struct RestingBody {
  RestingBody(const Skeleton& bones, std::vector<bool> helpers, std::span<const int> joints)
      : skeleton(bones),
        is_helper(std::move(helpers)),
        chosen(joints),
        model(RestMatrices(bones)),
        owners(bones.size(), kNoJoint) {
    for (int joint = 0; joint < skeleton.size(); ++joint) {
      if (!is_helper[joint]) size = std::max(size, glm::distance(PositionOf(joint), PositionOf(0)));
    }
  }

  // Whether `joint` is a root of the body: its parent is missing, hidden or a helper.
  bool IsTop(int joint) const {
    const int parent = skeleton[joint].parent;
    return parent == kNoJoint || skeleton[parent].hidden || is_helper[parent];
  }
  // Whether the caller asked for a capsule on `joint`.
  bool IsChosen(int joint) const { return std::ranges::find(chosen, joint) != chosen.end(); }
  glm::dvec3 PositionOf(int joint) const { return model[joint][3]; }
  // Returns the scale of `joint` at rest: the metres in one unit of its local space.
  double MetresPerUnit(int joint) const { return glm::length(glm::dvec3(model[joint][0])); }

  // Decides which joints get a capsule, and assigns each small part to the capsule above it, in `owners`. `extents`
  // says how far each joint's own skin reaches from the joint, in metres.
  void ChooseOwners(std::vector<double> extents) {
    POSECAST_ASSERT(std::ssize(extents) == skeleton.size());
    for (int joint = skeleton.size() - 1; joint >= 0; --joint) {
      if (const int parent = skeleton[joint].parent; parent != kNoJoint && !is_helper[joint])
        extents[parent] =
            std::max(extents[parent], extents[joint] + glm::distance(PositionOf(joint), PositionOf(parent)));
    }
    for (int joint = 0; joint < skeleton.size(); ++joint) {
      const int parent = skeleton[joint].parent;
      // A prop that is shrunk out of sight is not part of the body, and nor is a node that only holds one.
      const bool is_stowed = !(MetresPerUnit(joint) > (parent == kNoJoint ? 0 : MetresPerUnit(parent) / 10)) &&
                             parent != kNoJoint && !skeleton[parent].hidden;
      if (skeleton[joint].hidden || is_stowed || MetresPerUnit(joint) == 0 || (is_helper[joint] && !IsChosen(joint)))
        continue;
      const bool is_top = IsTop(joint);
      const bool is_large = is_top || (extents[joint] >= kSmallPart * size && owners[parent] != kNoJoint);
      const bool owns = chosen.empty() ? is_large : IsChosen(joint);
      owners[joint] = owns ? joint : (is_top ? kNoJoint : owners[parent]);
    }
  }

  // Returns a hitbox in the joint's space, for a capsule that is given in model space.
  Hitbox MakeCapsule(int joint, const glm::dvec3& from, const glm::dvec3& to, double radius) const {
    const JointScale scale{glm::dmat3(model[joint])};
    Hitbox hitbox = scale.ToJointSpace(
        CapsuleBetween(scale.AlongAxes(from - PositionOf(joint)), scale.AlongAxes(to - PositionOf(joint)), radius));
    hitbox.name = skeleton[joint].name;
    hitbox.joint = joint;
    return hitbox;
  }

  const Skeleton& skeleton;
  std::vector<bool> is_helper;   // For each joint, whether it belongs to a prop or a rigging aid.
  std::span<const int> chosen;   // The joints that must get a capsule, or empty to choose them by size.
  std::vector<glm::mat4> model;  // Each joint's model-space matrix.
  std::vector<int> owners;       // For each joint, the joint whose capsule covers it, or kNoJoint.
  double size = 0;               // The distance from joint 0 to the furthest joint of the body, in metres.
};

// Returns a capsule along the joint's bone, for skin that is only a point or a line, as on a coarse mesh. The point
// `skin` is taken to lie on the capsule's surface.
Hitbox CapsuleAroundBone(const RestingBody& body, int joint, const glm::dvec3& skin) {
  const auto joints = body.skeleton.joints();
  const auto child = std::ranges::find(joints, joint, &Joint::parent);
  const glm::dvec3 from = body.PositionOf(joint);
  const glm::dvec3 to = child != joints.end() ? body.PositionOf(static_cast<int>(child - joints.begin())) : skin;
  const double off_bone = from != to ? glm::length(glm::cross(skin - from, glm::normalize(to - from))) : 0;
  return body.MakeCapsule(joint, from, to,
                          std::clamp(off_bone, kMinBoneRadius * body.size, kMaxBoneRadius * body.size));
}

// Returns a capsule along the points' long axis, whose radius covers three quarters of them.
Hitbox CapsuleAround(const RestingBody& body, int joint, std::span<const glm::dvec3> points) {
  POSECAST_ASSERT(!points.empty());
  // Use the middle of the points' bounds and not their mean, since vertices crowd where there is detail.
  glm::dvec3 least = points.front();
  glm::dvec3 most = least;
  for (const glm::dvec3& point : points) {
    least = glm::min(least, point);
    most = glm::max(most, point);
  }
  const glm::dvec3 middle = (least + most) / 2.0;
  const glm::dvec3 axis = LongAxis(points, middle);
  std::vector<double> along(points.size());
  std::vector<double> across(points.size());
  for (size_t i = 0; i < points.size(); ++i) {
    along[i] = glm::dot(points[i] - middle, axis);
    across[i] = glm::length(points[i] - middle - along[i] * axis);
  }
  std::ranges::sort(across);
  const double radius = across[across.size() * 3 / 4];
  if (radius < 1e-4 * body.size) return CapsuleAroundBone(body, joint, middle);
  // The capsule's round ends stick out a little, so that neighbouring capsules leave no gap.
  const auto [first, last] = std::ranges::minmax(along);
  const double inset = std::min(0.8 * radius, (last - first) / 2);
  return body.MakeCapsule(joint, middle + (first + inset) * axis, middle + (last - inset) * axis, radius);
}

// Fits a capsule to the skin of each joint that has a large part, together with the small parts below it.
std::vector<Hitbox> FitToMesh(RestingBody& body, const BodySkin& skin) {
  std::vector<std::vector<glm::dvec3>> skins = skin.body;
  std::vector<double> extents(skins.size());
  for (int joint = 0; joint < body.skeleton.size(); ++joint) {
    // A rig may ask for a ragdoll body on a prop.
    if (skins[joint].empty() && body.IsChosen(joint)) skins[joint] = skin.props[joint];
    for (const glm::dvec3& point : skins[joint])
      extents[joint] = std::max(extents[joint], glm::distance(point, body.PositionOf(joint)));
  }
  body.ChooseOwners(extents);
  std::vector<Hitbox> hitboxes;
  for (int joint = body.skeleton.size() - 1; joint >= 0; --joint) {
    const int owner = body.owners[joint];
    if (owner == joint && skins[joint].size() >= 4) hitboxes.push_back(CapsuleAround(body, joint, skins[joint]));
    if (owner != joint && owner != kNoJoint)
      skins[owner].insert(skins[owner].end(), skins[joint].begin(), skins[joint].end());
  }
  return hitboxes;
}

// Returns the joint that carries the head, given the highest joint of the body.
int FindHead(const RestingBody& body, int highest) {
  const Skeleton& skeleton = body.skeleton;
  const bool is_creature = IsCreature(skeleton, BodyParts::Of(skeleton));
  const int named = FindNamedJoint(skeleton, {"head"});
  if (is_creature && named != kNoJoint && body.owners[named] != kNoJoint) return named;
  if (highest == kNoJoint) return kNoJoint;
  // Some skeletons end in a joint that only marks the top of the head. A creature's last neck bone is shorter.
  const int parent = skeleton[highest].parent;
  const double bone = glm::distance(body.PositionOf(highest), body.PositionOf(parent));
  return bone > (is_creature ? kShortestSkull : kSmallPart) * body.size ? parent : highest;
}

// Guesses capsules from the bones alone. A bone is thicker the more it carries, and the head is a sphere.
std::vector<Hitbox> FitToBones(RestingBody& body) {
  const Skeleton& skeleton = body.skeleton;
  body.ChooseOwners(std::vector<double>(skeleton.size()));
  // For each joint, the sum of its children's positions, and in w their number.
  std::vector<glm::dvec4> ends(skeleton.size(), glm::dvec4(0.0));
  // For each joint, the total length of the large bones that it carries.
  std::vector<double> loads(skeleton.size());
  int highest = kNoJoint;
  for (int joint = skeleton.size() - 1; joint >= 0; --joint) {
    const int parent = skeleton[joint].parent;
    if (parent == kNoJoint || body.owners[joint] == kNoJoint) continue;
    if (highest == kNoJoint || body.PositionOf(joint).y > body.PositionOf(highest).y) highest = joint;
    if (body.owners[parent] != parent) continue;
    ends[parent] += glm::dvec4(body.PositionOf(joint), 1);
    if (body.owners[joint] == joint)
      loads[parent] += loads[joint] + glm::distance(body.PositionOf(joint), body.PositionOf(parent));
  }
  const int head = FindHead(body, highest);

  double lowest = 0;
  for (int joint = 0; joint < skeleton.size(); ++joint) lowest = std::min(lowest, body.PositionOf(joint).y);

  std::vector<Hitbox> hitboxes;
  for (int joint = 0; joint < skeleton.size(); ++joint) {
    // A root that rests on the ground gets no capsule. Hips may rest at the origin too, as in many BVH files, but then
    // the legs hang far below it.
    const bool is_on_ground =
        body.IsTop(joint) && glm::length(body.PositionOf(joint)) < kSmallPart * body.size && lowest > -body.size / 2;
    if (joint == head) {
      const glm::dvec3 middle = body.PositionOf(joint) + glm::dvec3(0, kHeadRadius * body.size, 0);
      hitboxes.push_back(body.MakeCapsule(joint, middle, middle, kHeadRadius * body.size));
    } else if (body.owners[joint] == joint && ends[joint].w > 0 && !is_on_ground) {
      const double radius = std::min(kMinBoneRadius * body.size + loads[joint] / 25, kMaxBoneRadius * body.size);
      hitboxes.push_back(
          body.MakeCapsule(joint, body.PositionOf(joint), glm::dvec3(ends[joint]) / ends[joint].w, radius));
    }
  }
  return hitboxes;
}

}  // namespace

Hitbox CapsuleBetween(const glm::dvec3& from, const glm::dvec3& to, double radius) {
  Hitbox hitbox{.offset = {(from + to) / 2.0}, .radius = static_cast<float>(radius)};
  const double length = glm::distance(from, to);
  if (length == 0) return hitbox;
  const glm::dvec3 axis = (to.y < from.y ? from - to : to - from) / length;
  hitbox.offset.rotation = glm::normalize(glm::dquat(1 + axis.y, axis.z, 0, -axis.x));
  hitbox.half_extents.y = static_cast<float>(length / 2);
  return hitbox;
}

std::vector<Hitbox> FitHitboxesToBones(const Skeleton& skeleton, const BodySkin& skin) {
  RestingBody body(skeleton, skin.is_helper, {});
  return FitToBones(body);
}

std::vector<Hitbox> FitHitboxes(const Skeleton& skeleton, const BodySkin& skin, std::span<const int> joints) {
  RestingBody body(skeleton, skin.is_helper, joints);
  std::vector<Hitbox> hitboxes = FitToMesh(body, skin);
  if (joints.empty()) return hitboxes.empty() ? FitHitboxesToBones(skeleton, skin) : hitboxes;
  for (Hitbox& guess : FitHitboxesToBones(skeleton, skin)) {
    if (body.IsChosen(guess.joint) && std::ranges::find(hitboxes, guess.joint, &Hitbox::joint) == hitboxes.end())
      hitboxes.push_back(std::move(guess));
  }
  return hitboxes;
}

}  // namespace posecast
