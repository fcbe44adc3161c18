#include "posecast/datagram/segment_sender.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "posecast/base/assert.h"
#include "posecast/datagram/parity.h"

namespace posecast::wire {
namespace {

constexpr uint32_t kLongestRun = kParitySpan / 2;
// Parity covers the losses that are expected in a run, and this many standard deviations more.
constexpr double kParityDeviations = 2.3;
// A link that loses less than this gets no parity.
constexpr double kLeastLoss = 0.001;

}  // namespace

void SegmentSender::Add(std::string message, bool is_ordered) {
  POSECAST_ASSERT(is_ordered || message.size() <= kLargestChunk);
  messages_.push_back({std::move(message), is_ordered});
}

bool SegmentSender::has_payload() const {
  return !lost_.empty() || parity_due_ >= 1 || (has_backlog() && segments_.size() < window_);
}

void SegmentSender::Write(double now, Datagram& datagram) {
  POSECAST_ASSERT(has_payload());
  if (lost_.empty() && parity_due_ >= 1) return WriteParity(datagram);
  datagram.kind = Datagram::Kind::kSegment;
  if (lost_.empty()) {
    datagram.segment = next_sequence();
    segments_.push_back({CutSegment()});
    if (++run_ == kLongestRun || !has_backlog()) {
      usual_run_ += (run_ - usual_run_) / 8;
      parity_due_ += ParityFor(run_) + padding_ * run_;
      run_ = 0;
    }
  } else {
    datagram.segment = lost_.extract(lost_.begin()).value();
  }
  Segment& segment = segments_[datagram.segment - first_];
  segment.number = datagram.number;
  segment.sent_at = now;
  datagram.payload = segment.bytes;
}

std::string SegmentSender::CutSegment() {
  std::string segment;
  while (has_backlog() && segment.size() + kChunkHeaderBytes < kLargestSegment) {
    const size_t room = kLargestChunk - segment.size();
    const Message& message = messages_.front();
    const std::string_view rest = std::string_view(message.bytes).substr(cut_bytes_);
    if (rest.size() > room) {
      if (message.is_ordered) {
        AppendChunk({Chunk::Kind::kOrderedPart, rest.substr(0, room)}, segment);
        cut_bytes_ += room;
      }
      break;
    }
    AppendChunk({message.is_ordered ? Chunk::Kind::kOrderedEnd : Chunk::Kind::kUnordered, rest}, segment);
    messages_.pop_front();
    cut_bytes_ = 0;
  }
  return segment;
}

double SegmentSender::ParityFor(double segments) const {
  if (loss_ < kLeastLoss) return 0;
  const double expected = segments * std::min(loss_ / (1 - loss_), 0.5);
  return expected + kParityDeviations * std::sqrt(expected);
}

double SegmentSender::overhead() const { return 1.02 + ParityFor(usual_run_) / usual_run_; }

void SegmentSender::WriteParity(Datagram& datagram) {
  --parity_due_;
  datagram.kind = Datagram::Kind::kParity;
  datagram.span = std::min(static_cast<uint32_t>(segments_.size()), kParitySpan);
  datagram.segment = next_sequence() - datagram.span;
  parity_.clear();
  for (uint32_t sequence = datagram.segment; sequence < next_sequence(); ++sequence)
    AddToParity(datagram.number, sequence, segments_[sequence - first_].bytes, parity_);
  datagram.payload = parity_;
}

bool SegmentSender::Acknowledge(const ReceiverReport& report) {
  newest_reported_ = std::max(newest_reported_, report.newest);
  bool has_news = false;
  const auto acknowledge = [&](uint32_t begin, uint32_t end) {
    for (uint32_t sequence = std::max(begin, first_); sequence < std::min(end, next_sequence()); ++sequence) {
      if (std::exchange(segments_[sequence - first_].is_acknowledged, true)) continue;
      lost_.erase(sequence);
      has_news = true;
    }
  };
  acknowledge(0, report.next_segment);
  for (const auto& [begin, end] : report.runs) acknowledge(begin, end);
  for (; !segments_.empty() && segments_.front().is_acknowledged; ++first_) segments_.pop_front();
  if (segments_.empty()) parity_due_ -= std::floor(parity_due_);
  return has_news;
}

std::optional<double> SegmentSender::FindLost(double patience, double now) {
  std::optional<double> again_at;
  for (uint32_t sequence = first_; sequence < next_sequence(); ++sequence) {
    const Segment& segment = segments_[sequence - first_];
    if (segment.is_acknowledged || segment.number > newest_reported_) continue;
    if (const double lost_at = segment.sent_at + patience; lost_at <= now) {
      lost_.insert(sequence);
    } else {
      again_at = std::min(lost_at, again_at.value_or(lost_at));
    }
  }
  return again_at;
}

void SegmentSender::Probe() {
  if (segments_.empty()) return;
  lost_.insert(first_);
  if (!segments_.back().is_acknowledged) lost_.insert(next_sequence() - 1);
}

}  // namespace posecast::wire
