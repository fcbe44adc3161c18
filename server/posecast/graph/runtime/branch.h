// What a node is told by the nodes above it as it advances, and how nodes are numbered.
#pragma once

#include <cstdint>

#include "posecast/graph/limits.h"

namespace posecast::graph {

struct SyncUpdate;

// Two weights less than this apart are equal.
inline constexpr double kWeightTolerance = 1e-6;

// The flags of a Branch. Each describes the node that is given the branch.
struct BranchFlags {
  bool dominant : 1 = true;   // Every node above favours this one, as a blend does its heaviest input.
  bool outgoing : 1 = false;  // The node is in a state that is fading out.
  bool silent : 1 = false;    // The node is in a layer that ignores events.
  bool moves : 1 = true;      // The node's root motion moves the character.
  bool in_layer : 1 = false;  // The node is in a layer, where a state without a pose shows what is underneath.
  bool in_state : 1 = false;  // The node is in a state of some machine.
  // A state above was entered earlier in this tick, so the triggers that its transition consumed cannot fire again.
  bool entered_early : 1 = false;
  // The node is in a looping state that was exited at the end of a loop, so game code gets no more of its events.
  bool muted : 1 = false;
};

// The time, weight and flags that the nodes above pass down to a node. Each node passes a changed copy to its inputs.
// The copies are made member by member, because a wide copy of what has just been written in pieces stalls the
// processor.
struct Branch : BranchFlags {
  // Returns the branch for an input whose weight is `share` times this branch's. The input stays dominant only if
  // `favoured` is set.
  Branch Weighted(double share, bool favoured) const {
    Branch branch{{*this}, seconds, weight * share, sync};
    branch.dominant &= favoured;
    return branch;
  }
  // Returns a copy of this branch in which synced clips follow `update`.
  Branch Following(const SyncUpdate& update) const { return {{*this}, seconds, weight, &update}; }
  // Returns a copy of this branch in which time passes `speed` times as fast.
  Branch AtSpeed(double speed) const { return {{*this}, std::min(seconds * speed, kMaxSeconds), weight, sync}; }

  double seconds = 0;                // The time by which the node advances.
  double weight = 1;                 // The product of the blend weights, fades and layer weights above.
  const SyncUpdate* sync = nullptr;  // How the position that synced clips follow has moved, or null if there is none.
};

// A range of origins. An origin is the number of a node or a state. They are numbered depth first, so each one's origin
// starts a range that holds all that is inside it. An event carries the origin of the node or state that it came from.
struct OriginRange {
  uint32_t first = 0;
  uint32_t end = 0;  // One past the last origin in the range.

  bool Contains(uint32_t origin) const { return origin >= first && origin < end; }
};

// The range that holds every node and state.
inline constexpr OriginRange kEverywhere{0, UINT32_MAX};

}  // namespace posecast::graph
