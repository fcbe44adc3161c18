// Hashes that are the same in every process and on every machine. Stored files hold them, so they must never change.
#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

namespace posecast {

// Returns the 64-bit FNV-1a hash of a text. The empty text hashes to 0, so that zeroed state holds the empty id.
constexpr uint64_t Hash(std::string_view text) {
  if (text.empty()) return 0;
  uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : text) hash = (hash ^ static_cast<uint8_t>(byte)) * 0x100000001b3;
  return hash;
}

// An incremental hash of a sequence of values, which consumes eight bytes at a time. It is fast but not cryptographic:
// someone who chooses the input can make it collide.
class Digest {
 public:
  Digest& AddBytes(std::span<const std::byte> bytes) {
    Mix(bytes.size());
    for (; bytes.size() >= 8; bytes = bytes.subspan(8)) Mix(Word(bytes.first(8)));
    if (!bytes.empty()) Mix(Word(bytes));
    return *this;
  }
  Digest& AddText(std::string_view text) { return AddBytes(std::as_bytes(std::span(text))); }
  // Adds a value's bytes. Its type must have no padding.
  template <typename Plain>
  Digest& Add(const Plain& value) {
    return AddBytes(std::as_bytes(std::span(&value, 1)));
  }

  uint64_t value() const { return state_; }

 private:
  // Loads up to eight bytes as an integer, padded with zeros.
  static uint64_t Word(std::span<const std::byte> bytes) {
    uint64_t word = 0;
    std::memcpy(&word, bytes.data(), bytes.size());
    return word;
  }

  void Mix(uint64_t word) {
    state_ = (state_ ^ word) * 0x9e3779b97f4a7c15;
    state_ ^= state_ >> 29;
  }

  uint64_t state_ = 0x243f6a8885a308d3;
};

}  // namespace posecast
