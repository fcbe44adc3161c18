// The entry points of the graph compiler. It reads no files, and any thread may call it.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "posecast/graph/program.h"
#include "posecast/rig/sources.h"

namespace posecast::graph {

// Compiles one variation of a graph, or its default if `variation` is empty. Returns null if there are errors.
std::shared_ptr<Program> Compile(const std::string& name, const GraphSource& graph, const std::string& variation,
                                 GraphFinder& finder, Diagnostics& diagnostics);

// All that is needed to compile a program again without its files. The members are as in Program.
struct ProgramOrigin {
  std::string name;
  std::string variation;
  std::vector<ProgramSource> sources;
  std::string rig_name;  // The name by which clients know its rig.
  std::string body;
  uint64_t replaced_rig = 0;
};

// Compiles a program again. If `rig` is not null, the program runs on that rig instead of the one that it had. The
// error names all that the rig lacks.
absl::StatusOr<std::shared_ptr<Program>> Recompile(const ProgramOrigin& origin, const std::shared_ptr<const Rig>& rig);

// Returns the program of a character that has no graph, and plays whichever of the rig's clips it is told to.
std::shared_ptr<Program> CompilePlayer(const std::string& name, std::shared_ptr<const Rig> rig);

}  // namespace posecast::graph
