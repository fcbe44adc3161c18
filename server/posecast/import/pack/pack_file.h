// Reads and writes the content of packs. A pack holds a folder's graphs and its imported rigs, under their paths.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <absl/status/statusor.h>

#include "posecast/rig/sources.h"

namespace posecast {

namespace v1 {
class Pack;
}

// Collects the rigs and graphs that a Loader loads, under every path that named them, so that they can be packed.
class PackBuilder {
 public:
  void AddRig(const std::filesystem::path& path, std::shared_ptr<const Rig> rig) { rigs_[path] = std::move(rig); }
  void AddGraph(const std::filesystem::path& path, std::shared_ptr<const GraphSource> graph) {
    graphs_[path] = std::move(graph);
  }

  // Notes that the file `parent` names `file`, by the path `written`. A file that is reached through an absolute path
  // must keep that path in the pack, wherever the pack is later put.
  void NoteReference(const std::filesystem::path& parent, const std::string& written,
                     const std::filesystem::path& file);

  // Adds every rig and graph to `out`, under its path relative to `folder`.
  void Write(const std::filesystem::path& folder, v1::Pack& out) const;

 private:
  std::map<std::filesystem::path, std::shared_ptr<const Rig>> rigs_;
  std::map<std::filesystem::path, std::shared_ptr<const GraphSource>> graphs_;
  std::set<std::filesystem::path> reached_by_absolute_path_;
};

// What a pack holds. Each path starts with the path of the pack's file, in place of the folder that was cooked.
struct PackContents {
  std::vector<std::pair<std::filesystem::path, std::shared_ptr<const Rig>>> rigs;
  std::vector<std::pair<std::filesystem::path, std::string>> graph_texts;
  std::vector<std::filesystem::path> served;  // The graphs and rigs that a server offers by name.
};

// Reads a pack, and checks all of its rigs.
absl::StatusOr<PackContents> ReadPack(const std::filesystem::path& file);

// Returns the rig of a pack that stands in for a rig file. It fails unless the pack has exactly one rig.
absl::StatusOr<std::shared_ptr<const Rig>> ReadSingleRigPack(const std::filesystem::path& file);

}  // namespace posecast
