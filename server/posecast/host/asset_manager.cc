#include "posecast/host/asset_manager.h"

#include <functional>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <spdlog/spdlog.h>

#include "posecast/base/assert.h"
#include "posecast/base/status_macros.h"
#include "posecast/folder/edition_store.h"
#include "posecast/folder/graph_folder.h"
#include "posecast/host/world_registry.h"

namespace posecast {

AssetManager::AssetManager(ServerContext& context, std::shared_ptr<GraphFolder> folder, WorldRegistry& worlds)
    : context_(context), folder_(std::move(folder)), worlds_(worlds) {}

absl::StatusOr<std::vector<std::string>> AssetManager::AddGraph(const std::string& name, const std::string& json) {
  if (folder_ == nullptr) return absl::FailedPreconditionError("this server has no folder to add graphs to");
  const std::lock_guard lock(mutex_);
  return folder_->Add(name, json);
}

absl::Status AssetManager::AddImportedGraph(const std::string& name, const std::string& json) {
  if (folder_ == nullptr) return absl::OkStatus();
  // This does not lock `mutex_`, which must not be locked after the change lock.
  const absl::Status added = folder_->Add(name, json).status();
  return absl::IsFailedPrecondition(added) ? added : absl::OkStatus();
}

absl::StatusOr<ReloadedAssets> AssetManager::Reload() {
  if (folder_ == nullptr) return absl::FailedPreconditionError("this server has no files to reload");
  const std::lock_guard lock(mutex_);
  Diagnostics diagnostics;
  const std::optional<graph::Catalog::Changes> changes = folder_->Reload(diagnostics);
  is_broken_ = !changes;
  for (const std::string& line : diagnostics.lines())
    spdlog::log(changes ? spdlog::level::warn : spdlog::level::err, "{}", line);
  if (!changes) {
    spdlog::error("the assets are not reloaded, and the old ones play on");
    return diagnostics.status();
  }

  // The change lock keeps a world that is being created from missing the new edition.
  const WorldRegistry::ChangeLock change_lock = worlds_.LockChanges();
  if (context_.state != nullptr) context_.state->syncer().MarkDirty(context_.state->packs());
  context_.catalog.Set(folder_->catalog());
  for (const std::shared_ptr<HostedWorld>& world : worlds_.Running()) {
    if (!world->is_borrowed() && !world->is_stepped())
      world->Post([&hosted = *world] { hosted.ReloadAssets(); }).IgnoreError();
  }
  spdlog::info("the assets are reloaded, with changes to the graphs [{}] and the rigs [{}]",
               fmt::join(changes->graphs, ", "), fmt::join(changes->rigs, ", "));
  return ReloadedAssets{changes->graphs, changes->rigs, diagnostics.lines()};
}

void AssetManager::ReloadIfChanged() {
  const std::optional<uint64_t> fingerprint = folder_ != nullptr ? folder_->LookForChanges() : std::nullopt;
  // While the fingerprint goes on changing, an exporter may be halfway through writing its files.
  if (std::exchange(last_fingerprint_, fingerprint) == fingerprint && fingerprint) Reload().IgnoreError();
}

void AssetManager::KeepPacks() {
  if (folder_ == nullptr) return;
  for (const auto& path : {context_.state != nullptr ? context_.state->packs() : "", context_.log_folder}) {
    if (path.empty()) continue;
    if (const absl::Status status = folder_->editions().KeepPacksIn(path); !status.ok())
      spdlog::error("what is saved in {} will not outlast a change of the assets: {}", path.string(),
                    std::string(status.message()));
  }
}

void AssetManager::RemoveUnusedPacks() {
  if (folder_ == nullptr || context_.state == nullptr) return;
  std::unique_lock lock(mutex_, std::defer_lock);
  WorldRegistry::ChangeLock change_lock = worlds_.LockChanges(std::defer_lock);
  std::lock(lock, change_lock);
  if (worlds_.is_shut_down(change_lock)) return;
  // This also retries writing the newest pack, if that is missing. KeepPacks() has logged that failure already.
  folder_->editions()
      .TidyPacksIn(context_.state->packs(), [&] { return worlds_.SavedEditions(change_lock); })
      .IgnoreError();
}

absl::Status AssetManager::RecoverGraphs() {
  POSECAST_ASSERT(context_.state != nullptr);
  POSECAST_TRY(context_.state->LoadGraphs(folder_.get()));
  if (folder_ != nullptr)
    folder_->editions().SaveGraphsWith(std::bind_front(&StateFolder::SaveGraph, context_.state.get()));
  return absl::OkStatus();
}

void AssetManager::StopSavingGraphs() {
  if (folder_ != nullptr) folder_->editions().SaveGraphsWith(nullptr);
}

}  // namespace posecast
