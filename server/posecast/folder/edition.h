// Finds the graph and rig files of a folder or a pack, and compiles them into a catalog.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "posecast/graph/catalog.h"
#include "posecast/import/files.h"
#include "posecast/import/loader.h"

namespace posecast {

// Returns whether a path that may name a graph, a rig or a model should be read as a graph. That is true of any .json
// file other than a .rig.json.
bool IsGraphFile(const std::filesystem::path& path);

// Returns the files at any depth under `folder` whose names end in `suffix`, sorted. Hidden files and folders, and
// links to folders, are left out.
std::vector<std::filesystem::path> FindFiles(const std::filesystem::path& folder, std::string_view suffix,
                                             Diagnostics& diagnostics);

// Returns the graph, rig or model file to load for a `path` that names one character. A pack is unpacked into `loader`,
// and the result is the path of its only graph, or of its only rig if it has no graphs. Any other path is returned
// unchanged. Returns an empty path after errors.
std::filesystem::path ResolveCharacterPath(const std::filesystem::path& path, Loader& loader, Diagnostics& diagnostics);

// Loads the graph file at `path`, and compiles it into `catalog` under `name`. Returns false after errors. `named_at`
// is where another file refers to `path`, if one does; a failure to open `path` is reported there.
bool AddGraphFile(graph::Catalog& catalog, const std::string& name, const std::filesystem::path& path, Loader& loader,
                  Diagnostics& diagnostics, const Source& named_at = {});

// The assets of a folder or a pack, as they were at one moment. Each reload makes a new edition.
struct Edition {
  // Returns the rig and graph files under a folder; or if `path` is a file, only that.
  static std::vector<std::filesystem::path> FilesOf(const std::filesystem::path& path, Diagnostics& diagnostics);

  // Loads and compiles every file of `path`, and then seals the loader so that it opens no more files. Call it once.
  // Returns false after errors.
  bool Load(const std::filesystem::path& path, Diagnostics& diagnostics);
  // Compiles a client's graph as if it were the file NAME.graph.json of this edition, so that later graphs can name it.
  // `confirm` is as for Catalog::Add. Returns false if the graph was not added.
  bool AddGraph(const std::string& name, const std::string& json, Diagnostics& diagnostics,
                const std::function<bool()>& confirm = nullptr);
  // Returns the bytes of a pack of the edition's files.
  absl::StatusOr<std::string> Cook() const;

  Loader loader;
  std::shared_ptr<graph::Catalog> catalog = std::make_shared<graph::Catalog>();
  std::filesystem::path folder;  // Asset names are relative to this. For a pack, it is the pack's own path.
  std::vector<std::filesystem::path> listed;  // The files on disk, as FilesOf returned them.
  std::vector<std::filesystem::path> served;  // The graphs and rigs that the catalog offers by name.
};

}  // namespace posecast
