// Pairs an engine's joints with a rig's, through the changes that importers make to names.
#pragma once

#include <span>
#include <string>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>

#include "posecast/pose/skeleton.h"

namespace posecast::internal {

// Matches joints in two rounds. The constructor pairs those whose names leave no doubt, which is enough to fit the rest
// poses to each other. Settle() then pairs the others by where they rest. Both skeletons must outlive the matcher.
class JointMatcher {
 public:
  // Returns whether a joint of the engine and a joint of the rig, in that order, rest at the same point.
  using Coincide = absl::FunctionRef<bool(int, int)>;

  JointMatcher(const Skeleton& rig, const Skeleton& engine);

  // Fails if a name could mean several joints that their positions and parents do not tell apart, or if nothing
  // matches.
  absl::Status Settle(Coincide coincide);

  // Returns, for each of the engine's joints, the rig's joint or kNoJoint.
  std::span<const int> rig_joints() const { return engine_.partners; }
  // Returns, for each of the rig's joints, the engine's joint or kNoJoint.
  std::span<const int> engine_joints() const { return rig_.partners; }

 private:
  // The forms of one name, from the strictest to the loosest. All but the first are in lower case, with no punctuation.
  struct Name {
    std::string exact;
    std::string folded;
    std::string bare;  // The name without its namespace, or the prefix that its skeleton's names share.
    std::string stem;  // The bare name without a last number that may have been added to make it unique.
  };

  // One of the two skeletons.
  struct Side {
    explicit Side(const Skeleton& joints);
    // Returns the nearest joint above `joint` that has a partner, or kNoJoint.
    int MatchedAncestor(int joint) const;

    const Skeleton* skeleton;
    std::vector<Name> names;
    std::vector<int> partners;  // Each joint's match on the other side, or kNoJoint.
  };

  // Removes a prefix from the names of `side`, if most joints need that to match those of `other`.
  static void RemoveSharedPrefix(Side& side, const Side& other);

  void Pair(int engine_joint, int rig_joint);
  void Unpair(int engine_joint);
  // Pairs the free joints whose names, in that form, are equal and are each the only such name on their side.
  void PairUnique(std::string Name::* form);
  // Returns whether the two names are equal in any form.
  bool AreAlike(int engine_joint, int rig_joint) const;
  // Returns the rig's joints that could be `engine_joint`, by their names, positions and parents.
  std::vector<int> Candidates(int engine_joint, Coincide coincide) const;
  // Fails if `engine_joint`, which has no partner, was left out only because other joints have its name.
  absl::Status CheckLeftOut(int engine_joint, Coincide coincide) const;
  absl::Status AmbiguityError(int engine_joint, std::span<const int> rig_joints) const;

  Side rig_;
  Side engine_;
};

}  // namespace posecast::internal
