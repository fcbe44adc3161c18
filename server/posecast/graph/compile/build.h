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

// What all the files of one program share while it is compiled.
struct Build {
  struct ClipPlaces {
    uint16_t index;
    uint32_t first_event;
  };

  Program& program;
  GraphFinder& finder;
  Diagnostics& diagnostics;

  uint32_t origins = 0;           // Numbered so far.
  size_t size = 0;                // As kMaxSize counts it.
  bool has_unread_parts = false;  // Such as a fallback that is not needed.
  std::vector<std::pair<Field<double>, double>> initial_cells;
  std::map<const RigClip*, ClipPlaces> clips;
  std::map<const void*, uint16_t> masks;                // By what each was made from.
  std::set<std::pair<std::string, std::string>> names;  // Each with its kind.
  EventOrder event_order;
  PoseSources pose_sources;
  std::map<const RigClip*, const RigClip*> loops;  // The result of AsLoop, for the clips whose first key is late.
  // A child graph's clips, each with the data that a clip of the graph above gives it.
  std::map<std::pair<const RigClip*, const RigClip*>, const RigClip*> inherited_clips;
  size_t sync_members = 0;  // The nodes so far that are in a named sync group.

  // Clips have the same voice if at most one of them is dominant at a time, so each layer has a voice of its own.
  uint32_t voice = 0;
  uint32_t next_voice = 1;
};

}  // namespace posecast::graph
