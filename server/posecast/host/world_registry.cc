#include "posecast/host/world_registry.h"

#include <algorithm>
#include <utility>

#include <spdlog/spdlog.h>

#include "posecast/base/assert.h"
#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"
#include "posecast/messages/call_metadata.h"
#include "posecast/ragdoll/physics.h"
#include "posecast/world/options.h"

namespace posecast {
namespace {

// Returns the error that calls get once the server has begun to shut down.
absl::Status ShuttingDown() { return absl::UnavailableError("the server is shutting down"); }

}  // namespace

absl::Status WorldRegistry::CheckCanAdd(const ChangeLock& lock, const std::string& name,
                                        bool may_replace_absent) const {
  POSECAST_ASSERT(IsHeld(lock));
  if (!wire::IsWorldName(name)) {
    return absl::InvalidArgumentError(fmt::format(
        "a world's name is a letter or digit, then up to 127 more or '.', '_' and '-'; {} is not", Quoted(name)));
  }
  if (is_shut_down_) return ShuttingDown();
  if (running_.contains(name))
    return absl::AlreadyExistsError(fmt::format("there is a world {} already", Quoted(name)));
  if (const auto absent = absent_.find(name); absent != absent_.end() && !may_replace_absent)
    return absl::AlreadyExistsError(std::string(absent->second.why.message()) + "; delete it to use its name again");
  if (running_.size() < context_->limits.worlds) return absl::OkStatus();
  return context_->metrics.Refuse(Limit::kWorlds,
                                  fmt::format("the server is at its limit of {} worlds", context_->limits.worlds));
}

void WorldRegistry::Erase(const std::string& name) {
  running_.erase(name);
  absent_.erase(name);
}

void WorldRegistry::SetRunning(const ChangeLock& lock, const std::string& name, std::shared_ptr<HostedWorld> world) {
  POSECAST_ASSERT(IsHeld(lock) && world != nullptr);
  const std::lock_guard table_lock(mutex_);
  Erase(name);
  running_[name] = std::move(world);
}

void WorldRegistry::SetAbsent(const ChangeLock& lock, const std::string& name, AbsentWorld absent) {
  POSECAST_ASSERT(IsHeld(lock) && !absent.why.ok());
  const std::lock_guard table_lock(mutex_);
  Erase(name);
  absent_[name] = std::move(absent);
}

absl::Status WorldRegistry::Create(const std::string& name, const WorldOptions& options) {
  const ChangeLock lock = LockChanges();
  POSECAST_TRY(CheckWorldOptions(options));
  POSECAST_TRY(CheckCanAdd(lock, name, /*may_replace_absent=*/false));
  POSECAST_ASSIGN(World world, World::Create(context_->catalog.Get(), options, {.physics = MakePhysics()}));
  const auto hosted = std::make_shared<HostedWorld>(name, std::make_unique<World>(std::move(world)), context_);
  // A full disk does not stop play, and the journal has logged the failure.
  hosted->persistence().StartJournal().IgnoreError();
  hosted->Start();
  SetRunning(lock, name, hosted);
  spdlog::debug("world {} is created", name);
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<HostedWorld>> WorldRegistry::Borrow(const std::string& name, World& world) {
  const ChangeLock lock = LockChanges();
  POSECAST_TRY(CheckCanAdd(lock, name, /*may_replace_absent=*/false));
  auto hosted = std::make_shared<HostedWorld>(name, world, context_);
  SetRunning(lock, name, hosted);
  return hosted;
}

absl::Status WorldRegistry::Delete(const std::string& name) {
  const ChangeLock lock = LockChanges();
  const absl::StatusOr<std::shared_ptr<HostedWorld>> found = Find(name);
  if (!found.ok() && (is_shut_down_ || !absent_.contains(name))) return found.status();
  if (found.ok() && (*found)->is_borrowed())
    return absl::FailedPreconditionError("this world belongs to the program that serves it");
  {
    const std::lock_guard table_lock(mutex_);
    Erase(name);
  }
  if (found.ok()) {
    (*found)->Close(absl::NotFoundError(fmt::format("world {} was deleted", Quoted(name))));
    if (Journal* journal = (*found)->persistence().journal()) journal->Disown();
  }
  spdlog::debug("world {} is deleted", name);
  return context_->state != nullptr ? context_->state->FolderOf(name).Remove() : absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<HostedWorld>> WorldRegistry::Find(const std::string& name) const {
  const std::lock_guard table_lock(mutex_);
  if (const auto found = running_.find(name); found != running_.end()) return found->second;
  if (is_shut_down_) return ShuttingDown();
  if (const auto absent = absent_.find(name); absent != absent_.end()) return absent->second.why;
  return absl::NotFoundError(fmt::format("there is no world {}", Quoted(name)));
}

const Departure* WorldRegistry::FindDeparture(const ChangeLock& lock, const std::string& name) const {
  POSECAST_ASSERT(IsHeld(lock));
  const auto found = absent_.find(name);
  if (found == absent_.end()) return nullptr;
  const std::optional<Departure>& departure = found->second.departure;
  return departure ? &*departure : nullptr;
}

std::vector<std::shared_ptr<HostedWorld>> WorldRegistry::Running() const {
  const std::lock_guard table_lock(mutex_);
  std::vector<std::shared_ptr<HostedWorld>> worlds;
  worlds.reserve(running_.size());
  for (const auto& [name, world] : running_) worlds.push_back(world);
  return worlds;
}

std::vector<WorldStatus> WorldRegistry::Statuses() const {
  const std::lock_guard table_lock(mutex_);
  std::vector<WorldStatus> statuses;
  statuses.reserve(running_.size() + absent_.size());
  for (const auto& [name, world] : running_) statuses.push_back(world->status());
  for (const auto& [name, absent] : absent_) {
    statuses.push_back({.info = {name}, .is_absent = true});
    // A world that has arrived at another server is in no trouble. Every other absent world is.
    if (!absent.departure || !absent.departure->has_arrived())
      statuses.back().trouble = std::string(absent.why.message());
  }
  std::ranges::sort(statuses, {}, [](const WorldStatus& world) -> const std::string& { return world.info.name; });
  return statuses;
}

Editions WorldRegistry::SavedEditions(const ChangeLock& lock) const {
  POSECAST_ASSERT(IsHeld(lock));
  Editions editions;
  for (const auto& [name, world] : running_) {
    if (const Journal* journal = world->persistence().journal()) journal->AddEditionsTo(editions);
  }
  for (const auto& [name, absent] : absent_) editions.insert(absent.editions.begin(), absent.editions.end());
  return editions;
}

std::vector<std::shared_ptr<HostedWorld>> WorldRegistry::CloseAll(const ChangeLock& lock) {
  POSECAST_ASSERT(IsHeld(lock));
  std::vector<std::shared_ptr<HostedWorld>> worlds = Running();
  {
    const std::lock_guard table_lock(mutex_);
    is_shut_down_ = true;
    running_.clear();
  }
  for (const std::shared_ptr<HostedWorld>& world : worlds) world->Close(ShuttingDown());
  return worlds;
}

bool WorldRegistry::is_shut_down(const ChangeLock& lock) const {
  POSECAST_ASSERT(IsHeld(lock));
  return is_shut_down_;
}

}  // namespace posecast
