// Gives a child graph's clips the data of its parent's rig.
//
// A child graph may name another rig file than its parent does. Its clips then also get what the parent's rig says of
// them, so a character's events and root motion do not depend on which file plays a clip.
#pragma once

#include "posecast/graph/compile/scope.h"

namespace posecast::graph {

// Returns the clip with the events, markers, curves and root motion that the rigs of the graphs above `scope` give to
// it. Where two rigs give the same thing, the outer one wins. The result lives as long as the program.
const RigClip& WithParentsData(const RigClip& clip, const Scope& scope, const Source& where);

}  // namespace posecast::graph
