// Writes and reads the variable-length codes that packed frames are made of. docs/wire.md defines each code.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "posecast/base/assert.h"

namespace posecast::wire {

static_assert(std::endian::native == std::endian::little);

// ZigZag encoding and decoding. They map 0, -1, 1, -2, 2 to 0, 1, 2, 3, 4 and back, so that numbers near zero get short
// codes. The wire format calls this Signed.
constexpr uint32_t ZigZag(int32_t number) {
  return static_cast<uint32_t>(number) << 1 ^ static_cast<uint32_t>(number >> 31);
}
constexpr int32_t UnZigZag(uint32_t code) { return static_cast<int32_t>(code >> 1 ^ -(code & 1)); }

// BitWriter::Number writes a number's high bits in unary if their value is below this limit, which is shortest for the
// usual values. Otherwise it writes their bit width.
inline constexpr int kUnaryLimit = 4;

// Appends bits to a string, filling each byte from its lowest bit. The string must outlive the writer.
class BitWriter {
 public:
  // The position of the next bit. A hot loop that borrows the cursor can keep it in registers.
  struct Cursor {
    // Appends the low `length` bits of `bits`. `length` is at most 32, and no higher bit may be set.
    void Put(uint64_t bits, unsigned length) {
      POSECAST_ASSERT(length <= 32 && bits >> length == 0);
      const uint64_t word = held | bits << count;
      const unsigned all = count + length;
      char* to = next;
      *this = {to + all / 8, word >> (all & ~7u), all % 8};
      std::memcpy(to, &word, sizeof(word));
    }

    char* next;      // The unfinished byte, in the writer's buffer.
    uint64_t held;   // The bits of the unfinished byte.
    unsigned count;  // How many bits `held` has.
  };
  // The most bytes that may be put through a borrowed cursor before it is returned.
  static constexpr int kBorrowedBytes = 256;

  explicit BitWriter(std::string& out) : out_(out), cursor_{buffer_.data(), 0, 0} {}
  BitWriter(const BitWriter&) = delete;
  BitWriter& operator=(const BitWriter&) = delete;
  ~BitWriter() { Align(); }

  // Borrow hands out the cursor, and Return takes it back. Nothing else may be written in between.
  Cursor Borrow() const { return cursor_; }
  void Return(const Cursor& cursor) {
    POSECAST_ASSERT(cursor.next <= buffer_.data() + 2 * kBorrowedBytes);
    cursor_ = cursor;
    if (cursor.next > buffer_.data() + kBorrowedBytes) Flush();
  }

  // Writes the low `count` bits of `bits`. The count is at most 32, and no higher bit may be set.
  void Bits(uint64_t bits, int count) {
    Cursor cursor = Borrow();
    cursor.Put(bits, count);
    Return(cursor);
  }
  // The same as Bits, for up to 64 bits.
  void WideBits(uint64_t bits, int count) {
    Bits(bits & UINT32_MAX, std::min(count, 32));
    if (count > 32) Bits(bits >> 32, count - 32);
  }
  // Writes one bit, and returns `flag` so that the caller can branch on it.
  bool Flag(bool flag) {
    Bits(flag ? 1 : 0, 1);
    return flag;
  }
  void Float(float number) { Bits(std::bit_cast<uint32_t>(number), 32); }

  // Writes `number` in a variable-length code that is shortest if the number has about `width` bits. `width` must be
  // below 30. The code is a *head*, which has the high bits in unary, and then a *tail*, which has the low bits.
  void Number(uint32_t number, int width) {
    Head(number, width);
    Tail(number, width);
  }
  // These write the two halves of Number's code separately, so that a caller can group many heads before their tails.
  void Head(uint32_t number, int width) {
    const uint32_t high = number >> width;
    Unary(high < kUnaryLimit ? static_cast<int>(high) : std::bit_width(high) + 1);
  }
  void Tail(uint32_t number, int width) {
    const int low = number >> width < kUnaryLimit ? width : std::bit_width(number) - 1;
    Bits(number & ((uint64_t{1} << low) - 1), low);
  }

