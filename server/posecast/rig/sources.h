// What the importers hand to the graph compiler, which reads no files itself.
#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "posecast/diagnostics/diagnostics.h"
#include "posecast/rig/rig.h"

namespace posecast {

namespace v1 {
class Graph;
}

// A graph as it was written, with its rig.
struct GraphSource {
  std::filesystem::path path;
  std::shared_ptr<const v1::Graph> message;
  Source source;
  std::shared_ptr<const Rig> rig;
  uint64_t assets = 0;  // A hash of what this file and its rig say.
  std::string text;
};

// Finds the graphs that other graphs name.
class GraphFinder {
 public:
  virtual ~GraphFinder() = default;

  virtual bool Exists(const GraphSource& parent, const std::string& path) const = 0;
  // The same file gives the same object. Null if it is broken, which `diagnostics` is then told.
  virtual std::shared_ptr<const GraphSource> Find(const GraphSource& parent, const std::string& path,
                                                  Diagnostics& diagnostics) = 0;
};

}  // namespace posecast
