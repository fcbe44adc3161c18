#include "posecast/import/pack/pack_file.h"

#include <fmt/core.h>

#include "posecast/base/status_macros.h"
#include "posecast/import/files.h"
#include "posecast/rig/packed_rig.h"
#include "posecast/storage/records.h"
#include "posecast/v1/pack.pb.h"

namespace posecast {
namespace {

// Reads `file` and parses it into `pack`, without checking the rigs in it.
absl::Status ReadPackMessage(const std::filesystem::path& file, v1::Pack& pack) {
  POSECAST_ASSIGN(const std::string bytes, ReadFile(file, uintmax_t{2} << 30));
  return ReadSingleRecord(FileKind::kPack, bytes, pack);
}

}  // namespace

void PackBuilder::NoteReference(const std::filesystem::path& parent, const std::string& written,
                                const std::filesystem::path& file) {
  if (Utf8Path(written).is_absolute() || reached_by_absolute_path_.contains(parent))
    reached_by_absolute_path_.insert(file);
}

void PackBuilder::Write(const std::filesystem::path& folder, v1::Pack& out) const {
  const auto paths_of = [&](const std::filesystem::path& path) {
    std::vector<std::string> paths;
    if (reached_by_absolute_path_.contains(path)) paths.push_back(path.generic_string());
    const std::filesystem::path relative = path.lexically_normal().lexically_relative(folder.lexically_normal());
    if (!relative.empty()) paths.push_back(relative.generic_string());
    return paths;
  };
  std::map<const Rig*, uint32_t> indices;
  for (const auto& [path, rig] : rigs_) {
    const auto [entry, is_new] = indices.try_emplace(rig.get(), out.rigs_size());
    if (is_new) PackRig(*rig, *out.add_rigs());
    for (const std::string& each : paths_of(path)) {
      v1::Pack::RigFile& file = *out.add_rig_files();
      file.set_path(each);
      file.set_rig(entry->second);
    }
  }
  for (const auto& [path, graph] : graphs_) {
    for (const std::string& each : paths_of(path)) {
      v1::Pack::GraphFile& file = *out.add_graph_files();
      file.set_path(each);
      file.set_text(graph->text);
    }
  }
}

absl::StatusOr<PackContents> ReadPack(const std::filesystem::path& file) {
  v1::Pack pack;
  POSECAST_TRY(ReadPackMessage(file, pack));
  std::vector<std::shared_ptr<const Rig>> rigs;
  for (const v1::PackedRig& rig : pack.rigs()) {
    POSECAST_ASSIGN(rigs.emplace_back(), UnpackRig(rig));
  }
  PackContents contents;
  for (const v1::Pack::RigFile& rig : pack.rig_files()) {
    if (rig.rig() >= rigs.size()) return absl::DataLossError("the pack names a rig that it does not have");
    contents.rigs.emplace_back(file / Utf8Path(rig.path()), rigs[rig.rig()]);
  }
  for (const v1::Pack::GraphFile& graph : pack.graph_files())
    contents.graph_texts.emplace_back(file / Utf8Path(graph.path()), graph.text());
  for (const std::string& path : pack.served()) contents.served.push_back(file / Utf8Path(path));
  return contents;
}

absl::StatusOr<std::shared_ptr<const Rig>> ReadSingleRigPack(const std::filesystem::path& file) {
  v1::Pack pack;
  POSECAST_TRY(ReadPackMessage(file, pack));
  if (pack.rigs_size() == 1) return UnpackRig(pack.rigs(0));
  return absl::InvalidArgumentError(
      fmt::format("this pack has {} rigs, and only a pack of one can stand for a rig", pack.rigs_size()));
}

}  // namespace posecast
