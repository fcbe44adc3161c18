#include "posecast/datagram/datagram_responder.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "posecast/v1/stream.pb.h"

namespace posecast::wire {
namespace {

constexpr size_t kMostPastConnections = 256;
constexpr double kCapacityStep = 0.02;  // The share by which the capacity must change before the stream is told.

// Queues a frame's slices as unordered messages, and the rest of its response behind them. A slice that is too large
// for one datagram stays in the frame.
void SendResponse(std::string bytes, DatagramChannel& channel) {
  v1::SubscribeResponse response;
  if (response.ParseFromString(bytes) && !response.frame().slices().empty()) {
    google::protobuf::RepeatedPtrField<std::string> slices;
    slices.Swap(response.mutable_frame()->mutable_slices());
    for (std::string& slice : slices) {
      if (slice.size() > kLargestChunk) {
        response.mutable_frame()->add_slices(std::move(slice));
      } else {
        channel.Send(std::move(slice), /*is_ordered=*/false);
      }
    }
    bytes = response.SerializeAsString();
  }
  channel.Send(std::move(bytes), /*is_ordered=*/true);
}

}  // namespace

absl::Status DatagramResponder::Receive(std::string_view bytes, double now, HandleRequest handle) {
  const std::optional<Datagram> datagram = ReadDatagram(bytes);
  if (!datagram) return absl::OkStatus();
  NoteConnection(*datagram);
  if (!channel_) return absl::OkStatus();

  std::vector<ReceivedMessage> requests;
  absl::Status status = channel_->Receive(*datagram, bytes.size(), now, requests);
  const double capacity = channel_->Capacity(now).value_or(0);
  has_started_ |= !requests.empty() || !status.ok();
  for (const ReceivedMessage& request : requests) handle(request.bytes);
  if (has_started_) TellCapacity(capacity, handle);
  return status;
}

void DatagramResponder::NoteConnection(const Datagram& datagram) {
  if (datagram.kind != Datagram::Kind::kSegment || datagram.segment != 0 ||
      std::ranges::find(past_connections_, datagram.connection) != past_connections_.end()) {
    return;
  }
  past_connections_.push_back(datagram.connection);
  if (past_connections_.size() > kMostPastConnections) past_connections_.pop_front();
  channel_.emplace(DatagramChannel::End::kServer, datagram.connection);
  has_started_ = false;
  told_capacity_ = 0;
}

void DatagramResponder::TellCapacity(double capacity, HandleRequest handle) {
  if (std::abs(capacity - told_capacity_) <= kCapacityStep * told_capacity_) return;
  v1::SubscribeRequest request;
  request.set_link_bytes_per_second(told_capacity_ = capacity);
  handle(request.SerializeAsString());
}

std::optional<std::string> DatagramResponder::TakeDatagram(double now, TakeResponse take) {
  if (!channel_) return std::nullopt;
  if (has_started_ && !channel_->has_backlog()) {
    if (std::optional<std::string> response = take()) SendResponse(*std::move(response), *channel_);
  }
  return channel_->TakeDatagram(now);
}

}  // namespace posecast::wire
