// An FBX file as a tree of records, whether it is binary or text.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <string_view>
#include <variant>
#include <vector>

#include <absl/status/statusor.h>

namespace posecast::fbx {

inline constexpr int kDeepestRecord = 64;
inline constexpr size_t kMaxRecords = 20'000'000;
inline constexpr size_t kMaxArrayElements = size_t{1} << 26;

// Most of a file is arrays that are never wanted, so they stay as they lie until they are.
struct Array {
  static constexpr char kText = 't';

  char type = kText;  // Else as a binary file names it: one of b, c, i, l, f and d.
  size_t count = 0;
  std::string_view bytes;
  bool is_deflated = false;
  bool is_big_endian = false;
};

using Value = std::variant<int64_t, double, std::string_view, Array>;

// It points into the file's bytes.
struct Record {
  // The first child of that name, or else one that is empty.
  const Record& operator[](std::string_view child) const;
  explicit operator bool() const { return !name.empty(); }

  // These give a value that is missing, or of another kind, as 0 or empty.
  int64_t Integer(size_t index = 0) const;
  double Number(size_t index = 0) const;
  std::string_view Text(size_t index = 0) const;

  // Its array, which is empty if the record is. The first's are finite and at most 1e9 in size.
  absl::StatusOr<std::vector<double>> Numbers() const;
  absl::StatusOr<std::vector<int64_t>> Integers() const;
  // Of an array of floats, some of which are not numbers at all. Text has these as integers, except in FBX 7.1 and
  // older.
  absl::StatusOr<std::vector<uint32_t>> FloatBits(int version) const;

  std::string_view name;
  std::vector<Value> values;
  std::vector<Record> children;
};

struct Container {
  int version = 0;  // Such as 7400.
  bool is_text = false;
  Record root;
};

inline bool IsBinary(std::string_view bytes) { return bytes.starts_with("Kaydara FBX Binary"); }

// binary.cc and text.cc. Both refuse versions other than 7.
absl::StatusOr<Container> ParseBinary(std::string_view bytes);
absl::StatusOr<Container> ParseText(std::string_view text);

absl::Status CheckVersion(int64_t version);

// From the start of `bytes`, which must be long enough.
template <typename Number>
Number Load(std::string_view bytes, bool is_big_endian) {
  std::array<char, sizeof(Number)> own{};
  std::copy_n(bytes.begin(), own.size(), own.begin());
  if (is_big_endian != (std::endian::native == std::endian::big)) std::ranges::reverse(own);
  return std::bit_cast<Number>(own);
}

}  // namespace posecast::fbx
