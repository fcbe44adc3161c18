#include "posecast/folder/edition_packs.h"

#include <string>

#include <absl/strings/numbers.h>
#include <fmt/core.h>

#include "posecast/base/files.h"
#include "posecast/base/status_macros.h"
#include "posecast/import/files.h"
#include "posecast/storage/records.h"
#include "posecast/v1/pack.pb.h"

namespace posecast {
namespace {

std::string PackName(uint64_t edition) { return fmt::format("{:016x}{}", edition, kPackSuffix); }

}  // namespace

std::set<uint64_t> EditionPacks::List(const std::filesystem::path& folder) {
  std::set<uint64_t> editions;
  Diagnostics ignored;
  for (const std::filesystem::path& file : FindFiles(folder, kPackSuffix, ignored)) {
    if (uint64_t edition = 0; absl::SimpleHexAtoi(file.stem().string(), &edition)) editions.insert(edition);
  }
  return editions;
}

absl::Status EditionPacks::Write(const Edition& edition, const std::filesystem::path& folder) {
  const std::filesystem::path file = folder / PackName(edition.catalog->edition());
  if (std::error_code ignored; exists(file, ignored)) return absl::OkStatus();
  POSECAST_ASSIGN(const std::string bytes, edition.Cook());
  return WriteAtomically(file, bytes);
}

void EditionPacks::Remove(uint64_t edition, const std::filesystem::path& folder) {
  std::error_code ignored;
  remove(folder / PackName(edition), ignored);
}

absl::Status EditionPacks::KeepIn(const std::filesystem::path& folder, const Edition& newest) {
  SearchIn(folder);
  written_.push_back(folder);
  // A pack that has been damaged is written again, while the files that it was made from are still here.
  const absl::StatusOr<std::string> bytes = ReadWhole(folder / PackName(newest.catalog->edition()));
  if (v1::Pack pack; bytes.ok() && absl::IsDataLoss(ReadSingleRecord(FileKind::kPack, *bytes, pack)))
    Remove(newest.catalog->edition(), folder);
  return Write(newest, folder);
}

absl::Status EditionPacks::WriteEverywhere(const Edition& edition) const {
  for (const std::filesystem::path& folder : written_) POSECAST_TRY(Write(edition, folder));
  return absl::OkStatus();
}

std::optional<Edition> EditionPacks::Load(uint64_t edition) const {
  for (const std::filesystem::path& folder : searched_) {
    Edition packed;
    if (Diagnostics ignored; packed.Load(folder / PackName(edition), ignored)) return packed;
  }
  return std::nullopt;
}

}  // namespace posecast
