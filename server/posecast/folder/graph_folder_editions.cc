// A folder's later editions, and its earlier ones.

#include <algorithm>
#include <ranges>

#include <absl/strings/numbers.h>
#include <fmt/core.h>

#include "posecast/base/files.h"
#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"
#include "posecast/folder/graph_folder.h"
#include "posecast/import/files.h"
#include "posecast/storage/records.h"
#include "posecast/v1/pack.pb.h"

namespace posecast {
namespace {

std::string PackName(uint64_t edition) { return fmt::format("{:016x}{}", edition, kPackSuffix); }

absl::Status WritePack(const Edition& edition, const std::filesystem::path& folder) {
  const std::filesystem::path file = folder / PackName(edition.catalog->edition());
  if (std::error_code ignored; exists(file, ignored)) return absl::OkStatus();
  POSECAST_ASSIGN(const std::string bytes, edition.Cook());
  return WriteAtomically(file, bytes);
}

}  // namespace

// A try that fails may not get as far as all the files that the last one read.
void GraphFolder::NoteStamps(const Edition& attempt) {
  listed_ = attempt.listed;
  stamps_ = attempt.loader.stamps();
  for (const auto& [file, stamp] : newest_.loader.stamps()) {
    if (!stamps_.contains(file)) stamps_[file] = StampOf(file);
  }
}

std::optional<uint64_t> GraphFolder::LookForChanges() const {
  std::unique_lock lock(mutex_);
  const Stamps stamps = stamps_;
  const std::vector<std::filesystem::path> listed = listed_;
  lock.unlock();

  Diagnostics unheard;
  const std::vector<std::filesystem::path> files = Edition::FilesOf(path_, unheard);
  if (files == listed && AreCurrent(stamps)) return std::nullopt;
  Digest digest;
  for (const std::filesystem::path& file : files) digest.Add(StampOf(file));
  for (const auto& [file, stamp] : stamps) digest.Add(StampOf(file));
  return digest.value();
}

std::optional<graph::Catalog::Changes> GraphFolder::Reload(Diagnostics& diagnostics) {
  Edition edition;
  std::unique_lock lock(mutex_);
  edition.loader.Reuse(newest_.loader);
  lock.unlock();
  const bool is_loaded = edition.Load(path_, diagnostics);
  lock.lock();
  NoteStamps(edition);
  if (!is_loaded) return std::nullopt;

  edition.catalog->Publish(archive_);
  for (const std::filesystem::path& folder : written_) {
    if (const absl::Status status = WritePack(edition, folder); !status.ok()) {
      diagnostics.Error(Source(path_.string()), std::string(status.message()));
      return std::nullopt;
    }
  }
  for (const auto& [name, json] : archive_->TextsFrom(0)) {
    if (Diagnostics own; !AddTo(edition, name, json, own)) {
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

void GraphFolder::FindPacksIn(const std::filesystem::path& folder) {
  const std::lock_guard lock(mutex_);
  searched_.push_back(folder);
}

absl::Status GraphFolder::KeepPacksIn(const std::filesystem::path& folder) {
  FindPacksIn(folder);
  const std::lock_guard lock(mutex_);
  written_.push_back(folder);
  // A pack that has been damaged is written again, while the files that it was made from are still here.
  const std::filesystem::path file = folder / PackName(newest_.catalog->edition());
  const absl::StatusOr<std::string> bytes = ReadWhole(file);
  if (v1::Pack pack; bytes.ok() && absl::IsDataLoss(ReadOnlyRecord(FileKind::kPack, *bytes, pack))) {
    std::error_code ignored;
    remove(file, ignored);
  }
  return WritePack(newest_, folder);
}

std::set<uint64_t> GraphFolder::PacksIn(const std::filesystem::path& folder) {
  std::set<uint64_t> editions;
  Diagnostics unheard;
  for (const std::filesystem::path& file : FindFiles(folder, kPackSuffix, unheard)) {
    if (uint64_t edition = 0; absl::SimpleHexAtoi(file.stem().string(), &edition)) editions.insert(edition);
  }
  return editions;
}

void GraphFolder::ForgetUnusedEditions() {
  std::erase_if(recalled_, [](const auto& entry) { return entry.second.catalog.use_count() == 1; });
}

absl::Status GraphFolder::TidyPacksIn(const std::filesystem::path& folder,
                                      absl::FunctionRef<std::set<uint64_t>()> saved) {
  const std::lock_guard lock(mutex_);
  ForgetUnusedEditions();
  std::set<uint64_t> unneeded = PacksIn(folder);
  // A world writes an edition to its files before it stops using that edition. So the editions in use are asked for
  // first, and the saved ones second; in the other order, one could be missed by both.
  for (const uint64_t edition : archive_->EditionsInUse()) unneeded.erase(edition);
  if (!unneeded.empty()) {
    for (const uint64_t edition : saved()) unneeded.erase(edition);
  }
  for (const uint64_t edition : unneeded) {
    std::error_code ignored;
    remove(folder / PackName(edition), ignored);
  }
  return WritePack(newest_, folder);
}

std::shared_ptr<const graph::Catalog> GraphFolder::Recall(uint64_t edition) {
  const std::lock_guard lock(mutex_);
  if (edition == newest_.catalog->edition()) return newest_.catalog;
  if (const auto found = recalled_.find(edition); found != recalled_.end()) return found->second.catalog;
  for (const std::filesystem::path& folder : searched_) {
    Edition packed;
    Diagnostics unheard;
    if (!packed.Load(folder / PackName(edition), unheard)) continue;
    // A later release may hash the same pack to another number, which no file would be found by.
    packed.catalog->Publish(archive_, edition);
    std::vector<std::pair<std::string, std::string>> texts = archive_->TextsFrom(0);
    for (const auto& [before, text] : std::views::reverse(left_out_))
      texts.insert(texts.begin() + static_cast<ptrdiff_t>(before), text);
    for (const auto& [name, json] : texts) AddTo(packed, name, json, unheard);
    return recalled_.emplace(edition, std::move(packed)).first->second.catalog;
  }
  return nullptr;
}

}  // namespace posecast
