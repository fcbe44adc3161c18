// The server's end of a stream that travels in datagrams. Both kinds of relay use it, and so does the UDP port.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>

#include "posecast/datagram/datagram_channel.h"

namespace posecast::wire {

// Turns a player's datagrams into serialized v1::SubscribeRequests, and v1::SubscribeResponses into datagrams. It sends
// a frame's slices unordered. When the link is congested, it adds requests of its own that give the link's capacity.
//
// Each of a player's attempts is a connection of its own, which replaces the one before. Times are in seconds on one
// steady clock. It is not thread-safe.
class DatagramResponder {
 public:
  using HandleRequest = absl::FunctionRef<void(std::string_view request)>;
  using TakeResponse = absl::FunctionRef<std::optional<std::string>()>;

  // Takes a datagram, and calls `handle` with each request that it completes. Bytes that are not a datagram of the
  // player's present attempt are ignored. Fails if a request is too large, and the stream must then be ended.
  absl::Status Receive(std::string_view bytes, double now, HandleRequest handle);
  // Returns the next datagram to send, if one is due. It calls `take` whenever it has room for another response.
  std::optional<std::string> TakeDatagram(double now, TakeResponse take);

  // Returns when TakeDatagram() next has work, unless a datagram or a response comes first.
  std::optional<double> due_at() const { return channel_ ? channel_->due_at() : std::nullopt; }
  // Returns whether the player has acknowledged every response that has been taken.
  bool is_flushed() const { return !channel_ || channel_->is_flushed(); }
  // Returns about how much memory the player's unfinished requests take.
  size_t buffered_bytes() const { return channel_ ? channel_->buffered_bytes() : 0; }

 private:
  // Replaces the channel if `datagram` is the first of a new connection.
  void NoteConnection(const Datagram& datagram);
  // Passes the link's capacity to `handle`, if it has changed.
  void TellCapacity(double capacity, HandleRequest handle);

  std::optional<DatagramChannel> channel_;
  std::deque<uint32_t> past_connections_;  // The last few, whose late datagrams must not start them again.
  // Whether the connection's first request has been handled. Until then, any response is of an earlier stream.
  bool has_started_ = false;
  double told_capacity_ = 0;
};

}  // namespace posecast::wire
