#include "posecast/import/body/helper_joints.h"

#include <algorithm>
#include <map>
#include <set>

#include "posecast/base/assert.h"
#include "posecast/import/model/model.h"
#include "posecast/import/model/pose_error.h"

namespace posecast {
namespace {

// Words in a joint's name that mark it as a prop's.
constexpr auto kPropWords = std::to_array<std::string_view>(
    {"arrow",    "attach", "attachment", "axe",    "backpack", "bow",      "cape",   "cloak",
     "crossbow", "dagger", "gun",        "hammer", "handslot", "holster",  "item",   "knife",
     "mace",     "pistol", "prop",       "quiver", "rifle",    "scabbard", "sheath", "shield",
     "slot",     "socket", "spear",      "staff",  "sword",    "torch",    "wand",   "weapon"});
// Words that mark a joint as a *control*: one that animators pose the rig with, such as an IK target.
constexpr auto kControlWords =
    std::to_array<std::string_view>({"aim", "camera", "control", "controller", "ctl", "ctrl", "effector", "goal",
                                     "helper", "ik", "mch", "pole", "poletarget", "target"});
// Words that mark a control as possibly being the real hand, foot or head. See IsBareControl().
constexpr auto kExtremityWords = std::to_array<std::string_view>({"foot", "hand", "head", "toe", "toes"});

// These are fractions of the skeleton's size (PoseError::extent()).
constexpr double kCoincidentDistance = 0.03;  // Points that are closer than this count as being in the same place.
constexpr double kShortestLimb = 0.2;

// No limb or tail starts this far from the joint that it hangs from, as a fraction of the distance from the feet to the
// head.
constexpr double kLongestAttachment = 0.3;

// A summary of one joint and all the joints below it.
struct Subtree {
  bool has_body_part = false;  // Whether the subtree has the main root, a hand, a foot or the head.
  bool has_skin = false;
  int bones_in_a_row = 0;  // The number of bones in its longest chain, not counting controls.
  double length = 0;       // The length of its longest chain in metres, not counting controls.
};

// Holds the measurements of one skeleton, from which FindHelperJoints decides.
class HelperFinder {
 public:
  HelperFinder(const Skeleton& skeleton, const BodyParts& parts, std::span<const SkinKind> skins)
      : skeleton_(skeleton),
        parts_(parts),
        skins_(skins),
        rest_(RestMatrices(skeleton)),
        extent_(PoseError(skeleton).extent()),
        has_mesh_(std::ranges::count(skins, SkinKind::kNone) < std::ssize(skins)) {
    CollectNameWords();
    MeasureSubtrees();
  }

  // Returns whether each joint is a helper.
  std::vector<bool> Run() const {
    const float ground = std::ranges::min(rest_, {}, [](const glm::mat4& joint) { return joint[3].y; })[3].y;
    std::vector<bool> is_helper(skeleton_.size());
    std::vector<bool> is_cut_off(skeleton_.size());     // The joint is a helper, and so are all below it.
    std::vector<bool> is_above_body(skeleton_.size());  // Neither the joint nor any above it is in the body.
    for (int joint = 0; joint < skeleton_.size(); ++joint) {
      const int parent = skeleton_[joint].parent;
      const bool is_top = parent == kNoJoint || is_above_body[parent];
      const bool is_control = IsBareControl(joint);
      is_above_body[joint] = is_top && (skeleton_[joint].hidden || is_control ||
                                        rest_[joint][3].y - ground < kCoincidentDistance * extent_);
      const bool is_spare = (is_control || is_top) && !HoldsLimb(joint);
      is_cut_off[joint] = (parent != kNoJoint && is_cut_off[parent]) ||
                          (!subtrees_[joint].has_body_part && (is_spare || HasWord(joint, kPropWords) ||
                                                               IsBeyondOneHand(joint) || FloatsBesideBody(joint)));
      is_helper[joint] = is_cut_off[joint] || (is_control && is_top);
    }
    return is_helper;
  }

 private:
  double Distance(int a, int b) const { return glm::distance(rest_[a][3], rest_[b][3]); }

  // Whether the name of `joint` contains one of the words in `any`.
  bool HasWord(int joint, std::span<const std::string_view> any) const {
    return std::ranges::find_first_of(words_[joint], any) != words_[joint].end();
  }

  // Fills `words_`. It drops any word that nearly every joint has, which is the name of the character or its rig and
  // says nothing of the joint.
  void CollectNameWords() {
    std::map<std::string, int> counts;
    for (const Joint& joint : skeleton_.joints()) {
      const std::vector<std::string> words = SplitIntoWords(joint.hidden ? "" : WithoutNamespace(joint.name));
      for (const std::string& word : words_.emplace_back(words.begin(), words.end())) ++counts[word];
    }
    const auto visible = std::ranges::count(skeleton_.joints(), false, &Joint::hidden);
    for (std::set<std::string>& words : words_)
      std::erase_if(words, [&](const std::string& word) { return 5 * counts[word] > 4 * visible; });
  }

  // Whether `joint` is only a control: it is named as one, and is not part of the body. Many rigs skin a foot to its IK
  // control, which then counts as the foot. A rigid piece of mesh on any other control is just the animator's handle.
  bool IsBareControl(int joint) const {
    if (!HasWord(joint, kControlWords) || skins_[joint] == SkinKind::kSmooth) return false;
    if (skins_[joint] == SkinKind::kNone || !HasWord(joint, kExtremityWords)) return true;
    for (int other = 0; other < skeleton_.size(); ++other) {
      if (skins_[other] != SkinKind::kNone && !HasWord(other, kControlWords) &&
          Distance(joint, other) < kCoincidentDistance * extent_)
        return true;
    }
    return false;
  }

