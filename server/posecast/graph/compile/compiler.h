// The entry points of the graph compiler. It reads no files, and any thread may call it.
#pragma once

#include <memory>
#include <string>

#include "posecast/graph/program.h"
#include "posecast/rig/sources.h"

namespace posecast::graph {

// Compiles one variation of a graph, or its default if `variation` is empty. Returns null if there are errors.
std::shared_ptr<Program> Compile(const std::string& name, const GraphSource& graph, const std::string& variation,
                                 GraphFinder& finder, Diagnostics& diagnostics);

// Returns the program of a character that has no graph, and plays whichever of the rig's clips it is told to.
std::shared_ptr<Program> CompilePlayer(const std::string& name, std::shared_ptr<const Rig> rig);

}  // namespace posecast::graph
