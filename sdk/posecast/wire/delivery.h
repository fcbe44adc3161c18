// The two kinds of connection that can carry a stream.
#pragma once

#include <cstddef>
#include <cstdint>

namespace posecast {

// What a connection promises about the messages that it carries.
enum class Delivery : uint8_t {
  kReliable,   // Each message arrives once, and in order. A message may be large.
  kDatagrams,  // A message may be lost, repeated or reordered, and has at most kLargestDatagram bytes.
};

// The most bytes of a datagram. This leaves room for DTLS within a UDP payload of 1,200 bytes.
inline constexpr size_t kLargestDatagram = 1163;

}  // namespace posecast
