#include "posecast/host/host.h"

#include <utility>
#include <vector>

#include <fmt/ranges.h>
#include <spdlog/spdlog.h>

#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"
#include "posecast/folder/edition_packs.h"
#include "posecast/folder/graph_folder.h"
#include "posecast/host/process.h"
#include "posecast/host/recovery.h"

namespace posecast {
namespace {

// Syncs the state folder to the disk, and then promotes each world's newest draft (unsynced) checkpoint to a final one.
absl::Status SyncWorlds(StateFolder& state, const std::vector<std::shared_ptr<HostedWorld>>& worlds) {
  std::vector<Journal*> journals;
  for (const std::shared_ptr<HostedWorld>& world : worlds) {
    if (Journal* journal = world->persistence().journal()) journals.push_back(journal);
  }
  return Journal::SyncAndPromote(state.syncer(), journals);
}

}  // namespace

Host::Host(std::shared_ptr<ServerContext> context, std::shared_ptr<GraphFolder> folder)
    : context_(std::move(context)),
      assets_(*context_, std::move(folder), worlds_),
      worlds_(context_),
      migrator_(context_, worlds_, assets_) {}

absl::Status Host::Recover() {
  assets_.KeepPacks();
  if (context_->state == nullptr) return absl::OkStatus();
  const WorldRegistry::ChangeLock lock = worlds_.LockChanges();
  StateFolder& state = *context_->state;
  state.syncer().MarkDirty(state.packs());
  POSECAST_TRY(assets_.RecoverGraphs());
  POSECAST_ASSIGN(const std::vector<std::string> names, state.WorldNames());
  for (const std::string& name : names) {
    absl::Status status = RecoverOne(lock, name);
    if (status.ok()) continue;
    const std::string why =
        fmt::format("world {} cannot be brought back: {}", Quoted(name), std::string(status.message()));
    spdlog::error("{}", why);
    // There is no telling which packs this world needs, so it keeps them all.
    worlds_.SetAbsent(lock, name,
                      {.why = absl::FailedPreconditionError(why), .editions = EditionPacks::List(state.packs())});
  }
  // No world may tick while the disk still says that it was stopped cleanly.
  SyncJournals();
  // The worlds start together, so that none uses up its clients' time to resume while the others are still loading.
  for (const std::shared_ptr<HostedWorld>& world : worlds_.Running()) world->Start();
  return absl::OkStatus();
}

absl::Status Host::RecoverOne(const WorldRegistry::ChangeLock& lock, const std::string& name) {
  const WorldFolder folder = context_->state->FolderOf(name);
  if (std::error_code error; std::filesystem::exists(folder.departure(), error) || error)
    return migrator_.RecoverDeparture(lock, name);
  POSECAST_ASSIGN(const std::shared_ptr<HostedWorld> hosted, RecoverWorld(name, context_));
  if (hosted == nullptr) return folder.Remove();
  spdlog::info("world {} is back at tick {}, with {} characters", name, hosted->world().tick(),
               hosted->world().characters().size());
  worlds_.SetRunning(lock, name, hosted);
  return absl::OkStatus();
}

void Host::SyncJournals() const {
  // Each journal learns of a failure from the syncer.
  if (context_->state != nullptr) SyncWorlds(*context_->state, worlds_.Running()).IgnoreError();
}

absl::Status Host::ShutDown(HostedWorld::Clock::time_point checkpoint_deadline) {
  const WorldRegistry::ChangeLock lock = worlds_.LockChanges();
  const std::vector<std::shared_ptr<HostedWorld>> worlds = worlds_.CloseAll(lock);
  if (context_->state == nullptr) return absl::OkStatus();
  assets_.StopSavingGraphs();

  // The journals are synced first, so that nothing is lost if the checkpoints take too long.
  SyncJournals();
  for (const std::shared_ptr<HostedWorld>& world : worlds) world->FinishSaving(checkpoint_deadline);
  const absl::Status synced = SyncWorlds(*context_->state, worlds);
  std::vector<std::string> unsaved;
  absl::Status cause = synced;
  for (const std::shared_ptr<HostedWorld>& world : worlds) {
    Journal* journal = world->persistence().journal();
    if (journal == nullptr) continue;
    if (synced.ok() && journal->is_complete()) {
      journal->MarkSynced();
    } else {
      unsaved.push_back(world->status().info.name);
      cause.Update(journal->status());
    }
  }
  // This syncs the clean-shutdown marks themselves.
  SyncJournals();
  if (unsaved.empty()) return absl::OkStatus();
  return absl::DataLossError(fmt::format("the last ticks of these worlds could not be saved: {}; {}",
                                         fmt::join(unsaved, ", "), std::string(cause.message())));
}

ServerStatus Host::ProcessStatus() const {
  const auto [cpu_seconds, memory_bytes, cores] = ProcessUsage::Now();
  return {POSECAST_VERSION, id_, context_->UptimeAt(ServerContext::Clock::now()), cpu_seconds, memory_bytes, cores};
}

ServerStatus Host::Status() const {
  ServerStatus status = ProcessStatus();
  status.worlds = worlds_.Statuses();
  return status;
}

}  // namespace posecast
