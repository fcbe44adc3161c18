#include "posecast/datagram/segment_receiver.h"

#include <utility>

#include "posecast/base/status_macros.h"

namespace posecast::wire {

absl::Status SegmentReceiver::Add(const Datagram& datagram, std::vector<ReceivedMessage>& out) {
  POSECAST_TRY(status_);
  const bool is_parity = datagram.kind == Datagram::Kind::kParity;
  const uint64_t end = uint64_t{datagram.segment} + (is_parity ? datagram.span : 1);
  if (datagram.kind == Datagram::Kind::kEmpty || end <= next_ || end > uint64_t{next_} + window_)
    return absl::OkStatus();

  if (is_parity) {
    parity_.AddParity(datagram, [this](uint32_t sequence) { return Find(sequence); });
  } else if (Find(datagram.segment) == nullptr) {
    Keep(datagram.segment, std::string(datagram.payload), out);
  }
  while (auto rebuilt = parity_.TakeRebuilt()) Keep(rebuilt->first, std::move(rebuilt->second), out);
  return status_ = DeliverInOrder(out);
}

const std::string* SegmentReceiver::Find(uint32_t sequence) const {
  const auto found = segments_.find(sequence);
  return found != segments_.end() ? &found->second : nullptr;
}

void SegmentReceiver::Keep(uint32_t sequence, std::string segment, std::vector<ReceivedMessage>& out) {
  ++count_;
  parity_.AddSegment(sequence, segment);
  std::string_view rest = segments_[sequence] = std::move(segment);
  while (const std::optional<Chunk> chunk = TakeChunk(rest)) {
    if (chunk->kind == Chunk::Kind::kUnordered) out.push_back({std::string(chunk->bytes), false});
  }
}

absl::Status SegmentReceiver::DeliverInOrder(std::vector<ReceivedMessage>& out) {
  for (const std::string* segment = Find(next_); segment != nullptr; segment = Find(++next_)) {
    std::string_view rest = *segment;
    while (const std::optional<Chunk> chunk = TakeChunk(rest)) {
      if (chunk->kind == Chunk::Kind::kUnordered) continue;
      if (message_.size() + chunk->bytes.size() > largest_message_)
        return absl::ResourceExhaustedError("a message has at most " + std::to_string(largest_message_) + " bytes");
      message_ += chunk->bytes;
      if (chunk->kind == Chunk::Kind::kOrderedEnd) out.push_back({std::exchange(message_, {}), true});
    }
  }
  if (next_ > kParitySpan) segments_.erase(segments_.begin(), segments_.lower_bound(next_ - kParitySpan));
  return absl::OkStatus();
}

void SegmentReceiver::Describe(ReceiverReport& report) const {
  report.next_segment = next_;
  for (auto entry = segments_.upper_bound(next_); entry != segments_.end(); ++entry) {
    if (report.runs.empty() || report.runs.back().end != entry->first) {
      if (report.runs.size() == ReceiverReport::kMostRuns) return;
      report.runs.push_back({entry->first});
    }
    report.runs.back().end = entry->first + 1;
  }
}

}  // namespace posecast::wire
