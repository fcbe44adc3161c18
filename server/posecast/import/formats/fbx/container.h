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

#include "posecast/base/assert.h"

namespace posecast::fbx {

inline constexpr int kMaxRecordDepth = 64;
inline constexpr size_t kMaxRecords = 20'000'000;  // The limit on records and values together.
inline constexpr size_t kMaxArrayElements = size_t{1} << 26;

// An array of numbers that has not been decoded. Most of a file is arrays that are never needed, so each is decoded
// only on demand.
struct Array {
  static constexpr char kText = 't';

  char type = kText;  // kText, or a binary file's letter for the element type: b, c, i, l, f or d.
  size_t count = 0;
  std::string_view bytes;
  bool is_deflated = false;
  bool is_big_endian = false;
};

// One value of a record.
using Value = std::variant<int64_t, double, std::string_view, Array>;

// A node of the file's tree: a name, some values and some children. Its strings and arrays point into the file's bytes.
struct Record {
  // Returns the first child whose name is `child`, or else an empty record, which converts to false.
  const Record& operator[](std::string_view child) const;
  explicit operator bool() const { return !name.empty(); }

  // Each returns the value at `index`, or 0 or an empty string if that is missing or of another kind.
  int64_t Integer(size_t index = 0) const;
  double Number(size_t index = 0) const;
  std::string_view Text(size_t index = 0) const;

  // Each decodes the array that is the record's first value, and gives an empty list if the record has no values.
  // Numbers fails unless all its elements are finite, and at most 1e9 in magnitude.
  absl::StatusOr<std::vector<double>> Numbers() const;
  absl::StatusOr<std::vector<int64_t>> Integers() const;
  // Returns the raw bits of an array of floats, for arrays in which some elements are really packed integers. Text
  // files write these as integers, except in FBX 7.1 and older.
  absl::StatusOr<std::vector<uint32_t>> FloatBits(int version) const;

  std::string_view name;
  std::vector<Value> values;
  std::vector<Record> children;
};

// A whole parsed file.
struct Container {
  int version = 0;  // The format's version, such as 7400 for 7.4.
  bool is_text = false;
  Record root;
};

inline bool IsBinary(std::string_view bytes) { return bytes.starts_with("Kaydara FBX Binary"); }

// Each parses a whole file, whose bytes must outlive the result. Both refuse versions other than 7.x.
absl::StatusOr<Container> ParseBinary(std::string_view bytes);
absl::StatusOr<Container> ParseText(std::string_view text);

// Fails, with advice on exporting, unless the version is 7.x.
absl::Status CheckVersion(int64_t version);

// Decodes a number from the start of `bytes`, which must be long enough.
template <typename Number>
Number Load(std::string_view bytes, bool is_big_endian) {
  POSECAST_ASSERT(bytes.size() >= sizeof(Number));
  std::array<char, sizeof(Number)> own{};
  std::copy_n(bytes.begin(), own.size(), own.begin());
  if (is_big_endian != (std::endian::native == std::endian::big)) std::ranges::reverse(own);
  return std::bit_cast<Number>(own);
}

}  // namespace posecast::fbx
