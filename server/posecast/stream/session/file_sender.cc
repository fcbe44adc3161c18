#include "posecast/stream/session/file_sender.h"

#include <algorithm>

#include "posecast/messages/converters.h"
#include "posecast/v1/stream.pb.h"

namespace posecast {
namespace {

constexpr size_t kSmallestFileWindow = size_t{4} << 10;
constexpr size_t kLargestFileWindow = size_t{4} << 20;
constexpr size_t kLargestResponse = size_t{64} << 10;
constexpr size_t kChunkOverhead = 32;  // About the size of a chunk's other fields.
// Chunks count as queueing when their round trip is this many seconds above the least. A client acknowledges them once
// for each picture that it draws, so this must be longer than a picture takes.
constexpr double kQueueingSeconds = 0.04;

}  // namespace

bool FileSender::Add(const v1::DownloadRequest& request) {
  const std::array lists = {&request.graphs(), &request.clips(), &request.meshes()};
  size_t total = 0;
  for (size_t i = 0; i < lists.size(); ++i) total += queues_[i].ids.size() + lists[i]->size();
  if (total > kMostFiles) return false;
  for (size_t i = 0; i < lists.size(); ++i)
    queues_[i].ids.insert(queues_[i].ids.end(), lists[i]->begin(), lists[i]->end());
  return true;
}

bool FileSender::has_files() const {
  return std::ranges::any_of(queues_, [](const Queue& queue) { return !queue.ids.empty(); });
}

absl::Status FileSender::Acknowledge(uint64_t count, double now) {
  if (count > acknowledged_ + flights_.size())
    return absl::InvalidArgumentError("chunks were acknowledged that have not been sent");
  for (; acknowledged_ < count; ++acknowledged_, flights_.pop_front()) {
    const auto [bytes, sent_at] = flights_.front();
    bytes_in_flight_ -= bytes;
    least_round_trip_ = std::min(least_round_trip_, now - sent_at);
    // The window grows by half in a round trip, or shrinks by half.
    window_ = now - sent_at < least_round_trip_ + kQueueingSeconds ? window_ + bytes / 2
                                                                   : window_ - std::min(bytes / 2, window_);
    window_ = std::clamp(window_, kSmallestFileWindow, kLargestFileWindow);
  }
  return absl::OkStatus();
}

bool FileSender::Write(Find find, Charge charge, double now, v1::SubscribeResponse& out) {
  if (bytes_in_flight_ >= window_) return false;
  const size_t most = std::min(window_ / 8, kLargestResponse);
  size_t bytes = 0;
  for (size_t i = 0; i < queues_.size(); ++i) {
    while (!queues_[i].ids.empty() && bytes < most) {
      const std::optional<size_t> size =
          WriteChunk(static_cast<DownloadKind>(i + 1), queues_[i], most - bytes, find, charge, out);
      if (!size) break;
      bytes += *size + kChunkOverhead;
    }
  }
  if (bytes == 0) return false;
  flights_.push_back({bytes, now});
  bytes_in_flight_ += bytes;
  return true;
}

std::optional<size_t> FileSender::WriteChunk(DownloadKind kind, Queue& queue, size_t most, Find find, Charge charge,
                                             v1::SubscribeResponse& out) {
  absl::Status error;
  if (queue.first == nullptr) {
    // Looking a file up is charged too, since it may not exist.
    if (!charge(kLeastFileCost)) return std::nullopt;
    const absl::StatusOr<std::shared_ptr<const std::string>> file = find({kind, queue.ids.front()});
    error = file.status();
    queue.first = file.value_or(std::make_shared<const std::string>());
    queue.sent = 0;
  }
  const size_t size = std::min(most, queue.first->size() - queue.sent);
  const size_t paid = std::max(queue.sent, kLeastFileCost);
  if (queue.sent + size > paid && !charge(queue.sent + size - paid)) return std::nullopt;

  v1::FileChunk& chunk = *out.add_chunks();
  chunk.set_kind(static_cast<v1::FileChunk::Kind>(kind));
  chunk.set_id(queue.ids.front());
  chunk.set_piece(queue.first->substr(queue.sent, size));
  if (!error.ok()) wire::Write(error, *chunk.mutable_error());
  queue.sent += size;
  chunk.set_is_last(queue.sent == queue.first->size());
  if (chunk.is_last()) {
    queue.ids.pop_front();
    queue.first = nullptr;
  }
  return size;
}

}  // namespace posecast
