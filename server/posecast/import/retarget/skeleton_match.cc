#include "posecast/import/retarget/skeleton_match.h"

#include <algorithm>

#include <absl/strings/ascii.h>

#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"
#include "posecast/import/retarget/standing.h"
#include "posecast/import/text.h"

namespace posecast {
namespace {

// Maps each joint of the target to one of the source, or to kNoJoint.
using PairMap = std::map<int, int>;

// Returns the joint called `name`, with or without its namespace.
std::optional<int> FindAnyNamespace(const Skeleton& skeleton, std::string_view name) {
  if (const std::optional<int> exact = skeleton.Find(name)) return exact;
  const auto found = std::ranges::find(skeleton.joints(), WithoutNamespace(name),
                                       [](const Joint& joint) { return WithoutNamespace(joint.name); });
  return found != skeleton.joints().end() ? std::optional<int>(found - skeleton.joints().begin()) : std::nullopt;
}

absl::StatusOr<PairMap> ResolveNames(const Skeleton& target, const Skeleton& source,
                                     const std::map<std::string, std::string>& given) {
  PairMap pairs;
  for (const auto& [name, source_name] : given) {
    const std::optional<int> to = FindAnyNamespace(target, name);
    const std::optional<int> from = source_name.empty() ? kNoJoint : FindAnyNamespace(source, source_name);
    if (!to) return Invalid("in the model, {}", NoSuch("joint", name, target.joints(), &Joint::name));
    if (!from) return Invalid("{}", NoSuch("joint", source_name, source.joints(), &Joint::name));
    pairs[*to] = *from;
  }
  return pairs;
}

// One skeleton, and what has been recognised of it.
struct Candidate {
  explicit Candidate(const Model& model)
      : skeleton(model.skeleton, model.humanoid_names),
        rest(RigidSkeleton(model.skeleton).rest_pose()),
        guess(GuessHumanoid(skeleton)) {
    const absl::StatusOr<Humanoid> whole = Complete();
    is_whole = whole.ok();
    if (!is_whole) return;
    guess.hips = whole->hips;
    if (HasSidesReversed(skeleton, *whole, rest)) std::swap(guess.sides[kLeft], guess.sides[kRight]);
  }

  absl::StatusOr<Humanoid> Complete() const {
    POSECAST_ASSIGN(Humanoid whole, CompleteHumanoid(skeleton, guess));
    if (RestsOnAllFours(whole, rest)) return Invalid("it stands on four legs");
    return whole;
  }

  // Returns how far the guess can be trusted, for comparing with another's.
  int sureness() const { return is_whole ? 1 + static_cast<int>(guess.evidence) : 0; }

  // Returns the index among the humanoid's slots of the part that `joint` is, or nothing.
  std::optional<size_t> PartOf(int joint) {
    const std::vector<int*> slots = guess.Slots();
    const auto found = std::ranges::find_if(slots, [joint](const int* slot) { return *slot == joint; });
    return found != slots.end() ? std::optional<size_t>(found - slots.begin()) : std::nullopt;
  }

  // Makes `joint` the part with the index `part`, and no other.
  void SetPart(size_t part, int joint) {
    if (const std::optional<size_t> before = PartOf(joint)) *guess.Slots()[*before] = kNoJoint;
    *guess.Slots()[part] = joint;
  }

  NamedSkeleton skeleton;
  RigidPose rest;
  Humanoid guess;
  bool is_whole = false;
};

// Corrects the two guesses by the given pairs. Where one joint of a pair is known to be a part of the body, so is the
// other. If they disagree, the surer skeleton decides. Returns the pairs that say something else.
PairMap CorrectGuesses(const PairMap& pairs, Candidate& target, Candidate& source) {
  PairMap others;
  const bool trusts_target = target.sureness() >= source.sureness();
  for (const auto& [to, from] : pairs) {
    const std::optional<size_t> target_part = from == kNoJoint ? std::nullopt : target.PartOf(to);
    const std::optional<size_t> source_part = from == kNoJoint ? std::nullopt : source.PartOf(from);
    if (target_part && (trusts_target || !source_part)) {
      source.SetPart(*target_part, from);
    } else if (source_part) {
      target.SetPart(*source_part, to);
    } else {
      others[to] = from;
    }
  }
  return others;
}

// Adds a pair for each joint of the target that has none, and whose name the source has too, in any case and
// with any separators.
void AddNamesakes(const Skeleton& target, const Skeleton& source, PairMap& pairs) {
  const auto key_of = [](const Joint& joint) {
    std::string key = absl::AsciiStrToLower(std::string(WithoutNamespace(joint.name)));
    std::erase_if(key, [](char letter) { return absl::ascii_ispunct(letter) || absl::ascii_isspace(letter); });
    return key;
  };
  std::map<std::string, int> named;
  for (int joint = 0; joint < source.size(); ++joint) named.emplace(key_of(source[joint]), joint);
  for (int joint = 0; joint < target.size(); ++joint) {
    const auto found = named.find(key_of(target[joint]));
    // The names that were made up for unnamed joints say nothing.
    if (found != named.end() && !target[joint].hidden && !target[joint].name.starts_with("node_"))
      pairs.emplace(joint, found->second);
  }
}

std::vector<JointPair> AsList(const PairMap& pairs) {
  std::vector<JointPair> list;
  for (const auto& [to, from] : pairs) list.push_back({to, from});
  return list;
}

}  // namespace

absl::StatusOr<SkeletonMatch> MatchSkeletons(const Model& target, const Model& source,
                                             const std::map<std::string, std::string>& given) {
  POSECAST_ASSIGN(PairMap pairs, ResolveNames(target.skeleton, source.skeleton, given));
  Candidate to(target);
  Candidate from(source);
  const PairMap others = CorrectGuesses(pairs, to, from);
  const absl::StatusOr<Humanoid> target_humanoid = to.Complete();
  const absl::StatusOr<Humanoid> source_humanoid = from.Complete();
  if (target_humanoid.ok() && source_humanoid.ok()) {
    SkeletonMatch match{.humanoids = {{*target_humanoid, *source_humanoid}}, .pairs = AsList(others)};
    for (const auto& [humanoid, whose] : {std::pair(&*target_humanoid, "the model's"), {&*source_humanoid, "its"}}) {
      if (humanoid->evidence == Humanoid::Evidence::kShape && given.empty())
        match.doubts.push_back(
            fmt::format("{} joints have no known names, so they were recognised by shape alone", whose));
    }
    return match;
  }

  AddNamesakes(target.skeleton, source.skeleton, pairs);
  std::erase_if(pairs, [](const auto& pair) { return pair.second == kNoJoint; });
  const auto count = [](const Model& model) {
    return std::ranges::count(model.skeleton.joints(), false, &Joint::hidden);
  };
  const bool shares_names = 2 * std::ssize(pairs) >= std::max(count(target), count(source));
  if (!pairs.empty() && (shares_names || !given.empty())) return SkeletonMatch{.pairs = AsList(pairs)};
  return Invalid(
      "its clips cannot be retargeted: {} is not a humanoid ({}), and the two skeletons share too few joint names; say "
      "which joints match in the rig's 'retarget'",
      target_humanoid.ok() ? "its skeleton" : "the model",
      std::string((target_humanoid.ok() ? source_humanoid : target_humanoid).status().message()));
}

}  // namespace posecast
