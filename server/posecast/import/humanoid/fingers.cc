#include "posecast/import/humanoid/fingers.h"

#include <algorithm>
#include <optional>

namespace posecast {
namespace {

using Fingers = std::array<std::vector<int>, HumanoidSide::kFingers>;

constexpr size_t kJointsInFinger = 3;
constexpr int kMiddleFinger = 2;

// Returns which finger a name is of, counting from the thumb.
std::optional<int> FingerOf(const JointName& name) {
  if (name.Contains({"thumb"})) return HumanoidSide::kThumb;
  if (name.Contains({"pinky", "pinkie", "little"})) return 4;
  if (name.Contains({"index"})) return 1;
  if (name.Contains({"middle"}) || name.HasWord({"mid"})) return kMiddleFinger;
  if (name.HasWord({"ring", "ringfinger", "handring"})) return 3;
  return std::nullopt;
}

// Finds the fingers whose names say which they are. They need not hang from the hand, as Rigify's do not, as long as
// they are beside it.
Fingers FingersByName(const NamedSkeleton& skeleton, const HumanoidLimb& arm) {
  const int hand = arm.end;
  Fingers fingers;
  for (int joint = 0; joint < skeleton.size(); ++joint) {
    const JointName& name = skeleton.names[joint];
    const std::optional<int> finger = FingerOf(name);
    if (!finger || !skeleton.is_body[joint] || name.Contains({"toe", "foot"})) continue;
    const bool is_beside = name.side() == skeleton.names[hand].side() &&
                           skeleton.Distance(joint, hand) < skeleton.Distance(arm.middle, hand);
    const bool is_on_hand = joint != hand && (is_beside || skeleton.skeleton.IsAbove(arm.middle, joint));
    const bool is_in_palm = *finger != HumanoidSide::kThumb && name.Contains({"carpal", "palm", "inhand"});
    std::vector<int>& found = fingers[*finger];
    if (is_on_hand && !is_in_palm && (found.empty() || skeleton.skeleton.IsAbove(found.back(), joint)))
      found.push_back(joint);
  }
  return fingers;
}

// Takes each unbranched chain below the hand to be a finger. The thumb starts nearest to the wrist, and the others
// follow in order of their distance from it.
Fingers FingersByShape(const NamedSkeleton& skeleton, int hand) {
  std::vector<int> children(skeleton.size());
  for (int joint = hand + 1; joint < skeleton.size(); ++joint) {
    if (skeleton.parent(joint) != kNoJoint) ++children[skeleton.parent(joint)];
  }
  std::vector<std::vector<int>> chains;
  for (int tip = hand + 1; tip < skeleton.size(); ++tip) {
    if (children[tip] > 0 || !skeleton.skeleton.IsAbove(hand, tip)) continue;
    std::vector<int> chain;
    for (int joint = tip; joint != hand && children[joint] <= 1; joint = skeleton.parent(joint)) {
      const JointName& name = skeleton.names[joint];
      const bool has_length = skeleton.Distance(joint, skeleton.parent(joint)) > 0;
      if (skeleton.is_body[joint] && has_length && !name.Contains({"carpal", "palm"}))
        chain.insert(chain.begin(), joint);
    }
    if (chain.size() >= 2) chains.push_back(std::move(chain));
  }
  Fingers fingers;
  // A single chain is as likely to hold a weapon as to be a mitten, so only its name can tell.
  if (chains.size() == 1 && skeleton.names[chains[0].front()].Contains({"finger"})) fingers[kMiddleFinger] = chains[0];
  if (chains.size() < 2 || chains.size() > fingers.size()) return fingers;
  const auto from = [&](int joint) {
    return [&skeleton, joint](const std::vector<int>& chain) { return skeleton.Distance(chain.front(), joint); };
  };
  const int thumb = std::ranges::min(chains, {}, from(hand)).front();
  std::ranges::stable_sort(chains, {}, from(thumb));
  std::ranges::move(chains, fingers.begin());
  return fingers;
}

}  // namespace

Fingers FindFingers(const NamedSkeleton& skeleton, const HumanoidLimb& arm) {
  const auto tidied = [](Fingers fingers) {
    for (std::vector<int>& finger : fingers)
      finger.resize(finger.size() < 2 ? 0 : std::min(finger.size(), kJointsInFinger));
    return fingers;
  };
  Fingers named = tidied(FingersByName(skeleton, arm));
  return std::ranges::all_of(named, &std::vector<int>::empty) ? tidied(FingersByShape(skeleton, arm.end)) : named;
}

}  // namespace posecast
