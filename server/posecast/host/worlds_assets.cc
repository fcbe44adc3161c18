// Changing a running server's graphs and rigs.

#include <utility>

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include "posecast/base/status_macros.h"
#include "posecast/host/worlds.h"

namespace posecast {

absl::StatusOr<std::vector<std::string>> Worlds::AddGraph(const std::string& name, const std::string& json) {
  if (folder_ == nullptr) return absl::FailedPreconditionError("this server has no folder to add graphs to");
  const std::lock_guard lock(assets_mutex_);
  return folder_->Add(name, json);
}

// Saved worlds and logs need the assets that they ran on, whatever becomes of the files.
void Worlds::KeepPacks() {
  if (folder_ == nullptr) return;
  for (const auto& place : {commons_->state != nullptr ? commons_->state->packs() : "", commons_->log_folder}) {
    if (place.empty()) continue;
    if (const absl::Status status = folder_->KeepPacksIn(place); !status.ok())
      spdlog::error("what is saved in {} will not outlast a change of the assets: {}", place.string(),
                    std::string(status.message()));
  }
}

void Worlds::TidyPacks() {
  if (folder_ == nullptr || commons_->state == nullptr) return;
  const std::scoped_lock lock(assets_mutex_, change_mutex_);
  if (shut_down_) return;
  const auto saved = [this] {
    Editions editions;
    for (const auto& [name, world] : worlds_) {
      if (const Journal* journal = world->journal()) journal->AddEditionsTo(editions);
    }
    for (const auto& [name, absence] : absences_) editions.insert(absence.editions.begin(), absence.editions.end());
    return editions;
  };
  // KeepPacks has logged it if the newest pack cannot be written, and this tries again.
  folder_->TidyPacksIn(commons_->state->packs(), saved).IgnoreError();
}

absl::StatusOr<ReloadedAssets> Worlds::ReloadAssets() {
  if (folder_ == nullptr) return absl::FailedPreconditionError("this server has no files to reload");
  const std::lock_guard assets_lock(assets_mutex_);
  Diagnostics diagnostics;
  const std::optional<graph::Catalog::Changes> changes = folder_->Reload(diagnostics);
  has_broken_assets_ = !changes;
  for (const std::string& line : diagnostics.lines())
    spdlog::log(changes ? spdlog::level::warn : spdlog::level::err, "{}", line);
  if (!changes) {
    spdlog::error("the assets are not reloaded, and the old ones play on");
    return diagnostics.status();
  }

  const std::lock_guard lock(change_mutex_);
  if (commons_->state != nullptr) commons_->state->syncer().Note(commons_->state->packs());
  commons_->catalog.Set(folder_->catalog());
  for (const auto& [name, world] : worlds_) {
    if (!world->is_borrowed() && !world->is_stepped())
      world->Post([&hosted = *world] { hosted.Reload(); }).IgnoreError();
  }
  spdlog::info("the assets are reloaded, with changes to the graphs [{}] and the rigs [{}]",
               fmt::join(changes->graphs, ", "), fmt::join(changes->rigs, ", "));
  return ReloadedAssets{changes->graphs, changes->rigs, diagnostics.lines()};
}

void Worlds::WatchAssets() {
  const std::optional<uint64_t> look = folder_ != nullptr ? folder_->LookForChanges() : std::nullopt;
  // An exporter may be halfway through its files.
  if (std::exchange(last_look_, look) == look && look) ReloadAssets().IgnoreError();
}

}  // namespace posecast
