// Runs one tick of one character's graph.
//
// A tick copies the tail of the character's state (its open windows and frozen poses; see StateBlock) into the thread's
// Workspace, applies the waiting commands, advances the nodes, and writes the tail back. The events that it delivers
// are left in `workspace.events`. No other thread may use the character's state meanwhile.
#pragma once

#include "posecast/graph/instance/instance_state.h"
#include "posecast/graph/instance/resolved_command.h"

namespace posecast::graph {

// Runs tick 0, on which the graph starts and no time passes.
void RunFirstTick(InstanceState& state, Workspace& workspace);

// Applies the commands, which must have passed a CommandTrial, and then advances the graph by `seconds` times the
// character's playback rate. Returns the root motion, without applying it to the placement.
Motion RunTick(InstanceState& state, const ResolvedCommands& commands, double seconds, Workspace& workspace);

// Delivers an end for each open window of a character that is being removed.
void EndOpenWindows(const InstanceState& state, Workspace& workspace);

// Resets the workspace for a tick of this character, and copies its open windows, frozen poses and arcs into it.
void PrepareWorkspace(const InstanceState& state, Workspace& workspace);

// Does all that RunTick does before it applies the list of commands: it prepares the workspace, counts the tick, and
// applies the simple commands. This is for trying commands on a copy of a character.
void BeginTick(InstanceState& state, const SimpleCommands& simple, double seconds, Workspace& workspace);

}  // namespace posecast::graph
