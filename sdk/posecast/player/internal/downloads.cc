#include "posecast/player/internal/downloads.h"

#include <utility>

#include "posecast/base/hash.h"
#include "posecast/base/status_macros.h"
#include "posecast/messages/converters.h"
#include "posecast/v1/stream.pb.h"

namespace posecast::internal {
namespace {

constexpr size_t kLargestFile = size_t{1} << 30;
// The most files that are on their way at once. It is well within what a server lets a stream ask for.
constexpr size_t kMostRequested = 16'384;

}  // namespace

void Downloads::Start(DownloadId file) {
  const std::lock_guard lock(mutex_);
  if (const auto found = arrived_.find(file); found != arrived_.end() && !found->second.ok()) arrived_.erase(found);
  if (arrived_.contains(file) || requested_.contains(file) || uncached_.contains(file)) return;
  if (file.kind == DownloadKind::kClip) {
    unchecked_clips_.insert(file.id);
  } else {
    uncached_.insert(file);
  }
}

absl::StatusOr<std::optional<std::string>> Downloads::Fetch(DownloadId file) {
  std::unique_lock lock(mutex_);
  auto entry = arrived_.extract(file);
  lock.unlock();
  if (!entry) {
    Start(file);
    return std::nullopt;
  }
  POSECAST_ASSIGN(std::string bytes, std::move(entry.mapped()));
  return bytes;
}

bool Downloads::has_requests() const {
  const std::lock_guard lock(mutex_);
  return !unchecked_clips_.empty() || (!uncached_.empty() && requested_.size() < kMostRequested);
}

uint64_t Downloads::clip_bytes() const {
  const std::lock_guard lock(mutex_);
  return clip_bytes_;
}

void Downloads::ReadCache() {
  std::unique_lock lock(mutex_);
  while (!unchecked_clips_.empty()) {
    const DownloadId file{DownloadKind::kClip, *unchecked_clips_.begin()};
    lock.unlock();
    std::string bytes = cache_->Read(file.id);
    const bool is_intact = !bytes.empty() && Hash(bytes) == file.id;
    lock.lock();
    unchecked_clips_.erase(file.id);
    if (is_intact) {
      arrived_[file] = std::move(bytes);
    } else {
      uncached_.insert(file);
    }
  }
}

void Downloads::WriteRequest(v1::SubscribeRequest& out) {
  const std::lock_guard lock(mutex_);
  while (!uncached_.empty() && requested_.size() < kMostRequested) {
    const DownloadId file = uncached_.extract(uncached_.begin()).value();
    requested_[file];
    if (file.kind == DownloadKind::kGraph) out.mutable_download()->add_graphs(file.id);
    if (file.kind == DownloadKind::kClip) out.mutable_download()->add_clips(file.id);
    if (file.kind == DownloadKind::kMesh) out.mutable_download()->add_meshes(file.id);
  }
}

absl::Status Downloads::Add(const v1::FileChunk& chunk) {
  const DownloadId file{static_cast<DownloadKind>(chunk.kind()), chunk.id()};
  std::unique_lock lock(mutex_);
  const auto found = requested_.find(file);
  if (found == requested_.end() || found->second.size() + chunk.piece().size() > kLargestFile)
    return absl::DataLossError("the server sent more than was asked for");
  // Only this thread changes `requested_`, so the slow work on its entry needs no lock.
  lock.unlock();
  std::string& bytes = found->second;
  bytes += chunk.piece();
  const absl::Status error = wire::Read(chunk.error());
  if (error.ok() && !chunk.is_last()) return absl::OkStatus();
  const bool is_clip = error.ok() && file.kind == DownloadKind::kClip;
  if (is_clip && Hash(bytes) != file.id) return absl::DataLossError("a clip's bytes are not those of its id");
  if (is_clip) cache_->Write(file.id, bytes);

  lock.lock();
  clip_bytes_ += is_clip ? bytes.size() : 0;
  arrived_[file] = error.ok() ? absl::StatusOr<std::string>(std::move(bytes)) : error;
  requested_.erase(found);
  return absl::OkStatus();
}

void Downloads::RefuseUnrequested(const absl::Status& why) {
  const std::lock_guard lock(mutex_);
  for (const DownloadId& file : std::exchange(uncached_, {})) arrived_[file] = why;
}

void Downloads::Restart() {
  const std::lock_guard lock(mutex_);
  for (const auto& [file, pieces] : std::exchange(requested_, {})) uncached_.insert(file);
  std::erase_if(uncached_, [](const DownloadId& file) { return file.kind != DownloadKind::kMesh; });
}

}  // namespace posecast::internal
