#pragma once

#include <memory>
#include <string>

#include "posecast/graph/program.h"
#include "posecast/rig/sources.h"

namespace posecast::graph {

// Compiles one variation of a graph, or with an empty `variation` its default. Null after errors.
std::shared_ptr<Program> Compile(const std::string& name, const GraphSource& graph, const std::string& variation,
                                 GraphFinder& finder, Diagnostics& diagnostics);

// The program of a character that has no graph, and plays whichever clip it is told to.
std::shared_ptr<Program> CompilePlayer(const std::string& name, std::shared_ptr<const Rig> rig);

}  // namespace posecast::graph
