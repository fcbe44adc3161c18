#include "posecast/import/body/body_parts.h"

#include <algorithm>
#include <map>
#include <tuple>

#include <absl/strings/ascii.h>

#include "posecast/import/model/model.h"

namespace posecast {
namespace {

using WordList = std::initializer_list<std::string_view>;

// Returns whether the joint's name has one of the `words`, and one of the `sides` if any are given. Hidden joints never
// match, nor do rigging helpers such as IK targets and twist joints.
bool IsNamed(const Joint& joint, WordList words, WordList sides = {}) {
  const std::vector<std::string> own = SplitIntoWords(WithoutNamespace(joint.name));
  const auto has = [&](WordList any) { return std::ranges::find_first_of(own, any) != own.end(); };
  const bool is_control = has({"ik", "ctrl", "control", "roll", "pole", "target", "twist", "end", "nub", "mch", "org"});
  return !joint.hidden && has(words) && (sides.size() == 0 || has(sides)) && !is_control;
}

// Returns the first joint that IsNamed accepts, or kNoJoint. If `wants_last`, returns the last, which is the deepest.
int FindByName(const Skeleton& skeleton, WordList words, WordList sides, bool wants_last) {
  int found = kNoJoint;
  for (int joint = 0; joint < skeleton.size() && (found == kNoJoint || wants_last); ++joint) {
    if (IsNamed(skeleton[joint], words, sides)) found = joint;
  }
  return found;
}

// Returns the first joint that is named with one of `names`. If there is none, it falls back on the deepest joint that
// is named with one of `names_above`: a skeleton with no "head" joint uses its last "neck" joint.
int FindPart(const Skeleton& skeleton, WordList names, WordList names_above, WordList sides = {}) {
  const int named = FindByName(skeleton, names, sides, false);
  return named != kNoJoint ? named : FindByName(skeleton, names_above, sides, true);
}

// Finds the feet and the head of a skeleton that rests upright. The feet are the ankles above the two lowest leaf
// joints, and the head is the highest leaf joint near the middle. To tell left from right, it assumes that the body
// faces the way that its toes point, or +Z if it has no toes.
BodyParts PartsByShape(const Skeleton& skeleton) {
  constexpr int kFewestJoints = 10;
  constexpr float kAnkleHeight = 0.12f;  // The share of the whole height below which a joint is in a foot.
  if (skeleton.size() < kFewestJoints) return {};
  const std::vector<glm::mat4> rest = RestMatrices(skeleton);
  std::vector<bool> is_end(skeleton.size(), true);
  std::vector<int> ends;
  for (int joint = skeleton.size() - 1; joint >= 0; --joint) {
    if (skeleton[joint].parent != kNoJoint) is_end[skeleton[joint].parent] = false;
    if (is_end[joint] && !skeleton[joint].hidden) ends.push_back(joint);
  }
  const auto at = [&](int joint) { return rest[joint][3]; };
  std::ranges::stable_sort(ends, {}, [&](int joint) { return at(joint).y; });
  if (ends.size() < 3) return {};
  const float low = glm::mix(at(ends[0]).y, at(ends.back()).y, kAnkleHeight);
  if (!(at(ends[1]).y < low && at(ends[2]).y > low)) return {};

  BodyParts parts{.feet = {ends[0], ends[1]}};
  const glm::vec4 middle = (at(ends[0]) + at(ends[1])) / 2.0f;
  parts.head = std::ranges::max(ends, {}, [&](int joint) {
    return at(joint).y - glm::length(glm::vec2(at(joint).x - middle.x, at(joint).z - middle.z));
  });
  glm::vec3 ahead(0, 0, 0.1f * (low - at(ends[0]).y));
  for (int& foot : parts.feet) {
    const glm::vec4 toe = at(foot);
    while (skeleton[foot].parent != kNoJoint && at(skeleton[foot].parent).y < low) foot = skeleton[foot].parent;
    ahead += glm::vec3(toe - at(foot));
  }
  if (glm::dot(glm::vec3(at(ends[0]) - at(ends[1])), glm::cross(glm::vec3(0, 1, 0), ahead)) < 0)
    std::swap(parts.feet[0], parts.feet[1]);
  return parts.feet[0] != parts.feet[1] ? parts : BodyParts();
}

// Returns the joints that are named as hands, without those that are below another such joint.
std::vector<int> HandsByName(const Skeleton& skeleton) {
  std::vector<int> hands;
  for (int joint = 0; joint < skeleton.size(); ++joint) {
    const int parent = skeleton[joint].parent;
    if (parent != kNoJoint && skeleton[parent].parent != kNoJoint &&
        IsNamed(skeleton[joint], {"hand", "wrist", "lefthand", "righthand", "lhand", "rhand"}) &&
        std::ranges::none_of(hands, [&](int hand) { return skeleton.IsAbove(hand, joint); }))
      hands.push_back(joint);
  }
  return hands;
}

// Guesses a hand for each limb that branches off the spine. The upper arm and forearm are taken to be the longest two
// consecutive bones of similar length, and the hand is the joint at their end.
std::vector<int> HandsByShape(const Skeleton& skeleton, const BodyParts& parts) {
  if (parts.spine == kNoJoint) return {};
  const std::vector<glm::mat4> rest = RestMatrices(skeleton);
  const auto bone_to = [&](int joint) { return glm::distance(rest[joint][3], rest[skeleton[joint].parent][3]); };
  std::vector<int> limb_of(skeleton.size(), kNoJoint);
  std::map<int, std::tuple<bool, float, int>> best_of_limb;
  for (int joint = 0; joint < skeleton.size(); ++joint) {
    if (!skeleton.IsAbove(parts.spine, joint) || joint == parts.head || skeleton.IsAbove(joint, parts.head) ||
        skeleton.IsAbove(parts.head, joint))
      continue;
    const int elbow = skeleton[joint].parent;
    limb_of[joint] = limb_of[elbow] != kNoJoint ? limb_of[elbow] : joint;
    if (limb_of[elbow] == kNoJoint || limb_of[elbow] == elbow) continue;
    const auto [shorter, longer] = std::minmax({bone_to(joint), bone_to(elbow)});
    // A bone that starts on the spine itself is more likely a collar bone than an upper arm.
    const bool starts_off_spine = bone_to(skeleton[elbow].parent) > longer / 20;
    if (2 * shorter > longer) {
      best_of_limb[limb_of[joint]] =
          std::max(best_of_limb[limb_of[joint]], std::tuple(starts_off_spine, shorter, joint));
    }
  }
  std::vector<int> hands;
  hands.reserve(best_of_limb.size());
  for (const auto& [limb, best] : best_of_limb) hands.push_back(std::get<int>(best));
  return hands;
}

}  // namespace

std::vector<std::string> SplitIntoWords(std::string_view name) {
  std::vector<std::string> words;
  for (size_t i = 0; i < name.size(); ++i) {
    if (!absl::ascii_isalpha(name[i])) continue;
    const bool leads_lower = i + 1 < name.size() && absl::ascii_islower(name[i + 1]);
    if (i == 0 || !absl::ascii_isalpha(name[i - 1]) ||
        (absl::ascii_isupper(name[i]) && (absl::ascii_islower(name[i - 1]) || leads_lower)))
      words.emplace_back();
    words.back() += absl::ascii_tolower(name[i]);
  }
  return words;
}

int FindNamedJoint(const Skeleton& skeleton, WordList words) { return FindByName(skeleton, words, {}, false); }

BodyParts BodyParts::Of(const Skeleton& skeleton) {
  BodyParts parts{
      .feet = {FindPart(skeleton, {"foot", "ankle", "leftfoot", "lfoot"}, {"leg"}, {"left", "l", "leftfoot", "lfoot"}),
               FindPart(skeleton, {"foot", "ankle", "rightfoot", "rfoot"}, {"leg"},
                        {"right", "r", "rightfoot", "rfoot"})},
      .head = FindPart(skeleton, {"head"}, {"neck"})};
  if (parts.feet[0] == kNoJoint || parts.feet[1] == kNoJoint) parts = PartsByShape(skeleton);
  parts.hands = HandsByName(skeleton);
  const auto [left, right] = parts.feet;
  if (left == kNoJoint || skeleton.IsAbove(left, right) || skeleton.IsAbove(right, left)) return parts;
  for (int joint = skeleton[left].parent; joint != kNoJoint && !parts.has_feet(); joint = skeleton[joint].parent) {
    if (skeleton.IsAbove(joint, right)) parts.hips = joint;
  }
  for (int joint = parts.head; joint != kNoJoint && !skeleton.IsAbove(joint, left); joint = skeleton[joint].parent) {
    if (!skeleton[joint].hidden) parts.spine = joint;
  }
  if (parts.hands.empty()) parts.hands = HandsByShape(skeleton, parts);
  return parts;
}

}  // namespace posecast
