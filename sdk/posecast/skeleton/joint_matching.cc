#include "posecast/skeleton/joint_matching.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <string_view>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include "posecast/base/status_macros.h"
#include "posecast/skeleton/engine_skeleton.h"

namespace posecast::internal {
namespace {

// Returns the name in lower case and without ASCII punctuation, which each importer replaces or drops in its own way.
std::string FoldName(std::string_view name) {
  std::string folded;
  for (const unsigned char letter : name) {
    if (letter >= 0x80 || absl::ascii_isalnum(letter)) folded += absl::ascii_tolower(letter);
  }
  return folded;
}

// Returns the name without an ending such as "_2", " 1" or ".001".
std::string_view WithoutNumber(std::string_view name) {
  const size_t last = name.find_last_not_of("0123456789");
  const bool has_number = last != std::string_view::npos && last > 0 && last + 1 < name.size() &&
                          std::string_view("_ .-").find(name[last]) != std::string_view::npos;
  return has_number ? name.substr(0, last) : name;
}

std::string ListAllJoints(const Skeleton& skeleton) {
  std::vector<int> joints(skeleton.size());
  std::iota(joints.begin(), joints.end(), 0);
  return ListJoints(skeleton, joints);
}

}  // namespace

JointMatcher::Side::Side(const Skeleton& joints) : skeleton(&joints), partners(joints.size(), kNoJoint) {
  for (const Joint& joint : joints.joints()) {
    const size_t separator = joint.name.find_last_of(":|");
    const std::string_view bare =
        std::string_view(joint.name).substr(separator == std::string::npos ? 0 : separator + 1);
    names.push_back({joint.name, FoldName(joint.name), FoldName(bare), FoldName(WithoutNumber(bare))});
  }
}

int JointMatcher::Side::MatchedAncestor(int joint) const {
  do {
    joint = (*skeleton)[joint].parent;
  } while (joint != kNoJoint && partners[joint] == kNoJoint);
  return joint;
}

JointMatcher::JointMatcher(const Skeleton& rig, const Skeleton& engine) : rig_(rig), engine_(engine) {
  RemoveSharedPrefix(engine_, rig_);
  RemoveSharedPrefix(rig_, engine_);
  for (const auto form : {&Name::exact, &Name::folded, &Name::bare, &Name::stem}) PairUnique(form);
}

void JointMatcher::RemoveSharedPrefix(Side& side, const Side& other) {
  std::set<std::string_view> wanted;
  for (const Name& name : other.names) wanted.insert(name.bare);
  // The empty prefix has votes too. It comes first, so it wins a tie.
  std::map<std::string_view, size_t> votes;
  for (const Name& name : side.names) {
    const std::string_view bare = name.bare;
    for (size_t length = 0; length < bare.size(); ++length) {
      if (wanted.contains(bare.substr(length))) ++votes[bare.substr(0, length)];
    }
  }
  const auto best = std::ranges::max_element(votes, {}, [](const auto& entry) { return entry.second; });
  // A few names end alike by chance, as "forearm" and "arm" do.
  if (best == votes.end() || 2 * best->second <= std::min(side.names.size(), other.names.size())) return;
  const std::string prefix(best->first);
  for (Name& name : side.names) {
    if (!name.stem.starts_with(prefix)) continue;
    name.bare.erase(0, prefix.size());
    name.stem.erase(0, prefix.size());
  }
}

void JointMatcher::Pair(int engine_joint, int rig_joint) {
  Unpair(engine_joint);
  if (rig_.partners[rig_joint] != kNoJoint) Unpair(rig_.partners[rig_joint]);
  engine_.partners[engine_joint] = rig_joint;
  rig_.partners[rig_joint] = engine_joint;
}

void JointMatcher::Unpair(int engine_joint) {
  const int rig_joint = std::exchange(engine_.partners[engine_joint], kNoJoint);
  if (rig_joint != kNoJoint) rig_.partners[rig_joint] = kNoJoint;
}

void JointMatcher::PairUnique(std::string Name::* form) {
  // In this index, a name that several free joints have gives kNoJoint.
  const auto index = [form](const Side& side) {
    std::map<std::string_view, int> joints;
    for (int joint = 0; joint < side.skeleton->size(); ++joint) {
      const std::string& name = side.names[joint].*form;
      if (side.partners[joint] != kNoJoint || name.empty()) continue;
      if (const auto [entry, is_new] = joints.emplace(name, joint); !is_new) entry->second = kNoJoint;
    }
    return joints;
  };
  const std::map<std::string_view, int> rig_joints = index(rig_);
  for (const auto& [name, joint] : index(engine_)) {
    const auto found = rig_joints.find(name);
    if (joint != kNoJoint && found != rig_joints.end() && found->second != kNoJoint) Pair(joint, found->second);
  }
}

bool JointMatcher::AreAlike(int engine_joint, int rig_joint) const {
  for (const auto engine_form : {&Name::folded, &Name::bare, &Name::stem}) {
    const std::string& name = engine_.names[engine_joint].*engine_form;
    for (const auto rig_form : {&Name::folded, &Name::bare, &Name::stem}) {
      if (!name.empty() && name == rig_.names[rig_joint].*rig_form) return true;
    }
  }
  return false;
}

std::vector<int> JointMatcher::Candidates(int engine_joint, Coincide coincide) const {
  std::vector<int> candidates;
  for (int joint = 0; joint < rig_.skeleton->size(); ++joint) {
    const int partner = rig_.partners[joint];
    if (coincide(engine_joint, joint) && (partner == kNoJoint || !coincide(partner, joint)) &&
        AreAlike(engine_joint, joint))
      candidates.push_back(joint);
  }
  const auto prefer = [&](const auto& is_preferred) {
    if (std::ranges::any_of(candidates, is_preferred))
      std::erase_if(candidates, [&](int joint) { return !is_preferred(joint); });
  };
  const int ancestor = engine_.MatchedAncestor(engine_joint);
  const int rig_ancestor = ancestor == kNoJoint ? kNoJoint : engine_.partners[ancestor];
  prefer([&](int joint) { return rig_.MatchedAncestor(joint) == rig_ancestor; });
  // The engine's joints are settled parents first, so of a chain of candidates this joint is the highest.
  const int first = candidates.empty() ? kNoJoint : candidates.front();
  prefer([&](int joint) { return !rig_.skeleton->IsAbove(first, joint); });
  return candidates;
}

absl::Status JointMatcher::AmbiguityError(int engine_joint, std::span<const int> rig_joints) const {
  std::vector<int> namesakes;
  for (int joint = 0; joint < engine_.skeleton->size(); ++joint) {
    if (engine_.names[joint].bare == engine_.names[engine_joint].bare) namesakes.push_back(joint);
  }
  return absl::InvalidArgumentError(absl::StrCat("the names of the engine's ", ListJoints(*engine_.skeleton, namesakes),
                                                 " and the rig's ", ListJoints(*rig_.skeleton, rig_joints),
                                                 " are ambiguous, and their rest positions do not tell them apart; "
                                                 "give each joint the name that it has in the rig"));
}

absl::Status JointMatcher::CheckLeftOut(int engine_joint, Coincide coincide) const {
  const Name& name = engine_.names[engine_joint];
  std::vector<int> contested;
  for (int joint = 0; joint < rig_.skeleton->size(); ++joint) {
    if (name.bare.empty() || rig_.names[joint].bare != name.bare || (*rig_.skeleton)[joint].hidden) continue;
    const int rival = rig_.partners[joint];
    // A namesake below the rival moves with it, so it does not matter which of the two has the match.
    if (rival == kNoJoint || (engine_.names[rival].exact == name.exact && coincide(engine_joint, joint) &&
                              !engine_.skeleton->IsAbove(rival, engine_joint)))
      contested.push_back(joint);
  }
  return contested.empty() ? absl::OkStatus() : AmbiguityError(engine_joint, contested);
}

absl::Status JointMatcher::Settle(Coincide coincide) {
  const int count = engine_.skeleton->size();
  for (int joint = 0; joint < count; ++joint) {
    const int partner = engine_.partners[joint];
    if (partner != kNoJoint && coincide(joint, partner)) continue;
    // Even an exact name can be wrong, since each importer numbers namesakes in its own order.
    const std::vector<int> candidates = Candidates(joint, coincide);
    if (candidates.size() > 1) return AmbiguityError(joint, candidates);
    if (candidates.size() == 1) {
      Pair(joint, candidates.front());
    } else if (partner != kNoJoint) {
      // Names that differ by a number may be of different joints, and importers are free to move a hidden node.
      const Name& name = engine_.names[joint];
      const bool is_same_name = name.folded == rig_.names[partner].folded || name.bare == rig_.names[partner].bare;
      if (!is_same_name || (*rig_.skeleton)[partner].hidden) Unpair(joint);
    }
  }

  bool has_match = false;
  for (int joint = 0; joint < count; ++joint) {
    const int partner = engine_.partners[joint];
    if (partner == kNoJoint) POSECAST_TRY(CheckLeftOut(joint, coincide));
    has_match |= partner != kNoJoint && !(*rig_.skeleton)[partner].hidden;
  }
  if (has_match) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("no joint of the engine matches one of the rig; the engine has ",
                                                 ListAllJoints(*engine_.skeleton), ", and the rig has ",
                                                 ListAllJoints(*rig_.skeleton)));
}

}  // namespace posecast::internal
