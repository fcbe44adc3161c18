// Keeps a mix of rotations from flipping. The kernels mix each joint the short way round, so when two inputs drift past
// half a turn apart, as when a roll fades out, the result would jump to the other side.
//
// Logic therefore follows the few joints that can get so far apart, remembers the arc that each is on, and writes the
// correction into the recipe as ordinary rotations. A pose stays a pure function of its recipe.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <memory_resource>
#include <span>
#include <vector>

#include "posecast/pose/recipe.h"

namespace posecast::graph {

// Names one mix of a graph, so that it can be found again on the next tick.
struct MixSite {
  // Which of a node's mixes it is. The mix of a frozen state has kState plus the id of its frozen pose.
  enum Part : uint8_t { kNode, kLayer, kDissolve, kState };
  // The origin of a mix from before a reload, which numbers the nodes anew.
  static constexpr uint32_t kReloaded = UINT32_MAX;

  auto operator<=>(const MixSite&) const = default;

  uint32_t origin = 0;  // The number of the node that mixes.
  uint32_t part = kNode;
};

// An id for each input of a mix. A blend mixes different inputs from tick to tick, and these tell which have stayed.
using MixInputs = std::array<uint8_t, 3>;

// Remembers which way round one joint of one mix was mixed on the last tick. It lies in a character's state, so it has
// no padding.
struct Arc {
  MixSite site;
  uint16_t joint;
  uint8_t count;         // The number of inputs: two or three.
  uint8_t is_corrected;  // 1 if the kernels alone might not give `result`.
  MixInputs inputs;
  uint8_t unused;
  std::array<float, 3> weights;
  std::array<glm::quat, 3> rotations;  // Each input's rotation, with the sign that keeps it on its arc.
  glm::quat result;                    // The joint's rotation after the mix.

  // Returns whether every field is in range, which an arc from a snapshot must be checked for.
  bool IsSound(const Skeleton& skeleton) const;
};

// Holds the arcs that a character keeps between ticks. A character has arcs for only a few ticks at a time, so their
// memory comes from a pool that all characters share, and a steady tick does not allocate.
class KeptArcs {
 public:
  KeptArcs();
  KeptArcs(const KeptArcs& other) : KeptArcs() { Assign(other.all()); }
  KeptArcs(KeptArcs&&) = default;
  KeptArcs& operator=(const KeptArcs& other) = default;
  KeptArcs& operator=(KeptArcs&&) = default;

  void Assign(std::span<const Arc> arcs);
  std::span<const Arc> all() const { return arcs_; }
  bool empty() const { return arcs_.empty(); }

 private:
  std::pmr::vector<Arc> arcs_;
};

// Says which mix one of a recipe's operations is.
struct MarkedMix {
  size_t operation;  // The operation's index in the recipe.
  MixSite site;
  MixInputs inputs = {0, 1, 2};
};

// Moves the arcs on by a tick of `seconds`. The recipe is that tick's, without the corrections for `mixes`, which must
// be in the recipe's order. Afterwards `arcs` has the joints whose inputs are far apart, sorted by site and joint.
void TrackArcs(const Recipe& recipe, const Skeleton& skeleton, std::span<const MarkedMix> mixes, double seconds,
               std::vector<Arc>& arcs);

// Adds the corrections for the mix that is the last of `operations`. `arcs` must be sorted by site.
void CorrectMix(std::span<const Arc> arcs, MixSite site, std::vector<Operation>& operations);

// Holds a character's arcs during its tick. Nodes report each mix to it as they write their recipe.
struct ArcWorkspace {
  // Marks or corrects the mix that is the last of `operations`, as `is_marking` says.
  void NoteMix(MixSite site, MixInputs inputs, std::vector<Operation>& operations);
  // Detaches the arcs from their mixes after a reload. Each mix then goes on with the arc whose inputs are most like
  // its own.
  void ForgetSites();
  // Hands one mix's arcs over to another site, whose own arcs are dropped.
  void Rename(MixSite from, MixSite to);

  std::vector<Arc> arcs;
  // Set by a node whose inputs may be half a turn apart on this tick. Without it, nothing needs tracking.
  bool may_flip = false;
  // While this is set, mixes are listed in `marked` instead of being corrected.
  bool is_marking = false;
  std::vector<MarkedMix> marked;
};

}  // namespace posecast::graph
