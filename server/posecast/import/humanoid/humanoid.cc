#include "posecast/import/humanoid/humanoid.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"
#include "posecast/import/humanoid/fingers.h"
#include "posecast/import/humanoid/recognisers.h"
#include "posecast/import/model/model.h"
#include "posecast/import/text.h"

namespace posecast {
namespace {

// Fails unless the guess has a head and four limbs, all made of different joints, with bones that have a length.
absl::Status CheckLimbs(const NamedSkeleton& skeleton, const Humanoid& guess) {
  std::vector<std::string> missing;
  std::set<int> used = {guess.head};
  if (guess.head == kNoJoint) missing.emplace_back("head");
  for (const int side : {kLeft, kRight}) {
    for (const auto& [limb, kind] : {std::pair(guess.sides[side].arm, "arm"), {guess.sides[side].leg, "leg"}}) {
      const auto is_new = [&](int joint) { return joint != kNoJoint && used.insert(joint).second; };
      if (!is_new(limb.upper) || !is_new(limb.middle) || !is_new(limb.end) ||
          !(skeleton.Distance(limb.upper, limb.middle) > 0 && skeleton.Distance(limb.middle, limb.end) > 0))
        missing.push_back(fmt::format("{} {}", side == kLeft ? "left" : "right", kind));
    }
  }
  if (missing.size() == 5) return Invalid("no head, arms or legs were found");
  return missing.empty() ? absl::OkStatus() : Invalid("no whole {} was found", JoinFirstFew(missing, " or "));
}

// Returns the joints of the body that are above `joint`, from the top down.
std::vector<int> BodyJointsAbove(const NamedSkeleton& skeleton, int joint) {
  std::vector<int> above;
  for (joint = skeleton.parent(joint); joint != kNoJoint; joint = skeleton.parent(joint)) {
    if (skeleton.is_body[joint]) above.insert(above.begin(), joint);
  }
  return above;
}

// Chooses the hips among `trunk`, the joints above the head. A name decides if there is one, since Biped's legs hang
// from its spine. Otherwise the hips are where the legs branch off, or the joint nearest to the legs if they hang from
// the root, as Rigify's may.
int ChooseHips(const NamedSkeleton& skeleton, const Humanoid& guess, std::span<const int> trunk) {
  const HumanoidLimb& left = guess.sides[kLeft].leg;
  const glm::dvec3 crotch = (skeleton.positions[left.upper] + skeleton.positions[guess.sides[kRight].leg.upper]) / 2.0;
  const auto distance = [&](int joint) { return glm::distance(skeleton.positions[joint], crotch); };
  const double near = 1.5 * skeleton.Distance(left.upper, left.middle);
  for (const int joint : std::views::reverse(trunk)) {
    if (skeleton.names[joint].HasWord({"hips", "hip", "pelvis"}) && distance(joint) < near) return joint;
  }
  const int fork = skeleton.CommonAncestor(left.upper, guess.head);
  if (std::ranges::find(trunk, fork) != trunk.end() && distance(fork) < near) return fork;
  return std::ranges::min(trunk, {}, distance);
}

// Returns how many of `trunk`, the joints between the hips and the head, belong to the spine and not to the neck.
size_t CountSpineJoints(const NamedSkeleton& skeleton, const Humanoid& guess, std::span<const int> trunk) {
  const auto neck = std::ranges::find_if(trunk, [&](int joint) { return skeleton.names[joint].Contains({"neck"}); });
  if (neck != trunk.end()) return neck - trunk.begin();
  const int left = guess.sides[kLeft].arm.upper;
  const int right = guess.sides[kRight].arm.upper;
  if (const auto chest = std::ranges::find(trunk, skeleton.CommonAncestor(left, right)); chest != trunk.end())
    return chest - trunk.begin() + 1;
  const glm::dvec3 shoulders = (skeleton.positions[left] + skeleton.positions[right]) / 2.0;
  const double height = glm::distance(shoulders, skeleton.positions[guess.hips]);
  return std::ranges::count_if(trunk, [&](int joint) { return skeleton.Distance(joint, guess.hips) < 0.95 * height; });
}

}  // namespace

std::vector<int*> Humanoid::Slots() {
  std::vector<int*> slots = {&hips, &head, &jaw};
  for (auto& [arm, leg, collar, toes, eye, fingers] : sides)
    slots.insert(slots.end(),
                 {&collar, &arm.upper, &arm.middle, &arm.end, &leg.upper, &leg.middle, &leg.end, &toes, &eye});
  return slots;
}

NamedSkeleton::NamedSkeleton(const Skeleton& joints, std::span<const std::string> standard_names) : skeleton(joints) {
  for (const glm::mat4& matrix : RestMatrices(joints)) positions.emplace_back(matrix[3]);
  for (int joint = 0; joint < size(); ++joint)
    names.emplace_back(standard_names.empty() ? joints[joint].name : standard_names[joint]);
  // Rigify has several joints for each part, of which only those that are marked DEF deform the mesh.
  const auto is_marked = [](const JointName& name) { return name.HasWord({"def"}); };
  const bool marks_body = std::ranges::count_if(names, is_marked) >= 12;
  for (int joint = 0; joint < size(); ++joint) {
    is_body.push_back(!names[joint].is_control() && (!marks_body || is_marked(names[joint])) &&
                      (standard_names.empty() || !standard_names[joint].empty()));
  }
}

int NamedSkeleton::CommonAncestor(int a, int b) const {
  while (a != b) (a > b ? a : b) = parent(std::max(a, b));
  return a;
}

Humanoid GuessHumanoid(const NamedSkeleton& skeleton) {
  Humanoid named = RecogniseByNames(skeleton);
  if (CheckLimbs(skeleton, named).ok()) return named;
  Humanoid shaped = RecogniseByShape(skeleton);
  return CheckLimbs(skeleton, shaped).ok() ? shaped : named;
}

absl::StatusOr<Humanoid> CompleteHumanoid(const NamedSkeleton& skeleton, Humanoid guess) {
  POSECAST_TRY(CheckLimbs(skeleton, guess));
  std::vector<int> trunk = BodyJointsAbove(skeleton, guess.head);
  if (guess.hips == kNoJoint && !trunk.empty()) guess.hips = ChooseHips(skeleton, guess, trunk);
  if (guess.hips == kNoJoint) return Invalid("its head hangs from no spine");
  std::erase_if(trunk, [&](int joint) { return !skeleton.skeleton.IsAbove(guess.hips, joint); });

  const auto first_of_neck = trunk.begin() + static_cast<ptrdiff_t>(CountSpineJoints(skeleton, guess, trunk));
  guess.spine.assign(trunk.begin(), first_of_neck);
  guess.neck.assign(first_of_neck, trunk.end());
  std::set<int> used(trunk.begin(), trunk.end());
  for (const int* joint : guess.Slots()) {
    if (*joint != kNoJoint && !used.insert(*joint).second)
      return Invalid("{} would be two parts of its body at once", Quoted(skeleton.skeleton[*joint].name));
  }
  for (HumanoidSide& side : guess.sides) {
    side.fingers = FindFingers(skeleton, side.arm);
    for (std::vector<int>& finger : side.fingers)
      std::erase_if(finger, [&](int joint) { return used.contains(joint); });
  }
  return guess;
}

}  // namespace posecast
