// Recognises a humanoid from where its joints are in the rest pose.
#include <algorithm>
#include <optional>

#include "posecast/import/humanoid/recognisers.h"

namespace posecast {
namespace {

// Finds the limbs of a skeleton, on the assumption that one axis points up.
class ShapeFinder {
 public:
  ShapeFinder(const NamedSkeleton& skeleton, const glm::dvec3& up) : skeleton_(skeleton), up_(up) {
    for (int joint = 0; joint < skeleton.size(); ++joint) {
      if (skeleton.is_body[joint] && !skeleton.skeleton[joint].hidden) joints_.push_back(joint);
    }
    std::ranges::stable_sort(joints_, {}, [this](int joint) { return Height(joint); });
  }

  // Returns nothing unless the skeleton stands on two legs, and has two arms that are off the ground.
  std::optional<Humanoid> Find() {
    if (joints_.size() < 14 || !FindLegs() || !FindArms()) return std::nullopt;
    FindHead();
    // The sides were chosen at random. They are right if the toes and knees then point forwards, or failing those, if
    // the body faces as a model should.
    glm::dvec3 ahead = 1e-3 * height() * glm::dvec3(0, -up_.z, 1);
    for (const HumanoidSide& side : found_.sides) {
      ahead += At(side.leg.middle) - (At(side.leg.upper) + At(side.leg.end)) / 2.0;
      if (side.toes != kNoJoint) ahead += At(side.toes) - At(side.leg.end);
    }
    if (glm::dot(glm::cross(leftwards_, up_), ahead) < 0) std::swap(found_.sides[kLeft], found_.sides[kRight]);
    return found_;
  }

 private:
  const glm::dvec3& At(int joint) const { return skeleton_.positions[joint]; }
  double Height(int joint) const { return glm::dot(At(joint), up_); }
  double height() const { return Height(joints_.back()) - Height(joints_.front()); }

  // Returns the joints from just below `fork` down to `tip`, without those that lie on the joint before them.
  std::vector<int> Chain(int fork, int tip) const {
    std::vector<int> chain;
    for (int joint = tip; joint != fork; joint = skeleton_.parent(joint)) {
      if (!chain.empty() && skeleton_.Distance(joint, chain.front()) < 1e-3 * height()) chain.erase(chain.begin());
      chain.insert(chain.begin(), joint);
    }
    return chain;
  }

  // Takes the two longest bones in a row to be the limb. Returns the index in `chain` of its upper joint, or nothing if
  // they are too short for a limb.
  std::optional<size_t> FindLimb(int fork, std::span<const int> chain, HumanoidLimb& limb) const {
    std::optional<size_t> best;
    double longest = 0.04 * height();
    for (size_t i = 0; i + 2 < chain.size(); ++i) {
      // A bone that starts in the middle of the body is more likely a collar bone or a hip bone.
      const bool is_central = std::abs(glm::dot(At(chain[i]) - At(fork), leftwards_)) < 0.02 * height();
      const double shorter =
          std::min(skeleton_.Distance(chain[i], chain[i + 1]), skeleton_.Distance(chain[i + 1], chain[i + 2]));
      if (const double score = is_central ? shorter / 2 : shorter; score > longest) {
        longest = score;
        best = i;
        limb = {chain[i], chain[i + 1], chain[i + 2]};
      }
    }
    return best;
  }

  // Finds the lowest two joints that end chains of the same length, which meet well above the ground.
  bool FindLegs() {
    const double low = Height(joints_.front()) + 0.15 * height();
    const auto lows = std::span(joints_).first(
        std::min<size_t>(std::ranges::count_if(joints_, [&](int joint) { return Height(joint) < low; }), 64));
    for (size_t second = 1; second < lows.size(); ++second) {
      for (size_t first = 0; first < second; ++first) {
        if (TryLegs({lows[first], lows[second]})) return true;
      }
    }
    return false;
  }

