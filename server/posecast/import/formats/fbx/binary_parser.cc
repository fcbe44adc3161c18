// Parses binary FBX into a tree of records.
//
// A record holds the offset of its end, the count and the size of its values, its name, the values, and then its
// children.

#include <utility>

#include "posecast/base/status_macros.h"
#include "posecast/import/formats/fbx/container.h"
#include "posecast/import/text.h"

namespace posecast::fbx {
namespace {

// The offset in the header of the byte that says whether the file is big-endian.
constexpr size_t kByteOrderOffset = 22;

// Reads the records of one file, and checks every offset and size against the file's length.
class BinaryParser {
 public:
  explicit BinaryParser(std::string_view bytes) : bytes_(bytes) {}

  absl::StatusOr<Container> Parse() {
    Take(kByteOrderOffset);
    is_big_endian_ = Next<uint8_t>() != 0;
    const auto version = Next<uint32_t>();
    if (is_cut_short_) return CutShort();
    POSECAST_TRY(CheckVersion(version));
    has_64_bit_sizes_ = version >= 7500;
    Container container{static_cast<int>(version)};
    POSECAST_TRY(ReadChildren(container.root, SIZE_MAX, 0));
    return container;
  }

 private:
  static absl::Status CutShort() { return Invalid("the file is cut short"); }
  absl::Status Malformed() const {
    return Invalid("the file is damaged near byte {}; was it copied or checked out as text?", position_);
  }

  // Consumes and returns the next `count` bytes. If fewer are left, it sets `is_cut_short_`.
  std::string_view Take(size_t count) {
    const std::string_view taken = bytes_.substr(position_, count);
    is_cut_short_ |= taken.size() < count;
    position_ += taken.size();
    return taken;
  }

  // Consumes and returns a number, or returns 0 if the file is cut short.
  template <typename Number>
  Number Next() {
    const std::string_view taken = Take(sizeof(Number));
    return is_cut_short_ ? 0 : Load<Number>(taken, is_big_endian_);
  }

  // Consumes an offset, a count or a size from a record's header. These have 64 bits from FBX 7.5 on, and 32 before.
  uint64_t NextSize() { return has_64_bit_sizes_ ? Next<uint64_t>() : Next<uint32_t>(); }

  // Reads records into `parent`, up to the offset `parent_end` or the null record that ends a list.
  absl::Status ReadChildren(Record& parent, size_t parent_end, int depth) {
    if (depth > kMaxRecordDepth) return Invalid("its records are nested more than {} deep", kMaxRecordDepth);
    while (position_ < parent_end) {
      const uint64_t end = NextSize();
      const uint64_t count = NextSize();
      const uint64_t size = NextSize();
      const std::string_view name = Take(Next<uint8_t>());
      if (is_cut_short_ || end > bytes_.size()) return CutShort();
      if (end == 0) break;
      if (end > parent_end || end < position_ || size > end - position_ || count > size) return Malformed();
      item_count_ += 1 + count;
      if (item_count_ > kMaxRecords) return Invalid("it is over the limit of {} records and values", kMaxRecords);

      Record& record = parent.children.emplace_back(Record{name});
      const size_t values_end = position_ + size;
      record.values.resize(count);
      for (Value& value : record.values) {
        if (!ReadValue(value) || position_ > values_end) return Malformed();
      }
      position_ = values_end;
      POSECAST_TRY(ReadChildren(record, end, depth + 1));
      position_ = end;
    }
    return absl::OkStatus();
  }

  // Reads a type letter and its value. Returns false if the letter is unknown or the file is cut short.
  bool ReadValue(Value& value) {
    const char type = Next<char>();
    if (type == 'B' || type == 'C' || type == 'Z') {
      value = int64_t{Next<uint8_t>()};
    } else if (type == 'Y') {
      value = int64_t{Next<int16_t>()};
    } else if (type == 'I') {
      value = int64_t{Next<int32_t>()};
    } else if (type == 'L') {
      value = Next<int64_t>();
    } else if (type == 'F') {
      value = double{Next<float>()};
    } else if (type == 'D') {
      value = Next<double>();
    } else if (type == 'S' || type == 'R') {
      value = Take(Next<uint32_t>());
    } else if (std::string_view("bcilfd").find(type) != std::string_view::npos) {
      const size_t count = Next<uint32_t>();
      const bool is_deflated = Next<uint32_t>() != 0;
      value = Array{type, count, Take(Next<uint32_t>()), is_deflated, is_big_endian_};
    } else {
      return false;
    }
    return !is_cut_short_;
  }

  std::string_view bytes_;
  size_t position_ = 0;
  size_t item_count_ = 0;  // The records and values read so far.
  bool is_big_endian_ = false;
  bool has_64_bit_sizes_ = false;
  bool is_cut_short_ = false;
};

}  // namespace

absl::StatusOr<Container> ParseBinary(std::string_view bytes) { return BinaryParser(bytes).Parse(); }

}  // namespace posecast::fbx
