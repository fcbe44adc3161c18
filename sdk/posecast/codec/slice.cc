#include "posecast/codec/slice.h"

#include <algorithm>
#include <bit>
#include <tuple>

namespace posecast::wire {
namespace {

constexpr int kSizeWidthBits = 3;

// Counts the bits that a BitWriter would write.
struct BitCounter {
  void Bits(uint64_t /*value*/, int count) { bits += count; }
  bool Flag(bool flag) {
    ++bits;
    return flag;
  }
  void Count(uint64_t count) { bits += std::max<size_t>(2 * static_cast<size_t>(std::bit_width(count)), 1); }
  void Number(uint32_t number, int width) {
    const uint32_t high = number >> width;
    bits += high < kUnaryLimit ? high + 1 + width : std::bit_width(high) + 1 + std::bit_width(number);
  }

  size_t bits = 0;
};

void WriteSliceHeader(const SliceHeader& header, size_t records, int size_width, auto& bits) {
  bits.Count(header.tick);
  bits.Count(header.tick - header.defined_on);
  bits.Bits(size_width, kSizeWidthBits);
  bits.Count(records);
}

// Writes all of a record but its bytes. Most records differ from the one before only in their ids and sizes.
void WriteRecordHead(const SliceRecord& record, const SliceRecord& before, int size_width, auto& bits) {
  bits.Count(record.id - before.id - 1);
  if (bits.Flag(std::tie(record.entry, record.gap, record.names_terms) !=
                std::tie(before.entry, before.gap, before.names_terms))) {
    bits.Count(record.entry);
    bits.Count(record.gap);
    bits.Flag(record.names_terms);
  }
  bits.Number(static_cast<uint32_t>(record.bytes.size()), size_width);
}

// Returns the width that codes the sizes of `records` in about the fewest bits.
int SizeWidthFor(std::span<const SliceRecord> records) {
  size_t bytes = 0;
  for (const SliceRecord& record : records) bytes += record.bytes.size();
  return std::min(static_cast<int>(std::bit_width(bytes / records.size() / 2)), (1 << kSizeWidthBits) - 1);
}

// Returns how many of the first records fit in one slice. It is at least one.
size_t CountFitting(const SliceHeader& header, std::span<const SliceRecord> records, int size_width,
                    size_t most_bytes) {
  BitCounter counter;
  WriteSliceHeader(header, most_bytes, size_width, counter);
  for (size_t i = 0; i < records.size(); ++i) {
    WriteRecordHead(records[i], i > 0 ? records[i - 1] : SliceRecord(), size_width, counter);
    counter.bits += 8 * records[i].bytes.size();
    if (counter.bits > 8 * most_bytes) return std::max<size_t>(i, 1);
  }
  return records.size();
}

}  // namespace

std::vector<std::string> WriteSlices(const SliceHeader& header, std::span<const SliceRecord> records,
                                     size_t most_bytes) {
  std::vector<std::string> slices;
  const int size_width = records.empty() ? 0 : SizeWidthFor(records);
  while (!records.empty()) {
    const std::span<const SliceRecord> own = records.first(CountFitting(header, records, size_width, most_bytes));
    records = records.subspan(own.size());
    std::string& slice = slices.emplace_back();
    slice.reserve(most_bytes);
    BitWriter bits(slice);
    WriteSliceHeader(header, own.size(), size_width, bits);
    for (size_t i = 0; i < own.size(); ++i)
      WriteRecordHead(own[i], i > 0 ? own[i - 1] : SliceRecord(), size_width, bits);
    bits.Align();
    for (const SliceRecord& record : own) slice += record.bytes;
  }
  return slices;
}

std::optional<Slice> ReadSlice(std::string_view bytes) {
  BitReader bits(bytes);
  Slice slice;
  const uint64_t tick = bits.Count();
  slice.header = {tick, tick - bits.CountUpTo(tick)};
  const auto size_width = static_cast<int>(bits.Bits(kSizeWidthBits));
  slice.records.resize(bits.CountUpTo(bytes.size()));

  std::vector<size_t> sizes;
  sizes.reserve(slice.records.size());
  SliceRecord last;
  for (SliceRecord& record : slice.records) {
    const CharacterId before = last.id;
    last.id += bits.Count() + 1;
    if (last.id <= before) return std::nullopt;
    if (bits.Flag()) last = {last.id, bits.Count(), bits.CountUpTo(tick), bits.Flag()};
    sizes.push_back(bits.Number(size_width));
    record = last;
  }
  bits.Align();

  std::string_view rest = bits.rest();
  for (size_t i = 0; i < sizes.size(); ++i) {
    if (sizes[i] > rest.size()) return std::nullopt;
    slice.records[i].bytes = rest.substr(0, sizes[i]);
    rest.remove_prefix(sizes[i]);
  }
  return bits.ok() && rest.empty() ? std::optional(std::move(slice)) : std::nullopt;
}

}  // namespace posecast::wire