  bool TryLegs(const std::array<int, 2>& tips) {
    const int fork = skeleton_.CommonAncestor(tips[0], tips[1]);
    const glm::dvec3 across = At(tips[0]) - At(tips[1]);
    if (fork == kNoJoint || Height(fork) - Height(tips[1]) < 0.15 * height() || glm::length(across) == 0) return false;
    leftwards_ = glm::normalize(across);
    for (const int side : {kLeft, kRight}) {
      const std::vector<int> chain = Chain(fork, tips[side]);
      HumanoidLimb& leg = found_.sides[side].leg;
      const std::optional<size_t> upper = FindLimb(fork, chain, leg);
      if (!upper || Height(leg.upper) - Height(leg.end) < 0.8 * skeleton_.Distance(leg.upper, leg.end)) return false;
      found_.sides[side].toes = *upper + 3 < chain.size() ? chain[*upper + 3] : FirstChild(leg.end);
    }
    const glm::dvec3 hips = At(found_.sides[kLeft].leg.upper) - At(found_.sides[kRight].leg.upper);
    if (glm::length(hips) > 0) leftwards_ = glm::normalize(hips);
    return AreAlike(found_.sides[kLeft].leg, found_.sides[kRight].leg);
  }

  // Finds the joints that reach furthest to each side, above the legs.
  bool FindArms() {
    std::vector<int> upper_body = joints_;
    const int hips = skeleton_.CommonAncestor(found_.sides[kLeft].leg.upper, found_.sides[kRight].leg.upper);
    std::erase_if(upper_body, [&](int joint) {
      return Height(joint) < Height(found_.sides[kLeft].leg.middle) ||
             std::ranges::any_of(
                 found_.sides,
                 [&](const HumanoidSide& side) {
                   return joint == side.leg.upper || skeleton_.skeleton.IsAbove(side.leg.upper, joint);
                 });
    });
    if (upper_body.empty()) return false;
    const auto [right, left] =
        std::ranges::minmax(upper_body, {}, [this](int joint) { return glm::dot(At(joint), leftwards_); });
    chest_ = skeleton_.CommonAncestor(left, right);
    if (chest_ == kNoJoint) return false;
    for (const int side : {kLeft, kRight}) {
      const std::vector<int> chain = Chain(chest_, side == kLeft ? left : right);
      const std::optional<size_t> upper = FindLimb(chest_, chain, found_.sides[side].arm);
      if (!upper || Height(chain[*upper]) < Height(hips) + 0.05 * height()) return false;
      found_.sides[side].collar = *upper > 0 ? chain[*upper - 1] : kNoJoint;
    }
    return AreAlike(found_.sides[kLeft].arm, found_.sides[kRight].arm);
  }

  // Follows the highest chain from the chest that is not an arm. The head is the joint at which that chain forks or
  // ends; but the last of three or more joints only marks the top of the head.
  void FindHead() {
    const auto is_in_head = [&](int joint) {
      return skeleton_.skeleton.IsAbove(chest_, joint) && std::ranges::all_of(found_.sides, [&](const auto& side) {
               return skeleton_.CommonAncestor(joint, side.arm.upper) == chest_;
             });
    };
    const auto top = std::ranges::find_if(joints_.rbegin(), joints_.rend(), is_in_head);
    if (top == joints_.rend()) return;
    const std::vector<int> chain = Chain(chest_, *top);
    const auto fork = std::ranges::find_if(chain, [this](int joint) {
      return std::ranges::count(skeleton_.skeleton.joints(), joint, &Joint::parent) > 1;
    });
    found_.head = fork != chain.end() ? *fork : chain[chain.size() - (chain.size() >= 3 ? 2 : 1)];
  }

  int FirstChild(int parent) const {
    const auto child = std::ranges::find(joints_, parent, [this](int joint) { return skeleton_.parent(joint); });
    return child != joints_.end() ? *child : kNoJoint;
  }

  // Whether the two limbs are of about the same length.
  bool AreAlike(const HumanoidLimb& a, const HumanoidLimb& b) const {
    const auto length = [this](const HumanoidLimb& limb) {
      return skeleton_.Distance(limb.upper, limb.middle) + skeleton_.Distance(limb.middle, limb.end);
    };
    return std::abs(length(a) - length(b)) < 0.15 * length(a);
  }

  const NamedSkeleton& skeleton_;
  glm::dvec3 up_;
  std::vector<int> joints_;  // The joints that may be part of the body, from the lowest to the highest.
  glm::dvec3 leftwards_{0.0};
  int chest_ = kNoJoint;
  Humanoid found_;
};

}  // namespace

Humanoid RecogniseByShape(const NamedSkeleton& skeleton) {
  for (const glm::dvec3 up : {glm::dvec3(0, 1, 0), {0, 0, 1}, {0, 0, -1}, {1, 0, 0}, {-1, 0, 0}, {0, -1, 0}}) {
    if (const std::optional<Humanoid> found = ShapeFinder(skeleton, up).Find()) return *found;
  }
  return {};
}

}  // namespace posecast
