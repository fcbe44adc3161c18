// The bits of packed frames. docs/wire.md describes the codes.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace posecast::wire {

static_assert(std::endian::native == std::endian::little);

constexpr uint32_t Fold(int32_t number) {
  return static_cast<uint32_t>(number) << 1 ^ static_cast<uint32_t>(number >> 31);
}
constexpr int32_t Unfold(uint32_t folded) { return static_cast<int32_t>(folded >> 1 ^ -(folded & 1)); }

// A Number's high part is in unary up to this, which is shortest for the usual ones, and by its width past it.
inline constexpr int kUnaryLimit = 4;

// Appends to a string, from each byte's lowest bit.
class BitWriter {
 public:
  explicit BitWriter(std::string& out) : out_(out) {}
  BitWriter(const BitWriter&) = delete;
  BitWriter& operator=(const BitWriter&) = delete;
  ~BitWriter() { Align(); }

  // Up to 32 of them, and `bits` has no others.
  void Bits(uint64_t bits, int count) {
    held_ |= bits << count_;
    count_ += count;
    if (count_ >= 32) Flush(4);
  }
  bool Flag(bool flag) {
    Bits(flag ? 1 : 0, 1);
    return flag;
  }
  void Float(float number) { Bits(std::bit_cast<uint32_t>(number), 32); }

  // For one that is likely to have about `width` bits, which is below 30.
  void Number(uint32_t number, int width) {
    const uint32_t high = number >> width;
    const int zeros = high < kUnaryLimit ? static_cast<int>(high) : std::bit_width(high) + 1;
    const int low = high < kUnaryLimit ? width : std::bit_width(number) - 1;
    Unary(zeros);
    Bits(number & ((uint64_t{1} << low) - 1), low);
  }

  // For one of any size; 0 takes one bit.
  void Count(uint64_t count) {
    const int width = std::bit_width(count);
    Unary(width);
    for (int done = 0; done < width - 1; done += 32) {
      const int part = std::min(width - 1 - done, 32);
      Bits(count >> done & ((uint64_t{1} << part) - 1), part);
    }
  }

  void Text(std::string_view text) {
    Count(text.size());
    for (const char byte : text) Bits(static_cast<uint8_t>(byte), 8);
  }

  // Fills the last byte with zeros.
  void Align() { Flush((count_ + 7) / 8); }

 private:
  void Unary(int zeros) {
    for (; zeros >= 32; zeros -= 32) Bits(0, 32);
    Bits(uint64_t{1} << zeros, zeros + 1);
  }

  void Flush(int bytes) {
    out_.append(reinterpret_cast<const char*>(&held_), bytes);
    held_ >>= 8 * bytes;
    count_ = std::max(count_ - 8 * bytes, 0);
  }

  std::string& out_;
  uint64_t held_ = 0;
  int count_ = 0;
};

// Reads any bytes safely. Past their end, or after Fail, it gives zeros and is no longer ok.
class BitReader {
 public:
  explicit BitReader(std::string_view bytes) : bytes_(bytes) {}

  bool ok() const { return at_ <= 8 * bytes_.size(); }
  void Fail() { at_ = 8 * bytes_.size() + 1; }

  uint32_t Bits(int count) {
    const uint64_t bits = Peek() & ((uint64_t{1} << count) - 1);
    at_ += count;
    return static_cast<uint32_t>(bits);
  }
  bool Flag() { return Bits(1) != 0; }
  float Float() { return std::bit_cast<float>(Bits(32)); }

  uint32_t Number(int width) {
    const int zeros = Unary(33 - width);
    if (zeros < kUnaryLimit) return static_cast<uint32_t>(zeros) << width | Bits(width);
    const int low = zeros - 2 + width;
    return 1u << low | Bits(low);
  }

  uint64_t Count() {
    const int width = Unary(64);
    if (width == 0) return 0;
    const uint64_t low = Bits(std::min(width - 1, 32));
    return uint64_t{1} << (width - 1) | uint64_t{Bits(std::max(width - 33, 0))} << 32 | low;
  }

  // Fails, and gives 0, if it is above `most`.
  size_t CountUpTo(size_t most) {
    const uint64_t count = Count();
    if (count > most) Fail();
    return count > most ? 0 : count;
  }
  // Of things that each take at least one of the bits that are left.
  size_t Length() { return CountUpTo(ok() ? 8 * bytes_.size() - at_ : 0); }

  std::string Text() {
    std::string text(CountUpTo(bytes_.size()), '\0');
    for (char& byte : text) byte = static_cast<char>(Bits(8));
    return text;
  }

  void Align() { at_ = (at_ + 7) / 8 * 8; }

 private:
  // At least 57 bits.
  uint64_t Peek() const {
    uint64_t word = 0;
    const size_t byte = at_ / 8;
    if (byte + sizeof(word) <= bytes_.size()) {
      std::memcpy(&word, bytes_.data() + byte, sizeof(word));
    } else if (byte < bytes_.size()) {
      std::memcpy(&word, bytes_.data() + byte, bytes_.size() - byte);
    }
    return word >> at_ % 8;
  }

  int Unary(int most) {
    int zeros = 0;
    for (; static_cast<uint32_t>(Peek()) == 0 && zeros <= most; zeros += 32) at_ += 32;
    const int more = std::countr_zero(Peek());
    at_ += more + 1;
    if (zeros + more <= most) return zeros + more;
    Fail();
    return 0;
  }

  std::string_view bytes_;
  size_t at_ = 0;
};

}  // namespace posecast::wire
