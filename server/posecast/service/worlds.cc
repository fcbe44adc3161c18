#include "posecast/service/worlds.h"

#include <algorithm>
#include <utility>

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include "posecast/diagnostics/names.h"
#include "posecast/wire/internal/try.h"

namespace posecast {
namespace {

absl::Status ShuttingDown() { return absl::UnavailableError("the server is shutting down"); }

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

absl::Status Worlds::Create(const std::string& name, const WorldOptions& options) {
  POSECAST_TRY(CheckWorldName(name));
  POSECAST_TRY(CheckTickRate(options.tick_rate));
  POSECAST_TRY(CheckStreamOptions(options));
  const std::lock_guard lock(mutex_);
  if (shut_down_) return ShuttingDown();
  if (worlds_.contains(name)) return absl::AlreadyExistsError(fmt::format("there is a world {} already", Quoted(name)));
  if (worlds_.size() >= kMaxWorlds) {
    return absl::ResourceExhaustedError(fmt::format("the server is at its limit of {} worlds", kMaxWorlds));
  }
  worlds_[name] = std::make_shared<HostedWorld>(name, options, catalog_, clips_);
  return absl::OkStatus();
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
