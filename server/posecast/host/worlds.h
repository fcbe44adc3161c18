#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "posecast/folder/graph_folder.h"
#include "posecast/host/hosted_world.h"

namespace posecast {

namespace v1 {
class Departure;
}

// A server's worlds, by name. Any thread may use it. What adds or removes one may wait for the disk, and holds up only
// others of its kind.
class Worlds {
 public:
  // Without a `folder`, clients cannot add graphs.
  Worlds(std::shared_ptr<Commons> commons, std::shared_ptr<GraphFolder> folder)
      : commons_(std::move(commons)), folder_(std::move(folder)) {}

  Commons& commons() const { return *commons_; }

  // Assets: worlds_assets.cc.
  absl::StatusOr<std::vector<std::string>> AddGraph(const std::string& name, const std::string& json);
  absl::StatusOr<ReloadedAssets> ReloadAssets();
  // Reloads them once they have changed, and are as they were at the last call.
  void WatchAssets();
  // Removes the packs from the state folder that nothing needs any more.
  void TidyPacks();
  bool has_broken_assets() const { return has_broken_assets_; }

  absl::Status Create(const std::string& name, const WorldOptions& options);
  absl::StatusOr<std::shared_ptr<HostedWorld>> Borrow(const std::string& name, World& world);
  absl::StatusOr<std::shared_ptr<HostedWorld>> Find(const std::string& name) const;
  absl::Status Delete(const std::string& name);
  // With each world, by name.
  ServerStatus Status() const;
  // Without them.
  ServerStatus OwnStatus() const;

  // Between servers and runs: worlds_moving.cc. See control.proto for the last three.

  // Brings back all that the state folder has, first of all. One that cannot be keeps its name and its files.
  absl::Status Recover();
  absl::StatusOr<std::string> Export(const std::string& name, const std::string& destination);
  absl::Status Import(const std::string& name, const std::string& checkpoint);
  absl::Status FinishExport(const std::string& name);

  // Waits until all that the worlds have written is on the disk.
  void SyncJournals() const;
  // Closes and saves every world, and refuses all that follows. It fails if a world could not be saved.
  absl::Status ShutDown(HostedWorld::Clock::time_point checkpoint_deadline);

 private:
  // Stands in for a world that is not running here, so that no second one of its name is made.
  struct Absence {
    absl::Status why;
    bool has_departed = false;
    std::string destination;
    std::string checkpoint;
    Passport passport;
    Editions editions;  // Those whose packs it may need in order to run here again.
  };

  static absl::Status CheckName(const std::string& name);
  absl::Status CheckRoom(const std::string& name, bool may_be_absent) const;
  absl::Status Missing(const std::string& name) const;
  // The name is now of either of these, or with neither, is free.
  void Put(const std::string& name, std::shared_ptr<HostedWorld> world, std::optional<Absence> absence = std::nullopt);
  std::vector<std::shared_ptr<HostedWorld>> Running() const;

  void KeepPacks();
  absl::Status Sync(const std::vector<std::shared_ptr<HostedWorld>>& worlds) const;
  static Absence AbsenceAfter(const std::string& name, const v1::Departure& departure);
  absl::Status RecoverOne(const std::string& name);
  absl::StatusOr<std::shared_ptr<HostedWorld>> Unpack(const std::string& name, const v1::Checkpoint& checkpoint);
  absl::Status Depart(const std::string& name, const std::string& destination, const std::string& checkpoint,
                      const Passport& passport);
  bool HasHad(const std::string& name, const Passport& passport) const;

  const std::shared_ptr<Commons> commons_;
  const uint64_t id_ = NewWorldId();

  const std::shared_ptr<GraphFolder> folder_;
  std::mutex assets_mutex_;  // Before the others. So no graph is added to an edition that worlds do not have yet.
  std::optional<uint64_t> last_look_;
  std::atomic<bool> has_broken_assets_ = false;

  // What follows changes under both of these, and is read under either.
  std::mutex change_mutex_;
  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<HostedWorld>> worlds_;
  std::map<std::string, Absence> absences_;
  bool shut_down_ = false;
};

}  // namespace posecast
