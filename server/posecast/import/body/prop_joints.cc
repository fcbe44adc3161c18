#include "posecast/import/body/prop_joints.h"

#include <algorithm>
#include <cmath>

#include "posecast/base/assert.h"
#include "posecast/import/model/model.h"
#include "posecast/import/model/pose_error.h"

namespace posecast {
namespace {

// Returns the distance from `point` to the line segment between `from` and `to`.
double DistanceToBone(const glm::dvec3& point, const glm::dvec3& from, const glm::dvec3& to) {
  const glm::dvec3 bone = to - from;
  const double share = std::clamp(glm::dot(point - from, bone) / std::max(glm::dot(bone, bone), 1e-30), 0.0, 1.0);
  return glm::distance(point, from + share * bone);
}

// Judges whether a joint's skin is a prop, from the shape of the skin and where it is on the body.
class PropJointFinder {
 public:
  PropJointFinder(const Skeleton& skeleton, const BodyParts& parts, std::span<const std::vector<glm::dvec3>> skins)
      : skeleton_(skeleton),
        parts_(parts),
        skins_(skins),
        rest_(RestMatrices(skeleton)),
        extent_(PoseError(skeleton).extent()),
        limb_ends_(parts.hands),
        boxes_(skins.size()),
        depths_(skins.size()) {
    limb_ends_.insert(limb_ends_.end(), parts.feet.begin(), parts.feet.end());
    for (int joint = 0; joint < skeleton.size(); ++joint) {
      if (!skins[joint].empty()) boxes_[joint] = OrientedBox(skins[joint], glm::dmat3(1.0));
      if (skeleton[joint].parent != kNoJoint) depths_[joint] = depths_[skeleton[joint].parent] + 1;
    }
  }

  // Whether the joint is a hand, a foot or the head, or is an ancestor of one.
  bool LeadsToExtremity(int joint) const {
    const auto leads_to = [&](int end) { return end != kNoJoint && (joint == end || skeleton_.IsAbove(joint, end)); };
    return leads_to(parts_.head) || std::ranges::any_of(limb_ends_, leads_to);
  }

  // Whether the joint's skin is a prop. `holder` is the nearest joint above it that leads to an extremity, or kNoJoint.
  bool IsProp(int joint, int holder) const {
    const OrientedBox& box = boxes_[joint];
    // Skip what hangs from a foot, which is a toe, or from a hand, where FindHelperJoints tells props from fingers.
    if (!IsSlim(box) || box.length() < kSmallestProp * extent_ || std::ranges::count(limb_ends_, holder) > 0)
      return false;
    if (const int end = EndOfLimb(holder); end != kNoJoint) return SticksOutOfLimb(joint, holder, end);
    if (HasTwin(joint)) return false;
    if (!IsCentral(PositionOf(joint))) return true;

    // On the body's midline, rule out a tail, which extends away from its joint, and a shell or a belly, which is too
    // bulky to be a rod or a plate.
    const bool grows_from_joint = box.GapTo(PositionOf(joint)) < box.length() / 4 &&
                                  glm::distance(PositionOf(joint), box.middle()) > box.length() / 4;
    const bool is_rod_or_plate = box.width() < 0.3 * box.length() || box.thickness() < 0.2 * box.length();
    return !grows_from_joint && is_rod_or_plate;
  }

 private:
  glm::dvec3 PositionOf(int joint) const { return rest_[joint][3]; }

  // Returns the hand or foot of the arm or leg that the joint is in, or kNoJoint if it is in the trunk.
  int EndOfLimb(int joint) const {
    const auto is_below = [&](int end) { return joint != kNoJoint && skeleton_.IsAbove(joint, end); };
    if (std::ranges::count_if(limb_ends_, is_below) != 1 || (parts_.head != kNoJoint && is_below(parts_.head)))
      return kNoJoint;
    return *std::ranges::find_if(limb_ends_, is_below);
  }

