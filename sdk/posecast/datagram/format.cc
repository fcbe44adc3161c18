#include "posecast/datagram/format.h"

#include <algorithm>
#include <cmath>

#include "posecast/codec/bits.h"

namespace posecast::wire {
namespace {

constexpr int kFormatVersion = 1;
constexpr int kChunkSizeBits = 14;

void WriteReport(const ReceiverReport& report, BitWriter& bits) {
  bits.Bits(report.newest, 32);
  bits.Bits(report.bytes, 32);
  bits.Bits(report.next_segment, 32);
  bits.Count(report.newest - report.timed);
  bits.Count(static_cast<uint64_t>(std::clamp(std::round(1000 * report.held_seconds), 0.0, 60'000.0)));
  bits.Count(report.runs.size());
  uint32_t end = report.next_segment;
  for (const ReceiverReport::Run& run : report.runs) {
    bits.Count(run.begin - end);
    bits.Count(run.end - run.begin);
    end = run.end;
  }
  bits.Align();
}

ReceiverReport ReadReport(BitReader& bits) {
  ReceiverReport report;
  report.newest = bits.Bits(32);
  report.bytes = bits.Bits(32);
  report.next_segment = bits.Bits(32);
  report.timed = report.newest - static_cast<uint32_t>(bits.CountUpTo(report.newest));
  report.held_seconds = static_cast<double>(bits.Count()) / 1000;
  report.runs.resize(bits.CountUpTo(ReceiverReport::kMostRuns));
  uint32_t end = report.next_segment;
  for (ReceiverReport::Run& run : report.runs) {
    run.begin = end + static_cast<uint32_t>(bits.CountUpTo(UINT32_MAX - end));
    end = run.end = run.begin + static_cast<uint32_t>(bits.CountUpTo(UINT32_MAX - run.begin));
  }
  bits.Align();
  return report;
}

}  // namespace

std::string WriteDatagram(const Datagram& datagram) {
  std::string bytes;
  BitWriter bits(bytes);
  bits.Bits(static_cast<uint64_t>(datagram.kind), 2);
  bits.Flag(datagram.report.has_value());
  bits.Bits(kFormatVersion, 5);
  bits.Bits(datagram.connection, 32);
  bits.Bits(datagram.number, 32);
  if (datagram.report) WriteReport(*datagram.report, bits);
  if (datagram.kind != Datagram::Kind::kEmpty) bits.Bits(datagram.segment, 32);
  if (datagram.kind == Datagram::Kind::kParity) bits.Bits(datagram.span, 8);
  bits.Align();
  bytes += datagram.payload;
  return bytes;
}

std::optional<Datagram> ReadDatagram(std::string_view bytes) {
  BitReader bits(bytes);
  Datagram datagram;
  const uint32_t kind = bits.Bits(2);
  const bool has_report = bits.Flag();
  if (bits.Bits(5) != kFormatVersion || kind > static_cast<uint32_t>(Datagram::Kind::kParity)) return std::nullopt;
  datagram.kind = static_cast<Datagram::Kind>(kind);
  datagram.connection = bits.Bits(32);
  datagram.number = bits.Bits(32);
  if (has_report) datagram.report = ReadReport(bits);
  if (datagram.kind != Datagram::Kind::kEmpty) datagram.segment = bits.Bits(32);
  if (datagram.kind == Datagram::Kind::kParity) datagram.span = bits.Bits(8);
  datagram.payload = bits.rest();
  if (!bits.ok() || datagram.payload.size() > kLargestSegment || datagram.span > kParitySpan ||
      datagram.segment > UINT32_MAX - kParitySpan) {
    return std::nullopt;
  }
  return datagram;
}

void AppendChunk(const Chunk& chunk, std::string& segment) {
  BitWriter bits(segment);
  bits.Bits(static_cast<uint64_t>(chunk.kind), 2);
  bits.Bits(chunk.bytes.size(), kChunkSizeBits);
  bits.Align();
  segment += chunk.bytes;
}

std::optional<Chunk> TakeChunk(std::string_view& segment) {
  BitReader bits(segment);
  const uint32_t kind = bits.Bits(2);
  const size_t size = bits.Bits(kChunkSizeBits);
  if (!bits.ok() || kind == 0 || size > bits.rest().size()) return std::nullopt;
  segment = bits.rest().substr(size);
  return Chunk{static_cast<Chunk::Kind>(kind), bits.rest().substr(0, size)};
}

}  // namespace posecast::wire
