#pragma once

#include <map>
#include <memory>
#include <string>

#include "posecast/graph/catalog.h"
#include "posecast/import/loader.h"
#include "posecast/studio/project.h"

namespace posecast::studio {

// What the runtime makes of a graph or a rig as it is being edited.
struct Checked {
  std::string file;
  std::vector<Diagnostics::Finding> findings;
  std::shared_ptr<const Rig> rig;                 // Null if that cannot be read.
  std::shared_ptr<const graph::Catalog> catalog;  // It has each graph by its file's name. Null after errors.
  std::vector<Attach> attached;
};

// It imports a rig again only when that has changed.
class Checker {
 public:
  using Texts = std::map<std::string, std::string>;

  // `drafts` are the bytes of unsaved files, by name, and `attached` the graph for each slot.
  absl::StatusOr<Checked> Check(const Project& project, const std::string& file, const Texts& drafts,
                                const Texts& attached);

 private:
  std::unique_ptr<Loader> last_ = std::make_unique<Loader>();
};

}  // namespace posecast::studio
