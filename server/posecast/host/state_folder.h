#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "posecast/folder/graph_folder.h"
#include "posecast/host/file.h"
#include "posecast/host/task_thread.h"
#include "posecast/host/world_folder.h"

namespace posecast {

// Where a server keeps what must outlive it. Any thread may use it.
class StateFolder {
 public:
  // Fails if another server has it.
  static absl::StatusOr<std::unique_ptr<StateFolder>> Open(const std::filesystem::path& path);

  absl::StatusOr<std::vector<std::string>> WorldNames() const;
  std::filesystem::path packs() const { return path_ / "assets"; }
  WorldFolder OfWorld(const std::string& name) const { return WorldFolder(path_ / "worlds" / name); }

  // The graphs that clients have added. The first comes before the second, and before any world.
  absl::Status LoadGraphs(GraphFolder* folder);
  absl::Status SaveGraphs(const graph::Catalog& catalog);

  TaskThread& checkpointer() { return checkpointer_; }

 private:
  StateFolder(std::filesystem::path path, std::shared_ptr<File> lock);

  std::filesystem::path GraphFile(size_t number) const;

  std::filesystem::path path_;
  std::shared_ptr<File> lock_;
  std::mutex mutex_;
  size_t graph_files_ = 0;
  size_t graphs_saved_ = 0;  // Of the catalog's.
  TaskThread checkpointer_;
};

}  // namespace posecast