  // Writes an unsigned integer of any size in a variable-length code. Small values are short, and 0 takes one bit.
  void Count(uint64_t count) {
    const int width = std::bit_width(count);
    Unary(width);
    for (int done = 0; done < width - 1; done += 32) {
      const int part = std::min(width - 1 - done, 32);
      Bits(count >> done & ((uint64_t{1} << part) - 1), part);
    }
  }

  // Writes the length of `text`, and then its bytes.
  void Text(std::string_view text) {
    Count(text.size());
    for (const char byte : text) Bits(static_cast<uint8_t>(byte), 8);
  }

  // Pads with zeros to a byte boundary, and flushes. Only after this does the string hold everything that was written.
  void Align() {
    Bits(0, static_cast<int>(-cursor_.count % 8));
    if (cursor_.next != buffer_.data()) Flush();
  }

 private:
  // Writes `zeros` 0 bits, and then a 1.
  void Unary(int zeros) {
    for (; zeros >= 32; zeros -= 32) Bits(0, 32);
    Bits(uint64_t{1} << zeros, zeros + 1);
  }

  // Moves the finished bytes from `buffer_` to the output string.
  void Flush() {
    out_.append(buffer_.data(), cursor_.next - buffer_.data());
    cursor_.next = buffer_.data();
  }

  std::string& out_;
  std::array<char, 2 * kBorrowedBytes + sizeof(uint64_t)> buffer_;
  Cursor cursor_;
};

// Reads what a BitWriter wrote, with a function of the same name for each code. Any bytes are safe to read: past their
// end, or after Fail, it gives zeros and ok() stays false.
class BitReader {
 public:
  explicit BitReader(std::string_view bytes) : bytes_(bytes) {}

  bool ok() const { return at_ <= 8 * bytes_.size(); }
  // Marks the input as malformed, so that ok() is false from now on.
  void Fail() { at_ = 8 * bytes_.size() + 1; }

  uint32_t Bits(int count) {
    const uint64_t bits = Peek() & ((uint64_t{1} << count) - 1);
    at_ += count;
    return static_cast<uint32_t>(bits);
  }
  uint64_t WideBits(int count) {
    const uint64_t low = Bits(std::min(count, 32));
    return count > 32 ? uint64_t{Bits(count - 32)} << 32 | low : low;
  }
  bool Flag() { return Bits(1) != 0; }
  float Float() { return std::bit_cast<float>(Bits(32)); }

  uint32_t Number(int width) { return Tail(Head(width), width); }
  // These read the two halves of a Number. Head returns the count of zeros in the unary part, which Tail takes as
  // `zeros` to return the whole number.
  int Head(int width) { return Unary(33 - width); }
  uint32_t Tail(int zeros, int width) {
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

  // Reads a Count. If that is above `most`, it fails and returns 0.
  size_t CountUpTo(size_t most) {
    const uint64_t count = Count();
    if (count > most) Fail();
    return count > most ? 0 : count;
  }
  // Reads the length of a list whose items each take at least one bit. It fails if too few bits are left for them.
  size_t Length() { return CountUpTo(ok() ? 8 * bytes_.size() - at_ : 0); }

  std::string Text() {
    std::string text(CountUpTo(bytes_.size()), '\0');
    for (char& byte : text) byte = static_cast<char>(Bits(8));
    return text;
  }

  // Skips to the next byte boundary.
  void Align() { at_ = (at_ + 7) / 8 * 8; }

  // Returns the bytes that have not been read, from the next byte boundary.
  std::string_view rest() const { return bytes_.substr(std::min((at_ + 7) / 8, bytes_.size())); }

  // Skips `count` bits.
  void Skip(size_t count) { at_ += count; }
  // Returns at least 57 bits that start `ahead` bits past the position, without consuming them.
  uint64_t Peek(size_t ahead = 0) const {
    uint64_t word = 0;
    const size_t byte = (at_ + ahead) / 8;
    if (byte + sizeof(word) <= bytes_.size()) {
      std::memcpy(&word, bytes_.data() + byte, sizeof(word));
    } else if (byte < bytes_.size()) {
      std::memcpy(&word, bytes_.data() + byte, bytes_.size() - byte);
    }
    return word >> (at_ + ahead) % 8;
  }

 private:
  // Counts the zeros before the next 1, which it reads too. It fails if there are more than `most`.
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
  size_t at_ = 0;  // The position, in bits.
};

}  // namespace posecast::wire
