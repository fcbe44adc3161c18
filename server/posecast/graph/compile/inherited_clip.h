// Gives a child graph's clips the data of its parent's rig.
//
// A child graph may use a different rig file from its parent's. Its clips then also inherit the data that the parent's
// rig attaches to them, so a character's events and root motion do not depend on which graph plays a clip.
#pragma once

#include "posecast/graph/compile/scope.h"

namespace posecast::graph {

// Returns `clip` merged with the events, markers, curves and root motion of the same clip in the rigs of the ancestor
// graphs of `scope`. In a conflict, the outermost rig wins. The result lives as long as the program.
const RigClip& WithParentsData(const RigClip& clip, const Scope& scope, const Source& where);

}  // namespace posecast::graph
