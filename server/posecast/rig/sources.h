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

// A graph file that has been parsed, with the rig that it names.
struct GraphSource {
  std::filesystem::path path;
  std::shared_ptr<const v1::Graph> message;
  Source source;  // Where each part of `message` was written, for errors.
  std::shared_ptr<const Rig> rig;
  uint64_t assets = 0;  // A hash of the contents of this file and its rig.
  std::string text;     // The file's text.
  // The name by which clients know the rig of this graph's characters. It differs from the name in `rig` only if links
  // give one file several paths, since a file is loaded once.
  std::string rig_name;
};

// Finds the graphs that other graphs name as their children, and the rigs that their variations name. Each `path` is
// the text in the graph's file, and so is relative to that file.
class GraphFinder {
 public:
  virtual ~GraphFinder() = default;

  // Returns whether there is a graph file at `path`, as `parent` refers to it.
  virtual bool Exists(const GraphSource& parent, const std::string& path) const = 0;
  // Returns the graph, and always the same object for the same file. Returns null if the file is broken, and reports
  // why.
  virtual std::shared_ptr<const GraphSource> Find(const GraphSource& parent, const std::string& path,
                                                  Diagnostics& diagnostics) = 0;
  // Returns the rig that one of the graph's variations names at `where`. Returns null after reporting errors.
  virtual std::shared_ptr<const Rig> FindRig(const GraphSource& graph, const std::string& path, const Source& where,
                                             Diagnostics& diagnostics) = 0;
};

}  // namespace posecast
