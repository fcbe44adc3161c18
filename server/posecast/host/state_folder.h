#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "posecast/folder/graph_folder.h"
#include "posecast/host/file.h"
#include "posecast/host/syncer.h"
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
  WorldFolder OfWorld(const std::string& name) { return {path_ / "worlds" / name, syncer_}; }

  // The graphs that clients have added. LoadGraphs comes first of all, before any other thread uses the folder.
  absl::Status LoadGraphs(GraphFolder* folder);
  absl::Status SaveGraph(const std::string& name, const std::string& json);

  Syncer& syncer() { return syncer_; }

  TaskThread& checkpointer() { return checkpointer_; }

 private:
  StateFolder(std::filesystem::path path, std::shared_ptr<File> lock);

  std::filesystem::path GraphFile(size_t number) const;

  std::filesystem::path path_;
  std::shared_ptr<File> lock_;
  std::mutex mutex_;
  size_t graph_files_ = 0;
  Syncer syncer_{path_};
  TaskThread checkpointer_;
};

}  // namespace posecast