  // Whether any of the joint's skin is far from the limb's bones between `holder` and `end`. The skin of a twist joint
  // stays close to them.
  bool SticksOutOfLimb(int joint, int holder, int end) const {
    return std::ranges::any_of(skins_[joint], [&](const glm::dvec3& point) {
      for (int below = end; below != holder; below = skeleton_[below].parent) {
        if (DistanceToBone(point, PositionOf(skeleton_[below].parent), PositionOf(below)) <= kLeastOverhang * extent_)
          return false;
      }
      return true;
    });
  }

  // Whether `joint` is one of a pair, as limbs, wings and ears are: another joint at its depth has skin of equal
  // length.
  bool HasTwin(int joint) const {
    for (int other = 0; other < skeleton_.size(); ++other) {
      if (other != joint && depths_[other] == depths_[joint] && LeadsToExtremity(other) == LeadsToExtremity(joint) &&
          std::abs(boxes_[other].length() - boxes_[joint].length()) < 0.03 * boxes_[joint].length())
        return true;
    }
    return false;
  }

  // Whether the point lies in the plane that divides the body's left from its right.
  bool IsCentral(const glm::dvec3& point) const {
    const auto thigh_of = [&](int joint) {
      // Some legs start with a joint that lies at the hips themselves.
      int thigh = joint;
      for (; joint != parts_.hips; joint = skeleton_[joint].parent) {
        if (glm::distance(PositionOf(joint), PositionOf(parts_.hips)) > 0.01 * extent_) thigh = joint;
      }
      return PositionOf(thigh);
    };
    const glm::dvec3 left = thigh_of(parts_.feet[0]);
    const glm::dvec3 right = thigh_of(parts_.feet[1]);
    return std::abs(glm::dot(point - (left + right) / 2.0, left - right)) <=
           0.03 * extent_ * glm::distance(left, right);
  }

  const Skeleton& skeleton_;
  const BodyParts& parts_;
  std::span<const std::vector<glm::dvec3>> skins_;
  std::vector<glm::mat4> rest_;
  double extent_;
  std::vector<int> limb_ends_;      // The hands and the feet.
  std::vector<OrientedBox> boxes_;  // The box around each joint's skin.
  std::vector<int> depths_;         // The number of ancestors of each joint.
};

}  // namespace

void MarkPropJoints(const Skeleton& skeleton, const BodyParts& parts, std::span<const SkinKind> kinds,
                    std::span<const std::vector<glm::dvec3>> skins, std::vector<bool>& is_helper) {
  POSECAST_ASSERT(std::ssize(kinds) == skeleton.size() && skins.size() == kinds.size() &&
                  is_helper.size() == kinds.size());
  if (!parts.has_feet()) return;
  const PropJointFinder finder(skeleton, parts, skins);

  // A branch is a joint that leads to no hand, foot or head while its parent does, with all the joints below it. In a
  // prop's branch, one joint has all the skin.
  std::vector<int> branch_of(skeleton.size(), kNoJoint);
  std::vector<int> skinned_joints(skeleton.size());
  for (int joint = 0; joint < skeleton.size(); ++joint) {
    if (finder.LeadsToExtremity(joint)) continue;
    const int parent = skeleton[joint].parent;
    branch_of[joint] = parent != kNoJoint && branch_of[parent] != kNoJoint ? branch_of[parent] : joint;
    if (kinds[joint] != SkinKind::kNone) ++skinned_joints[branch_of[joint]];
  }
  std::vector<bool> is_prop(skeleton.size());
  for (int joint = 0; joint < skeleton.size(); ++joint) {
    const int branch = branch_of[joint];
    if (branch != kNoJoint && skinned_joints[branch] == 1 && kinds[joint] == SkinKind::kRigid)
      is_prop[branch] = finder.IsProp(joint, skeleton[branch].parent);
  }
  for (int joint = 0; joint < skeleton.size(); ++joint) {
    if (branch_of[joint] != kNoJoint && is_prop[branch_of[joint]]) is_helper[joint] = true;
  }
}

}  // namespace posecast
