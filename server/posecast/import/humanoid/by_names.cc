// Recognises a humanoid from the names of its joints.
#include <algorithm>

#include "posecast/import/humanoid/recognisers.h"

namespace posecast {
namespace {

// The names of the three joints of an arm or of a leg. Ambiguous words are left out: "shoulder" may be a collar bone or
// an upper arm, and "leg" a thigh or a shin. Those joints are found by their order instead.
struct LimbNames {
  JointName::Words upper;
  JointName::Words middle;
  JointName::Words end;
};

// Looks up the joints of one side of a skeleton, or of its middle.
class NameFinder {
 public:
  NameFinder(const NamedSkeleton& skeleton, int side) : skeleton_(skeleton), side_(side) {}

  // Returns the joints whose names contain one of `parts`, parents first.
  std::vector<int> All(JointName::Words parts) const {
    std::vector<int> found;
    for (int joint = 0; joint < skeleton_.size(); ++joint) {
      const JointName& name = skeleton_.names[joint];
      if (IsBone(joint) && name.side() == side_ && name.Contains(parts)) found.push_back(joint);
    }
    return found;
  }

  // Returns the first of `joints` that is below `above`, or kNoJoint.
  int FirstBelow(std::span<const int> joints, int above) const {
    const auto found =
        std::ranges::find_if(joints, [&](int joint) { return skeleton_.skeleton.IsAbove(above, joint); });
    return above != kNoJoint && found != joints.end() ? *found : kNoJoint;
  }

  HumanoidLimb Limb(const LimbNames& names) const {
    const std::vector<int> middles = All(names.middle);
    const std::vector<int> ends = All(names.end);
    HumanoidLimb limb;
    for (size_t i = 0; i < middles.size() && limb.end == kNoJoint; ++i) limb.end = FirstBelow(ends, middles[i]);
    if (limb.end == kNoJoint && !ends.empty()) limb.end = ends.front();
    if (limb.end == kNoJoint && !middles.empty()) limb.end = FarthestChild(middles.front());
    limb.middle = JointBefore(limb.end, middles);
    limb.upper = JointBefore(limb.middle, All(names.upper));
    return limb;
  }

  // Returns the joint that comes before `joint` in its limb: the first of `named` that is above it; or else the first
  // that hangs elsewhere; or else its nearest ancestor on the same side.
  int JointBefore(int joint, std::vector<int> named) const {
    if (joint == kNoJoint) return kNoJoint;
    const Skeleton& tree = skeleton_.skeleton;
    std::erase_if(named, [&](int each) { return each == joint || tree.IsAbove(joint, each); });
    const auto above = std::ranges::find_if(named, [&](int each) { return tree.IsAbove(each, joint); });
    if (above != named.end()) return *above;
    int ancestor = skeleton_.parent(joint);
    while (ancestor != kNoJoint && (!IsBone(ancestor) || skeleton_.Distance(ancestor, joint) == 0))
      ancestor = skeleton_.parent(ancestor);
    if (ancestor != kNoJoint && skeleton_.names[ancestor].side() == side_) return ancestor;
    return named.empty() ? kNoJoint : named.front();
  }

  // Returns the child of `parent` that is farthest from it, or kNoJoint.
  int FarthestChild(int parent) const {
    int farthest = parent;
    for (int joint = parent + 1; joint < skeleton_.size(); ++joint) {
      if (skeleton_.parent(joint) == parent && !skeleton_.names[joint].is_twist() &&
          skeleton_.Distance(joint, parent) > skeleton_.Distance(farthest, parent))
        farthest = joint;
    }
    return farthest == parent ? kNoJoint : farthest;
  }

 private:
  bool IsBone(int joint) const {
    return skeleton_.is_body[joint] && !skeleton_.names[joint].is_twist() && !skeleton_.names[joint].is_tip();
  }

  const NamedSkeleton& skeleton_;
  int side_;
};

// Returns the joint that is called the head. Rigify calls it the last joint of the spine.
int FindHead(const NameFinder& middle) {
  const std::vector<int> necks = middle.All({"neck", "spine"});
  const std::vector<int> heads = middle.All({"head", "skull"});
  for (const int neck : necks) {
    if (const int head = middle.FirstBelow(heads, neck); head != kNoJoint) return head;
  }
  if (!heads.empty()) return heads.front();
  return necks.empty() ? kNoJoint : necks.back();
}

}  // namespace

Humanoid RecogniseByNames(const NamedSkeleton& skeleton) {
  const NameFinder middle(skeleton, kNoSide);
  Humanoid humanoid{.evidence = Humanoid::Evidence::kNames, .head = FindHead(middle)};
  humanoid.jaw = middle.FirstBelow(middle.All({"jaw"}), humanoid.head);
  for (const int side : {kLeft, kRight}) {
    const NameFinder finder(skeleton, side);
    HumanoidSide& found = humanoid.sides[side];
    found.arm = finder.Limb({{"upperarm", "uparm", "armupper", "shldr", "humerus"},
                             {"forearm", "lowerarm", "lowarm", "armlower", "elbow", "radius"},
                             {"hand", "wrist", "fist", "palm"}});
    found.leg = finder.Limb({{"thigh", "upleg", "upperleg", "legupper", "femur"},
                             {"calf", "shin", "knee", "lowerleg", "lowleg", "leglower", "tibia"},
                             {"foot", "ankle"}});
    found.collar = finder.JointBefore(found.arm.upper, finder.All({"clavicle", "collar", "shoulder"}));
    found.toes = finder.FirstBelow(finder.All({"toe", "ball"}), found.leg.end);
    if (found.toes == kNoJoint && found.leg.end != kNoJoint) found.toes = finder.FarthestChild(found.leg.end);

    std::vector<int> eyes = finder.All({"eye"});
    std::erase_if(eyes, [&](int joint) { return skeleton.names[joint].Contains({"lid", "brow", "lash", "blink"}); });
    found.eye = finder.FirstBelow(eyes, humanoid.head);
  }
  return humanoid;
}

}  // namespace posecast
