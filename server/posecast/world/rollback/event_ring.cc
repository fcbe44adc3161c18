#include "posecast/world/rollback/event_ring.h"

#include <algorithm>
#include <utility>

#include "posecast/base/assert.h"

namespace posecast::world_internal {
namespace {

// The start of an event's packed form. Most events have neither a slot nor a parent, and their character's id is close
// to the previous event's, so those three are usually left out.
struct PackedHeader {
  uint16_t phase : 2;
  uint16_t has_more : 1;  // Whether the character, the slot and the parent are written in full.
  uint16_t gap : 13;      // Otherwise, the character's id minus that of the previous event.
};
constexpr CharacterId kWidestGap = (1 << 13) - 1;  // The largest value that PackedHeader::gap can hold.

// Calls `visit` on each field of the event's packed form, in order. Packing and unpacking share this layout.
void VisitParts(auto& event, PackedHeader& header, auto visit) {
  visit(header);
  visit(event.type);
  visit(event.weight);
  visit(event.fraction);
  if (header.has_more == 0) return;
  visit(event.character);
  visit(event.slot);
  visit(event.parent);
}

}  // namespace

void EventRing::Set(size_t list, std::span<const WorldEvent> events) {
  if (packed_.size() < events.size_bytes()) packed_.resize(2 * events.size_bytes());
  std::byte* next = packed_.data();
  CharacterId last = 0;
  for (const WorldEvent& event : events) {
    const CharacterId gap = event.character - std::exchange(last, event.character);
    const bool has_more = event.slot != nullptr || event.parent != 0 || gap > kWidestGap;
    PackedHeader header{static_cast<uint16_t>(event.phase), has_more, static_cast<uint16_t>(gap & kWidestGap)};
    VisitParts(event, header, [&]<typename Part>(const Part& part) {
      const auto bytes = std::as_bytes(std::span<const Part, 1>(&part, 1));
      next = std::copy_n(bytes.data(), bytes.size(), next);
    });
  }
  lists_[list] = {};
  if (events.empty()) return;
  MakeRoom(next - packed_.data());
  lists_[list] = Write({packed_.data(), next});
}

std::vector<WorldEvent> EventRing::Get(size_t list) const {
  const std::vector<std::byte> bytes = Read(lists_[list]);
  std::vector<WorldEvent> events;
  for (auto next = bytes.begin(); next != bytes.end();) {
    WorldEvent event{};
    PackedHeader header{};
    VisitParts(event, header, [&]<typename Part>(Part& part) {
      const auto out = std::as_writable_bytes(std::span<Part, 1>(&part, 1));
      next = std::ranges::copy_n(next, std::ssize(out), out.begin()).in;
    });
    event.phase = static_cast<EventPhase>(header.phase);
    if (header.has_more == 0) event.character = (events.empty() ? 0 : events.back().character) + header.gap;
    if (!events.empty() && events.back().character == event.character) event.index = events.back().index + 1;
    events.push_back(event);
  }
  return events;
}

void EventRing::MakeRoom(size_t bytes) {
  if (end_ + bytes - oldest_ <= ring_.size()) return;
  size_t needed = bytes;
  oldest_ = end_;
  for (const Range& range : lists_) {
    needed += range.size;
    if (range.size > 0) oldest_ = std::min(oldest_, range.first);
  }
  if (end_ + bytes - oldest_ <= ring_.size()) return;

  // Copying the lists into a new ring also closes the gaps where a rollback has replaced some.
  EventRing grown(0);
  grown.ring_.resize(needed + needed / 8 + 2048);
  std::vector<Range*> by_age(lists_.size());
  std::ranges::transform(lists_, by_age.begin(), [](Range& range) { return &range; });
  std::ranges::sort(by_age, {}, &Range::first);
  for (Range* range : by_age) *range = grown.Write(Read(*range));
  ring_ = std::move(grown.ring_);
  oldest_ = 0;
  end_ = grown.end_;
}

EventRing::Range EventRing::Write(std::span<const std::byte> bytes) {
  POSECAST_ASSERT(!ring_.empty() && bytes.size() <= ring_.size());
  const std::span<std::byte> to_end = std::span(ring_).subspan(end_ % ring_.size());
  const size_t before_end = std::min(bytes.size(), to_end.size());
  std::copy_n(bytes.data(), before_end, to_end.data());
  std::copy_n(bytes.data() + before_end, bytes.size() - before_end, ring_.data());
  return {std::exchange(end_, end_ + bytes.size()), bytes.size()};
}

std::vector<std::byte> EventRing::Read(Range range) const {
  std::vector<std::byte> bytes(range.size);
  if (bytes.empty()) return bytes;
  const std::span<const std::byte> to_end = std::span(ring_).subspan(range.first % ring_.size());
  const size_t before_end = std::min(bytes.size(), to_end.size());
  std::copy_n(to_end.data(), before_end, bytes.data());
  std::copy_n(ring_.data(), bytes.size() - before_end, bytes.data() + before_end);
  return bytes;
}

}  // namespace posecast::world_internal
