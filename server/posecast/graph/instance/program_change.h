// Replaces a character's main program: with another graph, or after a reload with a new version of its own graph.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>

#include "posecast/graph/catalog.h"
#include "posecast/graph/instance/instance_state.h"

namespace posecast::graph {

// The arguments of ReplaceMainProgram: the program that a character is to run next, and how to switch to it.
struct ProgramChange {
  const Program& program;
  double fade_seconds;  // The length of the fade from the last pose.
  DissolveClock::Kind fade_kind;
  // For a reload, the catalog that has the new versions; the graph then resumes where it was. Null for a change to
  // another graph, which starts from its beginning.
  const Catalog* reloaded;
  // Called with the new block once the old parameters have been copied to it, and before the graph starts.
  absl::FunctionRef<void(StateBlock& block)> set_parameters;
};

// Switches the character to `change.program`. BeginTick must have been called. The character keeps its placement, seed,
// rate and counters, and the parameters, layer weights and attached graphs for which the new program has the same
// names. Fails if the character is still fading from too many other graphs.
absl::Status ReplaceMainProgram(InstanceState& state, const ProgramChange& change, Workspace& workspace);

}  // namespace posecast::graph
