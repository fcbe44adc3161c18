// Helps to build a serialized message from parts that are serialized already. That works because a serialized message
// is just its fields, one after another.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include <google/protobuf/io/coded_stream.h>

namespace posecast::wire {

// Appends the tag and length of field number `field`. The caller appends the `size` bytes of its content.
inline void AppendFieldPrefix(int field, size_t size, std::string& message) {
  using google::protobuf::io::CodedOutputStream;
  constexpr uint32_t kLengthDelimited = 2;  // The wire type, which is in a tag's lowest three bits.
  std::array<uint8_t, 16> prefix{};
  uint8_t* end =
      CodedOutputStream::WriteTagToArray(static_cast<uint32_t>(field) << 3 | kLengthDelimited, prefix.data());
  message.append(prefix.data(), CodedOutputStream::WriteVarint64ToArray(size, end));
}

}  // namespace posecast::wire
