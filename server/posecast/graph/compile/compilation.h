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

// What all the files of one program share while it is compiled. Only the compiling thread uses it.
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
  std::map<const RigClip*, ClipIndices> clips;
  std::map<const void*, uint16_t> masks;  // Each mask's index in the library, by the address of its source.
  std::set<std::pair<std::string, std::string>> names;  // The kind and full name of each machine, child graph and slot.
  EventOrder event_order;
  PoseSources pose_sources;
  std::map<const RigClip*, const RigClip*> loops;  // The result of AsLoop, for each clip whose first key is late.
  // The result of merging a child graph's clip with the same clip of a parent's rig, by those two clips.
  std::map<std::pair<const RigClip*, const RigClip*>, const RigClip*> inherited_clips;
  size_t sync_members = 0;  // How many nodes so far are in a named sync group.

  // The event channel of the clips that are being compiled. Clips share a channel if at most one of them is dominant at
  // a time, so each layer has a channel of its own.
  uint32_t event_channel = 0;
  uint32_t next_event_channel = 1;
};

}  // namespace posecast::graph
