#pragma once

#include <cstdint>

#include "posecast/graph/limits.h"

namespace posecast::graph {

struct SyncStep;

// Two weights less than this apart are equal.
inline constexpr double kWeightTolerance = 1e-6;

struct BranchFlags {
  bool dominant : 1 = true;   // Every node above favours it.
  bool outgoing : 1 = false;  // It is in a state that is fading out.
  bool silent : 1 = false;    // It is in a layer that ignores events.
  bool moves : 1 = true;      // Its root motion counts.
  bool in_layer : 1 = false;
  bool in_state : 1 = false;
  bool entered_early : 1 = false;  // On this tick, so the triggers that did that are not for it to use again.
  bool muted : 1 = false;          // It is in a loop that was left at its end, and game code hears no more of it.
};

// What the nodes above a node make of it. Each passes down a changed copy, which is made member by member: a wide copy
// of what has just been written in pieces stalls the processor.
struct Branch : BranchFlags {
  Branch Weighted(double share, bool favoured) const {
    Branch branch{{*this}, seconds, weight * share, sync};
    branch.dominant &= favoured;
    return branch;
  }
  Branch Following(const SyncStep& step) const { return {{*this}, seconds, weight, &step}; }
  Branch AtSpeed(double speed) const { return {{*this}, std::min(seconds * speed, kMaxSeconds), weight, sync}; }

  double seconds = 0;  // By how much it advances.
  double weight = 1;   // The product of the blend weights, fades and layer weights above.
  const SyncStep* sync = nullptr;
};

// Nodes and states are numbered depth first, so each one's number starts a range that holds all that is inside it.
// Events carry the number of the one that they came from.
struct Origins {
  uint32_t first = 0;
  uint32_t end = 0;

  bool Contains(uint32_t origin) const { return origin >= first && origin < end; }
};

inline constexpr Origins kEverywhere{0, UINT32_MAX};

}  // namespace posecast::graph
