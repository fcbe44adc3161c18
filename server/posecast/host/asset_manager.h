// Changes a running server's graphs and rigs, and keeps the earlier versions that saved worlds still need.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "posecast/host/server_context.h"
#include "posecast/wire/status.h"

namespace posecast {

class GraphFolder;
class WorldRegistry;

// Owns a server's GraphFolder. Each reload makes a new *edition* of the assets, which this class hands to the worlds.
// A *pack* is a file that holds one edition, so that saved worlds and logs outlast changes to the source files.
//
// Any thread may use this class.
class AssetManager {
 public:
  // `folder` is null if the server has only a fixed catalog. `worlds` need not have been constructed yet.
  AssetManager(ServerContext& context, std::shared_ptr<GraphFolder> folder, WorldRegistry& worlds);

  // Compiles a graph that a client has sent, and adds it to the newest edition. Returns the compiler's warnings.
  absl::StatusOr<std::vector<std::string>> AddGraph(const std::string& name, const std::string& json);
  // Adds a graph that has come with an imported world. Fails only if the graph could not be saved: a compile error or a
  // name clash is detected later, when the world is loaded. The caller holds the registry's change lock.
  absl::Status AddImportedGraph(const std::string& name, const std::string& json);

  // Reads the files again, and moves the worlds to the new edition. After an error, the old edition stays in use.
  absl::StatusOr<ReloadedAssets> Reload();
  // Reloads if the files have changed, and have not changed further since the last call. One thread calls this
  // periodically.
  void ReloadIfChanged();
  // Returns whether the last reload failed.
  bool is_broken() const { return is_broken_; }

  // Starts writing a pack of the current edition, and of each later one, to the state folder and the log folder.
  void KeepPacks();
  // Removes the packs that no world or saved file needs from the state folder.
  void RemoveUnusedPacks();
  // Loads the graphs that clients added in earlier runs, and starts saving each graph that is added from now on. The
  // server must have a state folder.
  absl::Status RecoverGraphs();
  // Stops saving added graphs to the state folder. This is needed because the GraphFolder may outlive the StateFolder.
  void StopSavingGraphs();

 private:
  ServerContext& context_;
  const std::shared_ptr<GraphFolder> folder_;
  WorldRegistry& worlds_;
  // Keeps a client's graph from being added to an edition that the worlds do not have yet. It is locked before the
  // registry's change lock.
  std::mutex mutex_;
  std::optional<uint64_t> last_fingerprint_;  // What GraphFolder::LookForChanges() last returned.
  std::atomic<bool> is_broken_ = false;
};

}  // namespace posecast
