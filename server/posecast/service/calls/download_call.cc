#include "posecast/service/calls/download_call.h"

#include <algorithm>

#include <fmt/core.h>

#include "posecast/base/status_macros.h"
#include "posecast/messages/rig_messages.h"

namespace posecast {

absl::StatusOr<std::shared_ptr<const std::string>> MeshStore::Find(const graph::Catalog& catalog, uint64_t rig_id) {
  const std::lock_guard lock(mutex_);
  if (const auto found = entries_.find(rig_id); found != entries_.end()) return found->second.bytes;
  const std::shared_ptr<const Rig> rig = catalog.FindRig(rig_id);
  if (rig == nullptr) return absl::NotFoundError(fmt::format("there is no rig {}", rig_id));

  std::erase_if(entries_, [](const auto& entry) { return entry.second.rig.expired(); });
  v1::Mesh mesh;
  wire::Write(rig->mesh, mesh);
  return (entries_[rig_id] = {rig, std::make_shared<const std::string>(mesh.SerializeAsString())}).bytes;
}

absl::Status DownloadCall::OnRequest(grpc::ByteBuffer& bytes) {
  constexpr int kMaxFiles = 65'536;
  POSECAST_TRY(Parse(bytes, request_));
  request_.DiscardUnknownFields();
  if (request_.meshes_size() + request_.clips_size() > kMaxFiles)
    return context().metrics.Refuse(Limit::kBatch, fmt::format("a download has at most {} files", kMaxFiles));
  EndWhenTokenExpires();
  SendChunk();
  return absl::OkStatus();
}

void DownloadCall::OnPoll() {
  if (is_paused_.exchange(false)) SendChunk();
}

void DownloadCall::SendChunk() {
  // A chunk is well under the 4 MiB that clients accept by default.
  constexpr size_t kChunkBytes = size_t{256} << 10;
  // A smaller chunk is charged as this many bytes, since sending any message takes about as long as they would.
  constexpr size_t kMinChunkCost = size_t{8} << 10;

  if (file_ == nullptr) {
    const int index = next_file_++;
    if (index == request_.meshes_size() + request_.clips_size()) return End(absl::OkStatus());
    const absl::StatusOr<std::shared_ptr<const std::string>> file =
        index < request_.meshes_size() ? meshes_.Find(*context().catalog.Get(), request_.meshes(index))
                                       : context().clips.FindShared(request_.clips(index - request_.meshes_size()));
    if (!file.ok()) return End(file.status());
    file_ = *file;
    sent_ = 0;
  }
  const size_t size = std::min(kChunkBytes, file_->size() - sent_);
  if (admission().is_viewer() && !admission().caller->TryTakeDownload(std::max(size, kMinChunkCost))) {
    is_paused_ = true;
    return;
  }
  v1::DownloadResponse response;
  response.set_chunk(file_->substr(sent_, size));
  sent_ += size;
  response.set_is_last(sent_ == file_->size());
  if (response.is_last()) file_ = nullptr;
  Write(response);
}

}  // namespace posecast