  // Fills `subtrees_`, working from the leaves up.
  void MeasureSubtrees() {
    subtrees_.resize(skeleton_.size());
    std::vector<int> body_parts = {MainRoot(skeleton_), parts_.feet[0], parts_.feet[1], parts_.head};
    std::ranges::copy_if(parts_.hands, std::back_inserter(body_parts),
                         [&](int hand) { return !HasWord(hand, kPropWords); });
    for (const int joint : body_parts) {
      if (joint != kNoJoint) subtrees_[joint].has_body_part = true;
    }
    for (int joint = skeleton_.size() - 1; joint >= 0; --joint) {
      Subtree& own = subtrees_[joint];
      const bool is_control = IsBareControl(joint);
      own.has_skin |= skins_[joint] != SkinKind::kNone && !is_control;
      const int parent = skeleton_[joint].parent;
      if (parent == kNoJoint) continue;
      const bool is_bone = !is_control && !HasWord(parent, kControlWords);
      Subtree& above = subtrees_[parent];
      above.has_body_part |= own.has_body_part;
      above.has_skin |= own.has_skin;
      above.bones_in_a_row = std::max(above.bones_in_a_row, own.bones_in_a_row + (is_bone ? 1 : 0));
      above.length = std::max(above.length, own.length + (is_bone ? Distance(joint, parent) : 0));
    }
  }

  // Whether `joint` or a joint below it has skin. Without a mesh: whether it starts a chain as long as a limb.
  bool HoldsLimb(int joint) const {
    const Subtree& own = subtrees_[joint];
    return has_mesh_ ? own.has_skin : own.bones_in_a_row >= 2 && own.length >= kShortestLimb * extent_;
  }

  // Whether `joint` looks like a pole vector or an IK target: it is far from its parent in the body, and has neither
  // skin nor a limb's bones below it.
  bool FloatsBesideBody(int joint) const {
    const int parent = skeleton_[joint].parent;
    const Subtree& own = subtrees_[joint];
    if (!parts_.has_feet() || parts_.head == kNoJoint || parent == kNoJoint || !subtrees_[parent].has_body_part ||
        std::ranges::count(parts_.hands, parent) > 0 || own.has_skin || own.bones_in_a_row > 1)
      return false;
    // A joint that marks the top of a large head is in line with the trunk.
    const glm::vec3 offset = rest_[joint][3] - rest_[parent][3];
    const glm::vec3 trunk = rest_[parent][3] - rest_[parts_.hips][3];
    if (parent == parts_.head && glm::dot(offset, trunk) > 0.7f * glm::length(offset) * glm::length(trunk))
      return false;
    return Distance(joint, parent) > std::max(own.length, kLongestAttachment * Distance(parts_.head, parts_.feet[0]));
  }

  // Whether `hand` seems to be part of a wing, spread or folded: it has a joint beyond finger reach that is in line
  // with the forearm. A blade would be gripped across that line.
  bool HasWingTip(int hand) const {
    const glm::vec3 forearm = rest_[hand][3] - rest_[skeleton_[hand].parent][3];
    for (int joint = hand + 1; joint < skeleton_.size(); ++joint) {
      const glm::vec3 outwards = rest_[joint][3] - rest_[hand][3];
      if (skeleton_.IsAbove(hand, joint) && glm::length(outwards) > HandReach(skeleton_, rest_, hand) &&
          std::abs(glm::dot(outwards, forearm)) >= 0.5f * glm::length(outwards) * glm::length(forearm))
        return true;
    }
    return false;
  }

  // Whether the joint lies beyond a hand's fingers, and so is the tip of a prop. A joint in one of a pair of wings does
  // not count.
  bool IsBeyondOneHand(int joint) const {
    const auto hand_of = [&](int below) {
      return std::ranges::find_if(parts_.hands, [&](int hand) { return skeleton_.IsAbove(hand, below); });
    };
    const auto hand = hand_of(joint);
    if (hand == parts_.hands.end() || skins_[joint] == SkinKind::kSmooth) return false;
    const double distance = Distance(joint, *hand);
    if (distance <= HandReach(skeleton_, rest_, *hand)) return false;
    if (!HasWingTip(*hand)) return true;
    for (int other = 0; other < skeleton_.size(); ++other) {
      const auto other_hand = hand_of(other);
      if (other_hand != hand && other_hand != parts_.hands.end() &&
          std::abs(Distance(other, *other_hand) - distance) < 0.02 * distance)
        return false;
    }
    return true;
  }

  const Skeleton& skeleton_;
  const BodyParts& parts_;
  std::span<const SkinKind> skins_;
  std::vector<glm::mat4> rest_;
  double extent_;
  bool has_mesh_;
  std::vector<std::set<std::string>> words_;  // The words in each joint's name.
  std::vector<Subtree> subtrees_;
};

}  // namespace

std::vector<bool> FindHelperJoints(const Skeleton& skeleton, const BodyParts& parts, std::span<const SkinKind> skins) {
  if (skeleton.size() == 0) return {};
  return HelperFinder(skeleton, parts, skins).Run();
}

double HandReach(const Skeleton& skeleton, std::span<const glm::mat4> rest, int hand) {
  // A person's hand is three quarters as long as their forearm, and a cartoon's is longer.
  constexpr double kLongestHand = 1.4;
  const int elbow = skeleton[hand].parent;
  POSECAST_ASSERT(elbow != kNoJoint && skeleton[elbow].parent != kNoJoint);
  return kLongestHand * std::max(glm::distance(rest[hand][3], rest[elbow][3]),
                                 glm::distance(rest[elbow][3], rest[skeleton[elbow].parent][3]));
}

}  // namespace posecast
