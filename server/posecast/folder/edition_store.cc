#include "posecast/folder/edition_store.h"

#include <utility>

#include <fmt/core.h>

#include "posecast/base/hash.h"
#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"

namespace posecast {

std::shared_ptr<EditionStore> EditionStore::Load(const std::filesystem::path& path, Diagnostics& diagnostics) {
  auto store = std::make_shared<EditionStore>();
  store->path_ = path;
  if (!store->newest_.Load(path, diagnostics)) return nullptr;
  store->newest_.catalog->Publish(store->archive_);
  store->NoteStamps(store->newest_);
  // Catalogs keep the archive alive, so it may outlive the store.
  store->archive_->SetRecall([weak = std::weak_ptr(store)](uint64_t edition) {
    const std::shared_ptr<EditionStore> alive = weak.lock();
    return alive != nullptr ? alive->FindEdition(edition) : nullptr;
  });
  return store;
}

std::shared_ptr<graph::Catalog> EditionStore::catalog() const {
  const std::lock_guard lock(mutex_);
  return newest_.catalog;
}

absl::StatusOr<std::string> EditionStore::Cook() const {
  const std::lock_guard lock(mutex_);
  return newest_.Cook();
}

absl::StatusOr<std::vector<std::string>> EditionStore::Add(const std::string& name, const std::string& json) {
  POSECAST_TRY(CheckGraphName(name));
  const std::lock_guard lock(mutex_);
  if (added_.Has(name, json)) return std::vector<std::string>();
  if (newest_.catalog->Has(name)) {
    return absl::AlreadyExistsError(
        fmt::format("there is another graph {} already; give this one a new name", Quoted(name)));
  }
  POSECAST_TRY(added_.CheckRoomFor(json));

  Diagnostics diagnostics;
  absl::Status saved;
  const auto save = [&] { return !saver_ || (saved = saver_(name, json)).ok(); };
  if (!newest_.AddGraph(name, json, diagnostics, save)) return saved.ok() ? diagnostics.status() : saved;
  // A log that is being replayed may be on an earlier edition, so those get the graph too.
  Diagnostics ignored;
  for (auto& [number, edition] : earlier_) edition.AddGraph(name, json, ignored);
  archive_->RecordAddedGraph(name, json);
  added_.Add(name, json);
  return diagnostics.lines();
}

std::optional<graph::Catalog::Changes> EditionStore::Reload(Diagnostics& diagnostics) {
  Edition edition;
  std::unique_lock lock(mutex_);
  edition.loader.Reuse(newest_.loader);
  lock.unlock();  // Importing may take long, and other threads go on using the newest edition meanwhile.
  const bool is_loaded = edition.Load(path_, diagnostics);
  lock.lock();
  NoteStamps(edition);
  if (!is_loaded) return std::nullopt;

  edition.catalog->Publish(archive_);
  if (const absl::Status status = packs_.WriteEverywhere(edition); !status.ok()) {
    diagnostics.Error(Source(path_.string()), std::string(status.message()));
    return std::nullopt;
  }
  for (const auto& [name, json] : archive_->AddedGraphsFrom(0)) {
    if (Diagnostics own; !edition.AddGraph(name, json, own)) {
      diagnostics.Warning(Source(path_.string()), fmt::format("the added graph {} is not compiled again: {}",
                                                              Quoted(name), own.lines().front()));
      edition.catalog->Adopt(name, *newest_.catalog);
    }
  }
  graph::Catalog::Changes changes = edition.catalog->ChangesFrom(*newest_.catalog);
  newest_ = std::move(edition);
  ForgetUnusedEditions();
  return changes;
}

std::optional<uint64_t> EditionStore::LookForChanges() const {
  std::unique_lock lock(mutex_);
  const Stamps stamps = stamps_;
  const std::vector<std::filesystem::path> listed = listed_;
  lock.unlock();

  Diagnostics ignored;
  const std::vector<std::filesystem::path> files = Edition::FilesOf(path_, ignored);
  if (files == listed && AreCurrent(stamps)) return std::nullopt;
  Digest digest;
  for (const std::filesystem::path& file : files) digest.Add(StampOf(file));
  for (const auto& [file, stamp] : stamps) digest.Add(StampOf(file));
  return digest.value();
}

void EditionStore::FindPacksIn(const std::filesystem::path& folder) {
  const std::lock_guard lock(mutex_);
  packs_.SearchIn(folder);
}

absl::Status EditionStore::KeepPacksIn(const std::filesystem::path& folder) {
  const std::lock_guard lock(mutex_);
  return packs_.KeepIn(folder, newest_);
}

absl::Status EditionStore::TidyPacksIn(const std::filesystem::path& folder,
                                       absl::FunctionRef<std::set<uint64_t>()> saved) {
  const std::lock_guard lock(mutex_);
  ForgetUnusedEditions();
  std::set<uint64_t> unneeded = EditionPacks::List(folder);
  // A world writes an edition to its files before it stops using that edition. So the editions in use are asked for
  // first, and the saved ones second; in the other order, one could be missed by both.
  for (const uint64_t edition : archive_->EditionsInUse()) unneeded.erase(edition);
  if (!unneeded.empty()) {
    for (const uint64_t edition : saved()) unneeded.erase(edition);
  }
  for (const uint64_t edition : unneeded) EditionPacks::Remove(edition, folder);
  return EditionPacks::Write(newest_, folder);
}

absl::Status EditionStore::AddSaved(const std::string& name, const std::string& json) {
  absl::Status status = Add(name, json).status();
  const std::lock_guard lock(mutex_);
  if (!status.ok()) added_.AddRefused(name, json);
  return status;
}

void EditionStore::SaveGraphsWith(std::function<absl::Status(const std::string& name, const std::string& json)> saver) {
  const std::lock_guard lock(mutex_);
  saver_ = std::move(saver);
}

std::shared_ptr<const graph::Catalog> EditionStore::FindEdition(uint64_t edition) {
  const std::lock_guard lock(mutex_);
  if (edition == newest_.catalog->edition()) return newest_.catalog;
  if (const auto found = earlier_.find(edition); found != earlier_.end()) return found->second.catalog;
  std::optional<Edition> packed = packs_.Load(edition);
  if (!packed) return nullptr;
  // The edition keeps its stored number, since a later release may hash the same pack to one that no file names.
  packed->catalog->Publish(archive_, edition);
  Diagnostics ignored;
  for (const auto& [name, json] : added_.WithRefused(archive_->AddedGraphsFrom(0)))
    packed->AddGraph(name, json, ignored);
  return earlier_.emplace(edition, *std::move(packed)).first->second.catalog;
}

void EditionStore::ForgetUnusedEditions() {
  std::erase_if(earlier_, [](const auto& entry) { return entry.second.catalog.use_count() == 1; });
}

void EditionStore::NoteStamps(const Edition& attempt) {
  listed_ = attempt.listed;
  stamps_ = attempt.loader.stamps();
  // An attempt that fails may stop before it reaches all the files that the newest edition read.
  for (const auto& [file, stamp] : newest_.loader.stamps()) {
    if (!stamps_.contains(file)) stamps_[file] = StampOf(file);
  }
}

}  // namespace posecast
