#include "posecast/stream/session/file_store.h"

#include <functional>

#include <fmt/core.h>

#include "posecast/base/status_macros.h"
#include "posecast/graph/catalog.h"
#include "posecast/graph/packed_program.h"
#include "posecast/messages/rig_messages.h"
#include "posecast/v1/frame.pb.h"

namespace posecast {

absl::StatusOr<std::shared_ptr<const std::string>> FileStore::Find(const graph::Catalog& catalog, DownloadId file) {
  if (file.kind == DownloadKind::kClip) return clips_.FindShared(file.id);
  const std::lock_guard lock(mutex_);
  if (const auto found = entries_.find(file); found != entries_.end() && !found->second.source.expired())
    return found->second.bytes;
  POSECAST_ASSIGN(const Entry entry, Serialize(catalog, file));
  std::erase_if(entries_, [](const auto& other) { return other.second.source.expired(); });
  return (entries_[file] = entry).bytes;
}

absl::StatusOr<FileStore::Entry> FileStore::Serialize(const graph::Catalog& catalog, DownloadId file) {
  if (file.kind == DownloadKind::kGraph) {
    const std::shared_ptr<const graph::Program> program = catalog.FindVersion(file.id);
    if (program == nullptr) return absl::NotFoundError(fmt::format("there is no graph {}", file.id));
    return Entry{program, std::make_shared<const std::string>(
                              graph::PackProgram(*program, std::bind_front(&ClipStore::Add, &clips_)))};
  }
  const std::shared_ptr<const Rig> rig = catalog.FindRig(file.id);
  if (rig == nullptr) return absl::NotFoundError(fmt::format("there is no rig {}", file.id));
  v1::Mesh mesh;
  wire::Write(rig->mesh, mesh);
  return Entry{rig, std::make_shared<const std::string>(mesh.SerializeAsString())};
}

}  // namespace posecast
