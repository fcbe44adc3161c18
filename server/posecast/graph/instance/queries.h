// Asks a character's graph what it is doing: its states, windows, curves and parameters, and why it takes no
// transition.
//
// These walk the running nodes on demand, so they add no work to a tick, and they do not change the character. Any
// thread may call them between ticks, with its own Workspace.
#pragma once

#include <string>

#include <absl/functional/function_ref.h>

#include "posecast/graph/instance/instance.h"
#include "posecast/graph/values.h"

namespace posecast::graph {

// In StateVisitor and WindowVisitor, `slot` is the name of the slot that the graph is attached to, or null for the main
// graph. The names and the type live as long as the character's programs do.
using StateVisitor =
    absl::FunctionRef<void(const std::string* slot, const std::string& machine, const std::string& state)>;
using WindowVisitor = absl::FunctionRef<void(const std::string* slot, const EventType& type, const KeptWindow& window)>;
using CurveVisitor = absl::FunctionRef<void(const FloatCurve& curve, double weighted_value)>;

// Visits the active state of each running machine, except for machines inside a state that is fading out.
void VisitStates(const Instance& instance, Workspace& workspace, StateVisitor visit);

// Visits each window that has begun and not yet ended.
void VisitWindows(const Instance& instance, WindowVisitor visit);

// Visits each curve of each clip that has weight, with the curve's value multiplied by that weight.
void VisitCurves(const Instance& instance, Workspace& workspace, CurveVisitor visit);

// Returns the clip and time of the last running clip that is dominant, which means that every node above it favours it.
// The clip is null if none is dominant.
Playhead DominantPlayhead(const Instance& instance, Workspace& workspace);

// Returns the value of one of the main program's parameters. Here and below, `name_of_id` supplies the names of ids
// that do not appear in the graph, since the state holds only their hashes.
Value GetParameter(const Instance& instance, const Parameter& parameter, NameOfId name_of_id);

// Returns the character's placement, parameters, machines, open windows, curves and dominant clip.
CharacterState ReportState(const Instance& instance, Workspace& workspace, NameOfId name_of_id);

// Returns the weights of the running states, layers and clips, and the current result of each condition of each
// transition out of an active state.
Explanation Explain(const Instance& instance, Workspace& workspace, NameOfId name_of_id);

}  // namespace posecast::graph
