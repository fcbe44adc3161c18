#include "posecast/service/worlds.h"

#include <algorithm>
#include <utility>

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include "posecast/diagnostics/names.h"
#include "posecast/ragdoll/physics.h"
#include "posecast/wire/internal/try.h"

namespace posecast {
namespace {

absl::Status ShuttingDown() { return absl::UnavailableError("the server is shutting down"); }

// As NAME.1.log, or with the first number that is free.
absl::Status RecordIn(const std::filesystem::path& folder, const std::string& name, World& world) {
  for (int number = 1;; ++number) {
    if (absl::Status status = world.Record(folder / fmt::format("{}.{}.log", name, number));
        !absl::IsAlreadyExists(status))
      return status;
  }
}

// Names will stand in headers, file names and metrics, so they are kept to what is safe in all of those.
absl::Status CheckWorldName(const std::string& name) {
  const auto allowed = [](char c) { return absl::ascii_isalnum(c) || c == '.' || c == '_' || c == '-'; };
  if (!name.empty() && name.size() <= 128 && absl::ascii_isalnum(name[0]) && std::ranges::all_of(name, allowed)) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(fmt::format(
      "a world's name is a letter or digit, then up to 127 more or '.', '_' and '-'; {} is not", Quoted(name)));
}

}  // namespace

absl::Status Worlds::CheckRoom(const std::string& name, const WorldOptions& options) const {
  POSECAST_TRY(CheckWorldName(name));
  POSECAST_TRY(CheckOptions(options));
  POSECAST_TRY(CheckStreamOptions(options));
  if (shut_down_) return ShuttingDown();
  if (worlds_.contains(name)) return absl::AlreadyExistsError(fmt::format("there is a world {} already", Quoted(name)));
  if (worlds_.size() >= kMaxWorlds) {
    return absl::ResourceExhaustedError(fmt::format("the server is at its limit of {} worlds", kMaxWorlds));
  }
  return absl::OkStatus();
}

absl::Status Worlds::Create(const std::string& name, const WorldOptions& options) {
  const std::lock_guard lock(mutex_);
  POSECAST_TRY(CheckRoom(name, options));
  auto world = std::make_unique<World>(catalog_, options, WorldHost{.physics = MakePhysics()});
  if (!log_folder_.empty()) POSECAST_TRY(RecordIn(log_folder_, name, *world));
  worlds_[name] = std::make_shared<HostedWorld>(name, std::move(world), clips_);
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<HostedWorld>> Worlds::Borrow(const std::string& name, World& world) {
  const std::lock_guard lock(mutex_);
  POSECAST_TRY(CheckRoom(name, world.options()));
  return worlds_[name] = std::make_shared<HostedWorld>(name, world, clips_);
}

absl::StatusOr<std::shared_ptr<HostedWorld>> Worlds::Find(const std::string& name) const {
  const std::lock_guard lock(mutex_);
  const auto found = worlds_.find(name);
  if (found == worlds_.end()) return Missing(name);
  return found->second;
}

std::vector<WorldInfo> Worlds::List() const {
  const std::lock_guard lock(mutex_);
  std::vector<WorldInfo> list;
  list.reserve(worlds_.size());
  for (const auto& [name, world] : worlds_) list.push_back(world->info());
  return list;
}

absl::Status Worlds::Delete(const std::string& name) {
  std::unique_lock lock(mutex_);
  if (const auto found = worlds_.find(name); found != worlds_.end() && found->second->is_borrowed())
    return absl::FailedPreconditionError("this world belongs to the program that serves it");
  const auto removed = worlds_.extract(name);
  if (removed.empty()) return Missing(name);
  lock.unlock();
  removed.mapped()->Close(absl::NotFoundError(fmt::format("world {} was deleted", Quoted(name))));
  return absl::OkStatus();
}

void Worlds::ShutDown() {
  std::unique_lock lock(mutex_);
  shut_down_ = true;
  const auto removed = std::exchange(worlds_, {});
  lock.unlock();
  for (const auto& [name, world] : removed) world->Close(ShuttingDown());
}

absl::Status Worlds::Missing(const std::string& name) const {
  return shut_down_ ? ShuttingDown() : absl::NotFoundError(fmt::format("there is no world {}", Quoted(name)));
}

}  // namespace posecast
