// Keeps a mix (a blend) of rotations from flipping. The pose kernels interpolate each joint along the shortest arc. So
// when two inputs drift past 180 degrees apart, as when a roll fades out, the result would jump to the other side.
//
// Graph logic therefore tracks the few joints that can get so far apart, remembers the arc that each is on, and writes
// the correction into the recipe as ordinary rotations. A pose stays a pure function of its recipe.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <memory_resource>
#include <span>
#include <vector>

#include <absl/functional/function_ref.h>

#include "posecast/pose/recipe.h"

namespace posecast::graph {

// A stable identifier of one mix in a graph, by which its arcs are found again on the next tick.
struct MixSite {
  // Tells apart the mixes of one node. For the mix of a frozen state, the part is kState plus its frozen pose's id.
  enum Part : uint8_t { kNode, kLayer, kDissolve, kState };
  // The `origin` of a mix from before a reload. A reload renumbers the nodes, so the old origin means nothing.
  static constexpr uint32_t kReloaded = UINT32_MAX;

  auto operator<=>(const MixSite&) const = default;

  uint32_t origin = 0;  // The number of the node that mixes.
  uint32_t part = kNode;
};

// An id for each input of a mix. A blend's inputs can change between ticks, and the ids match them to the last tick's.
using MixInputs = std::array<uint8_t, 3>;

// Records which way round, short or long, one joint was interpolated in one mix on the last tick. It is stored in a
// character's state, so it must have no padding.
struct Arc {
  MixSite site;
  uint16_t joint;
  uint8_t count;         // The number of inputs: two or three.
  uint8_t is_corrected;  // 1 if the kernels alone might not give `result`.
  MixInputs inputs;
  uint8_t unused;  // Explicit padding.
  std::array<float, 3> weights;
  std::array<glm::quat, 3> rotations;  // Each input's rotation, with the sign that keeps it on its arc.
  glm::quat result;                    // The joint's rotation after the mix.

  // Returns whether every field is in range. This validates an arc that was loaded from a snapshot.
  bool IsValid(const Skeleton& skeleton) const;
};

// Stores a character's arcs between ticks. A character has arcs for only a few ticks at a time, so their memory comes
// from a pool that all characters share, and a tick in the steady state does not allocate.
class KeptArcs {
 public:
  KeptArcs();
  KeptArcs(const KeptArcs& other) : KeptArcs() { Assign(other.all()); }
  KeptArcs(KeptArcs&&) = default;
  KeptArcs& operator=(const KeptArcs& other) = default;
  KeptArcs& operator=(KeptArcs&&) = default;

  // Replaces the stored arcs. An empty `arcs` returns the memory to the pool.
  void Assign(std::span<const Arc> arcs);
  std::span<const Arc> all() const { return arcs_; }
  bool empty() const { return arcs_.empty(); }

 private:
  std::pmr::vector<Arc> arcs_;
};

// Links a mix operation in a recipe to the MixSite that wrote it.
struct MarkedMix {
  size_t operation;  // The operation's index in the recipe.
  MixSite site;
  MixInputs inputs = {0, 1, 2};
};

// Updates `arcs` for a tick of `seconds`. `recipe` is this tick's, without the corrections for `mixes`, which must be
// in recipe order. Afterwards `arcs` has an entry for each joint whose inputs are far apart, sorted by site and joint.
void TrackArcs(const Recipe& recipe, const Skeleton& skeleton, std::span<const MarkedMix> mixes, double seconds,
               std::vector<Arc>& arcs);

// Inserts rotations into `operations` so that its last operation, the mix at `site`, follows the arcs in `arcs` instead
// of the shortest ones. `arcs` must be sorted by site.
void CorrectMix(std::span<const Arc> arcs, MixSite site, std::vector<Operation>& operations);

// Holds a character's arcs during its tick. Nodes report each mix to it as they write their recipe.
struct ArcWorkspace {
  // Reports that the last of `operations` is the mix at `site`. If `is_marking` is set, the mix is added to `marked`.
  // Otherwise CorrectMix is applied to it.
  void NoteMix(MixSite site, MixInputs inputs, std::vector<Operation>& operations);
  // Updates the arcs for an advance of `seconds`. `write` writes the recipe after that advance, and notes its mixes.
  void Track(const Skeleton& skeleton, double seconds, absl::FunctionRef<Recipe()> write);
  // Detaches the arcs from their sites after a reload. Each mix then adopts the arc whose rotations are closest to its
  // own inputs.
  void ForgetSites();
  // Moves the arcs of site `from` to site `to`, and discards any that `to` had.
  void Rename(MixSite from, MixSite to);

  std::vector<Arc> arcs;
  // Set by a node whose inputs may be half a turn apart on this tick. Without it, nothing needs tracking.
  bool may_flip = false;
  // While this is set, mixes are listed in `marked` instead of being corrected.
  bool is_marking = false;
  std::vector<MarkedMix> marked;
};

}  // namespace posecast::graph
