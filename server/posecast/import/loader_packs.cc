// A loader's files to a pack, and back.

#include <fmt/core.h>

#include "posecast/base/status_macros.h"
#include "posecast/import/files.h"
#include "posecast/import/loader.h"
#include "posecast/import/rig/packed_rig.h"
#include "posecast/storage/records.h"
#include "posecast/v1/pack.pb.h"

namespace posecast {
namespace {

absl::Status ReadPack(const std::filesystem::path& file, v1::Pack& pack) {
  POSECAST_ASSIGN(const std::string bytes, ReadFile(file, uintmax_t{2} << 30));
  return ReadOnlyRecord(FileKind::kPack, bytes, pack);
}

}  // namespace

void Loader::Pack(const std::filesystem::path& folder, v1::Pack& out) const {
  const auto paths_of = [&](const std::filesystem::path& path) {
    std::vector<std::string> paths;
    if (anchored_.contains(path)) paths.push_back(path.generic_string());
    const std::filesystem::path relative = path.lexically_normal().lexically_relative(folder.lexically_normal());
    if (!relative.empty()) paths.push_back(relative.generic_string());
    return paths;
  };
  std::map<const Rig*, uint32_t> places;
  for (const auto& [path, rig] : named_rigs_) {
    const auto [place, is_new] = places.try_emplace(rig.get(), out.rigs_size());
    if (is_new) PackRig(*rig, *out.add_rigs());
    for (const std::string& each : paths_of(path)) {
      v1::Pack::RigFile& file = *out.add_rig_files();
      file.set_path(each);
      file.set_rig(place->second);
    }
  }
  for (const auto& [path, graph] : named_graphs_) {
    for (const std::string& each : paths_of(path)) {
      v1::Pack::GraphFile& file = *out.add_graph_files();
      file.set_path(each);
      file.set_text(graph->text);
    }
  }
}

absl::StatusOr<std::vector<std::filesystem::path>> Loader::Unpack(const std::filesystem::path& file) {
  POSECAST_TRY(NoteRead(file));
  Seal();
  v1::Pack pack;
  POSECAST_TRY(ReadPack(file, pack));
  std::vector<std::shared_ptr<const Rig>> rigs;
  for (const v1::PackedRig& rig : pack.rigs()) {
    POSECAST_ASSIGN(rigs.emplace_back(), UnpackRig(rig));
  }
  for (const v1::Pack::RigFile& rig : pack.rig_files()) {
    if (rig.rig() >= rigs.size()) return absl::DataLossError("the pack names a rig that it does not have");
    rigs_[IdentityOf(file / rig.path())] = rigs[rig.rig()];
  }
  for (const v1::Pack::GraphFile& graph : pack.graph_files())
    packed_graphs_[IdentityOf(file / graph.path())] = graph.text();
  std::vector<std::filesystem::path> served(pack.served_size());
  std::ranges::transform(pack.served(), served.begin(), [&](const std::string& path) { return file / path; });
  return served;
}

absl::StatusOr<std::shared_ptr<const Rig>> Loader::OnlyRigOf(const std::filesystem::path& pack) {
  v1::Pack message;
  POSECAST_TRY(ReadPack(pack, message));
  if (message.rigs_size() == 1) return UnpackRig(message.rigs(0));
  return absl::InvalidArgumentError(
      fmt::format("this pack has {} rigs, and only a pack of one can stand for a rig", message.rigs_size()));
}

}  // namespace posecast
