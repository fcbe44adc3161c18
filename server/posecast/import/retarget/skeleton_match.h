// Decides which joints of two skeletons correspond, from what can be recognised and from the rig's own joint map.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/status/statusor.h>

#include "posecast/import/retarget/joint_map.h"

namespace posecast {

// The correspondence between a target skeleton and a source.
struct SkeletonMatch {
  std::optional<std::pair<Humanoid, Humanoid>> humanoids;  // The target's and the source's, if both are humanoids.
  // The joints that the humanoids do not cover, sorted by their target joints. Without humanoids, it has at least one.
  std::vector<JointPair> pairs;
  std::vector<std::string> doubts;  // A sentence for each part of the match that is only a guess.
};

// Matches the skeletons as humanoids if it can, and otherwise by the joints' names. `given` maps names of the target's
// joints to those of the source's, and overrules both. Fails with the reason if too little matches.
absl::StatusOr<SkeletonMatch> MatchSkeletons(const Model& target, const Model& source,
                                             const std::map<std::string, std::string>& given);

}  // namespace posecast
