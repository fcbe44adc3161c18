#include "posecast/world/event_ring.h"

#include <algorithm>
#include <utility>

namespace posecast {
namespace {

// The start of an event's packed form. Most events have neither a slot nor a parent, and soon follow the last.
struct Tag {
  uint16_t phase : 2;
  uint16_t has_more : 1;
  uint16_t gap : 13;  // From the last event's character, unless it has more.
};
constexpr CharacterId kWidestGap = (1 << 13) - 1;

// Calls `visit` on each part of the event's packed form, in order.
void VisitParts(auto& event, Tag& tag, auto visit) {
  visit(tag);
  visit(event.type);
  visit(event.weight);
  visit(event.fraction);
  if (tag.has_more == 0) return;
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
    Tag tag{static_cast<uint16_t>(event.phase), has_more, static_cast<uint16_t>(gap & kWidestGap)};
    VisitParts(event, tag, [&]<typename Part>(const Part& part) {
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
    Tag tag{};
    VisitParts(event, tag, [&]<typename Part>(Part& part) {
      const auto out = std::as_writable_bytes(std::span<Part, 1>(&part, 1));
      next = std::ranges::copy_n(next, std::ssize(out), out.begin()).in;
    });
    event.phase = static_cast<EventPhase>(tag.phase);
    if (tag.has_more == 0) event.character = (events.empty() ? 0 : events.back().character) + tag.gap;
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

  // Lists that a rollback has replaced leave gaps, which this closes.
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

}  // namespace posecast
