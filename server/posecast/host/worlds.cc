#include "posecast/host/worlds.h"

#include <algorithm>
#include <utility>

#include <fmt/ranges.h>
#include <spdlog/spdlog.h>

#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"
#include "posecast/host/process.h"
#include "posecast/messages/call_metadata.h"
#include "posecast/ragdoll/physics.h"
#include "posecast/world/options.h"

namespace posecast {
namespace {

absl::Status ShuttingDown() { return absl::UnavailableError("the server is shutting down"); }

}  // namespace

absl::Status Worlds::CheckName(const std::string& name) {
  if (wire::IsWorldName(name)) return absl::OkStatus();
  return absl::InvalidArgumentError(fmt::format(
      "a world's name is a letter or digit, then up to 127 more or '.', '_' and '-'; {} is not", Quoted(name)));
}

absl::Status Worlds::CheckRoom(const std::string& name, bool may_be_absent) const {
  POSECAST_TRY(CheckName(name));
  if (shut_down_) return ShuttingDown();
  if (worlds_.contains(name)) return absl::AlreadyExistsError(fmt::format("there is a world {} already", Quoted(name)));
  if (const auto absent = absences_.find(name); absent != absences_.end() && !may_be_absent)
    return absl::AlreadyExistsError(std::string(absent->second.why.message()) + "; delete it to use its name again");
  if (worlds_.size() < commons_->limits.worlds) return absl::OkStatus();
  return commons_->metrics.Refuse(Limit::kWorlds,
                                  fmt::format("the server is at its limit of {} worlds", commons_->limits.worlds));
}

void Worlds::Put(const std::string& name, std::shared_ptr<HostedWorld> world, std::optional<Absence> absence) {
  const std::lock_guard lock(mutex_);
  worlds_.erase(name);
  absences_.erase(name);
  if (world != nullptr) worlds_[name] = std::move(world);
  if (absence) absences_[name] = *std::move(absence);
}

absl::Status Worlds::Create(const std::string& name, const WorldOptions& options) {
  const std::lock_guard lock(change_mutex_);
  POSECAST_TRY(CheckWorldOptions(options));
  POSECAST_TRY(CheckRoom(name, false));
  POSECAST_ASSIGN(World world, World::Create(commons_->catalog.Get(), options, {.physics = MakePhysics()}));
  const auto hosted = std::make_shared<HostedWorld>(name, std::make_unique<World>(std::move(world)), commons_);
  hosted->StartJournal().IgnoreError();  // A full disk does not stop play, and the journal has said so.
  hosted->Start();
  Put(name, hosted);
  spdlog::debug("world {} is created", name);
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<HostedWorld>> Worlds::Borrow(const std::string& name, World& world) {
  const std::lock_guard lock(change_mutex_);
  POSECAST_TRY(CheckRoom(name, false));
  auto hosted = std::make_shared<HostedWorld>(name, world, commons_);
  Put(name, hosted);
  return hosted;
}

absl::StatusOr<std::shared_ptr<HostedWorld>> Worlds::Find(const std::string& name) const {
  const std::lock_guard lock(mutex_);
  const auto found = worlds_.find(name);
  if (found == worlds_.end()) return Missing(name);
  return found->second;
}

absl::Status Worlds::Missing(const std::string& name) const {
  if (shut_down_) return ShuttingDown();
  if (const auto absent = absences_.find(name); absent != absences_.end()) return absent->second.why;
  return absl::NotFoundError(fmt::format("there is no world {}", Quoted(name)));
}

absl::Status Worlds::Delete(const std::string& name) {
  const std::lock_guard lock(change_mutex_);
  const absl::StatusOr<std::shared_ptr<HostedWorld>> found = Find(name);
  if (!found.ok() && (shut_down_ || !absences_.contains(name))) return found.status();
  if (found.ok() && (*found)->is_borrowed())
    return absl::FailedPreconditionError("this world belongs to the program that serves it");
  Put(name, nullptr);
  if (found.ok()) {
    (*found)->Close(absl::NotFoundError(fmt::format("world {} was deleted", Quoted(name))));
    if (Journal* journal = (*found)->journal()) journal->Disown();
  }
  spdlog::debug("world {} is deleted", name);
  return commons_->state != nullptr ? commons_->state->OfWorld(name).Remove() : absl::OkStatus();
}

std::vector<std::shared_ptr<HostedWorld>> Worlds::Running() const {
  const std::lock_guard lock(mutex_);
  std::vector<std::shared_ptr<HostedWorld>> running;
  running.reserve(worlds_.size());
  for (const auto& [name, world] : worlds_) running.push_back(world);
  return running;
}

ServerStatus Worlds::OwnStatus() const {
  const auto [cpu_seconds, memory_bytes, cores] = ProcessUsage::Now();
  return {POSECAST_VERSION, id_, commons_->UptimeAt(Commons::Clock::now()), cpu_seconds, memory_bytes, cores};
}

ServerStatus Worlds::Status() const {
  ServerStatus status = OwnStatus();
  const std::lock_guard lock(mutex_);
  for (const auto& [name, world] : worlds_) status.worlds.push_back(world->status());
  for (const auto& [name, absence] : absences_) {
    status.worlds.push_back({.info = {name}, .is_absent = true});
    // One that has only left is no trouble, but one that has not arrived is.
    if (!absence.has_departed || !absence.checkpoint.empty())
      status.worlds.back().trouble = std::string(absence.why.message());
  }
  std::ranges::sort(status.worlds, {}, [](const WorldStatus& world) -> const std::string& { return world.info.name; });
  return status;
}

absl::Status Worlds::Sync(const std::vector<std::shared_ptr<HostedWorld>>& worlds) const {
  if (commons_->state == nullptr) return absl::OkStatus();
  std::vector<std::pair<Journal*, uint64_t>> drafts;
  for (const std::shared_ptr<HostedWorld>& world : worlds) {
    if (Journal* journal = world->journal()) drafts.emplace_back(journal, journal->draft());
  }
  POSECAST_TRY(commons_->state->syncer().Sync());
  for (const auto& [journal, draft] : drafts) journal->Promote(draft);
  return absl::OkStatus();
}

// Each journal hears of a failure from the syncer.
void Worlds::SyncJournals() const { Sync(Running()).IgnoreError(); }

absl::Status Worlds::ShutDown(HostedWorld::Clock::time_point checkpoint_deadline) {
  const std::lock_guard change_lock(change_mutex_);
  const std::vector<std::shared_ptr<HostedWorld>> worlds = Running();
  {
    const std::lock_guard lock(mutex_);
    shut_down_ = true;
    worlds_.clear();
  }
  for (const std::shared_ptr<HostedWorld>& world : worlds) world->Close(ShuttingDown());
  if (commons_->state == nullptr) return absl::OkStatus();
  if (folder_ != nullptr) folder_->SaveGraphsWith(nullptr);

  // The journals go first, so that nothing is lost if the checkpoints take too long.
  SyncJournals();
  for (const std::shared_ptr<HostedWorld>& world : worlds) world->FinishJournal(checkpoint_deadline);
  const absl::Status synced = Sync(worlds);
  std::vector<std::string> unsaved;
  absl::Status cause = synced;
  for (const std::shared_ptr<HostedWorld>& world : worlds) {
    Journal* journal = world->journal();
    if (journal == nullptr) continue;
    if (synced.ok() && journal->is_complete()) {
      journal->MarkSynced();
    } else {
      unsaved.push_back(world->status().info.name);
      cause.Update(journal->status());
    }
  }
  SyncJournals();
  if (unsaved.empty()) return absl::OkStatus();
  return absl::DataLossError(fmt::format("the last ticks of these worlds could not be saved: {}; {}",
                                         fmt::join(unsaved, ", "), std::string(cause.message())));
}

}  // namespace posecast
