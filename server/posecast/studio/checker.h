// Checks a graph or a rig as it is being edited, with the same loader and compiler that a server uses.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "posecast/graph/catalog.h"
#include "posecast/import/loader.h"
#include "posecast/studio/project.h"

namespace posecast::studio {

// The result of loading and compiling one graph or rig file.
struct CheckResult {
  std::string file;                            // The name of the checked file in the project.
  std::vector<Diagnostics::Finding> findings;  // The errors and warnings.
  std::shared_ptr<const Rig> rig;              // The file's rig, or null if the rig cannot be read.
  // Holds each compiled graph under the name of its file. It is null for a rig, and for a graph with errors.
  std::shared_ptr<const graph::Catalog> catalog;
  std::vector<Attach> attached;  // The commands that fill the graph's slots in the preview.
};

// Checks files one after another. It keeps the last check's imports, so a rig is imported again only when it has
// changed. Only one thread may use it at a time.
class Checker {
 public:
  using StringMap = std::map<std::string, std::string>;

  // Loads and compiles `file`. `drafts` maps the name of each unsaved file to the bytes to use in its place. `attached`
  // maps the name of a slot to the graph file to put there. Errors in the files are returned as findings, and do not
  // fail the call.
  absl::StatusOr<CheckResult> Check(const Project& project, const std::string& file, const StringMap& drafts,
                                    const StringMap& attached);

 private:
  std::unique_ptr<Loader> last_loader_ = std::make_unique<Loader>();  // The loader of the last check.
};

}  // namespace posecast::studio
