// The folder in which a server keeps what must outlive its process. docs/restarts.md gives the layout.
#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "posecast/host/file.h"
#include "posecast/host/state/syncer.h"
#include "posecast/host/state/world_folder.h"
#include "posecast/host/task_thread.h"

namespace posecast {

class GraphFolder;

// An open state folder. It holds the folder's lock, saves the graphs that clients add, and owns the Syncer and the
// checkpoint thread that all worlds share. Any thread may use it.
class StateFolder {
 public:
  // Creates the folder if necessary, and locks it. Fails if another server has the lock.
  static absl::StatusOr<std::unique_ptr<StateFolder>> Open(const std::filesystem::path& path);

  // Returns the names of the worlds that have a folder here, sorted.
  absl::StatusOr<std::vector<std::string>> WorldNames() const;
  // Returns the folder of the world `world_name`, whether or not the folder exists.
  WorldFolder FolderOf(const std::string& world_name) { return {path_ / "worlds" / world_name, syncer_}; }
  // Returns the path of the folder that holds the packs of the assets that saved worlds use.
  std::filesystem::path packs() const { return path_ / "assets"; }

  // Adds the saved graphs to `folder`, which may be null, in the order in which they were saved. Call this before
  // SaveGraph(), and before any other thread uses the state folder.
  absl::Status LoadGraphs(GraphFolder* folder);
  // Saves a graph that a client has added, and waits until it is on the disk.
  absl::Status SaveGraph(const std::string& name, const std::string& json);

  Syncer& syncer() { return syncer_; }
  // Returns the low-priority thread that encodes and writes the checkpoints of all worlds.
  TaskThread& checkpoint_thread() { return checkpoint_thread_; }

 private:
  StateFolder(std::filesystem::path path, std::shared_ptr<File> lock_file);

  // Returns the path of a saved graph. Graphs are numbered from 1, in the order in which they were saved.
  std::filesystem::path GraphFile(size_t number) const;

  std::filesystem::path path_;
  std::shared_ptr<File> lock_file_;
  std::mutex mutex_;  // Guards `last_graph_number_`, and is held while a graph is being saved.
  size_t last_graph_number_ = 0;
  Syncer syncer_{path_};
  TaskThread checkpoint_thread_;
};

}  // namespace posecast
