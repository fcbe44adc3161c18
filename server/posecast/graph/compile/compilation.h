// The state of one run of the graph compiler.
#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "posecast/graph/compile/event_order.h"
#include "posecast/graph/compile/pose_sources.h"
#include "posecast/graph/program.h"
#include "posecast/rig/sources.h"

namespace posecast::graph {

// The state that the main graph and all its child graphs share while they are compiled into one program. Only the
// compiling thread uses it.
struct Compilation {
  // Where a clip is in the program's library, and where its events start in the program's event_types.
  struct ClipIndices {
    uint16_t index;
    uint32_t first_event;
  };

  Program& program;
  GraphFinder& finder;
  Diagnostics& diagnostics;

  uint32_t origins = 0;  // How many nodes and states have been numbered so far.
  size_t size = 0;       // The work done so far, as kMaxSize counts it.
  // Whether some nodes were not compiled, such as a fallback that is not needed. Those may read any parameter.
  bool has_unread_parts = false;
  std::vector<std::pair<Field<double>, double>> initial_cells;  // The fields that do not start as zero.
  std::map<const RigClip*, ClipIndices> clips;                  // The clips that have been added to the program so far.
  std::map<const void*, uint16_t> masks;  // Each mask's index in the library, by the address of its source.
  std::set<std::pair<std::string, std::string>> names;  // The kind and full name of each machine, child graph and slot.
  EventOrder event_order;
  PoseSources pose_sources;
  // The clip of each clip node so far. A null stands for clips that are not known, such as those of a slot's graph.
  std::vector<const RigClip*> played_clips;
  std::map<const RigClip*, const RigClip*> loops;  // Caches AsLoop, for each clip whose first key is after time 0.
  // Caches the merges of WithParentsData. The key is a child graph's clip, and the same clip in a parent's rig.
  std::map<std::pair<const RigClip*, const RigClip*>, const RigClip*> inherited_clips;
  size_t sync_members = 0;  // How many nodes so far are in a named sync group.

  // The event channel of the clips that are being compiled. A channel is a set of clips of which at most one is
  // dominant, and so delivers events, at a time. Each layer therefore has a channel of its own.
  uint32_t event_channel = 0;
  uint32_t next_event_channel = 1;
};

}  // namespace posecast::graph
