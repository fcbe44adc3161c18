#include "posecast/service/calls/download_call.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "posecast/base/status_macros.h"
#include "posecast/stream/session/file_sender.h"
#include "posecast/v1/stream.pb.h"

namespace posecast {

absl::Status DownloadCall::OnRequest(grpc::ByteBuffer& bytes) {
  v1::DownloadRequest request;
  POSECAST_TRY(Parse(bytes, request));
  if (std::cmp_greater(request.meshes_size() + request.clips_size() + request.graphs_size(), FileSender::kMostFiles))
    return context().metrics.Refuse(Limit::kBatch,
                                    fmt::format("a download has at most {} files", FileSender::kMostFiles));
  for (const uint64_t id : request.meshes()) waiting_.push_back({DownloadKind::kMesh, id});
  for (const uint64_t id : request.clips()) waiting_.push_back({DownloadKind::kClip, id});
  for (const uint64_t id : request.graphs()) waiting_.push_back({DownloadKind::kGraph, id});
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

  if (file_ == nullptr) {
    if (waiting_.empty()) return End(absl::OkStatus());
    const absl::StatusOr<std::shared_ptr<const std::string>> file =
        context().files.Find(*context().catalog.Get(), waiting_.front());
    waiting_.pop_front();
    if (!file.ok()) return End(file.status());
    file_ = *file;
    sent_ = 0;
  }
  const size_t size = std::min(kChunkBytes, file_->size() - sent_);
  if (admission().is_viewer() && !admission().caller->TryTakeDownload(std::max(size, FileSender::kLeastFileCost))) {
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
