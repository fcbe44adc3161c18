#include "posecast/world/history/activity.h"

#include <algorithm>
#include <limits>

#include "posecast/graph/instance/queries.h"
#include "posecast/world/chunks.h"

namespace posecast::world_internal {
namespace {

constexpr double kNotEnded = std::numeric_limits<double>::infinity();

// The pool is never destroyed, since a character may outlive any static object.
std::pmr::memory_resource* SpanPool() {
  static auto* const pool = new std::pmr::synchronized_pool_resource({.largest_required_pool_block = 1 << 16});
  return pool;
}

}  // namespace

// The margin covers the rounding of an event's fraction to a float.
bool Activity::Span::Holds(double tick) const { return begin <= tick + 1e-6 && tick + 1e-6 < end; }

bool Activity::Span::is_open() const { return end == kNotEnded; }

Activity::Activity(const graph::Instance& instance, uint64_t tick) : spans_(SpanPool()) { Restart(instance, tick); }

void Activity::Restart(const graph::Instance& instance, uint64_t tick) {
  spans_.clear();
  UpdateWindows(instance, tick, {});
  UpdateStates(instance, tick);
}

void Activity::ForgetBefore(double tick) {
  const auto forgotten = std::ranges::remove_if(spans_, [&](const Span& span) { return span.end < tick; });
  spans_.erase(forgotten.begin(), forgotten.end());
  if (spans_.size() <= kUsualSpans) spans_.shrink_to_fit();
}

void Activity::ReturnTo(uint64_t tick) {
  const auto time = static_cast<double>(tick);
  const auto undone = std::ranges::remove_if(spans_, [&](const Span& span) { return span.begin > time; });
  spans_.erase(undone.begin(), undone.end());
  for (Span& span : spans_) {
    if (span.end > time) span.end = kNotEnded;
  }
}

// Windows of one name that overlap count as one.
void Activity::UpdateWindows(const graph::Instance& instance, uint64_t tick,
                             std::span<const graph::DeliveredEvent> events) {
  const auto now = static_cast<double>(tick);
  const auto find_open = [this](const std::string& name) {
    return std::ranges::find_if(
        spans_, [&](const Span& span) { return span.machine == nullptr && span.is_open() && *span.name == name; });
  };
  // An event at the very start of this tick must not change what the last tick ended with.
  const auto time_of = [&](const graph::DeliveredEvent& event) {
    return now - 1 + std::max<double>(event.fraction, 1e-5);
  };
  for (const graph::DeliveredEvent& event : events) {
    if (event.phase == EventPhase::kBegin && find_open(event.type->name) == spans_.end())
      spans_.push_back({&event.type->name, nullptr, nullptr, time_of(event), kNotEnded});
  }
  graph::VisitWindows(instance, [&](const std::string* /*slot*/, const EventType& type, const auto& /*window*/) {
    if (find_open(type.name) == spans_.end()) spans_.push_back({&type.name, nullptr, nullptr, now, kNotEnded});
  });

  for (Span& span : spans_) {
    if (span.machine != nullptr || !span.is_open()) continue;
    span.end = now;
    for (const graph::DeliveredEvent& event : events) {
      if (event.phase == EventPhase::kEnd && event.type->name == *span.name) span.end = time_of(event);
    }
    // A window can outlive the version of the graph that opened it, so its name is taken from the present one.
    graph::VisitWindows(instance, [&](const std::string* /*slot*/, const EventType& type, const auto& /*window*/) {
      if (type.name == *span.name) span = {&type.name, nullptr, nullptr, span.begin, kNotEnded};
    });
  }
}

void Activity::UpdateStates(const graph::Instance& instance, uint64_t tick) {
  const auto now = static_cast<double>(tick);
  for (Span& span : spans_) {
    if (span.machine != nullptr && span.is_open()) span.end = now;
  }
  graph::VisitStates(
      instance, ThreadWorkspace(), [&](const std::string* slot, const std::string& machine, const std::string& state) {
        const auto same = std::ranges::find_if(
            spans_, [&](const Span& span) { return span.name == &state && span.slot == slot && span.end == now; });
        if (same == spans_.end()) return spans_.push_back({&state, &machine, slot, now, kNotEnded});
        same->end = kNotEnded;
      });
}

bool Activity::HasWindow(const std::string& name, double tick) const {
  return std::ranges::any_of(
      spans_, [&](const Span& span) { return span.machine == nullptr && span.Holds(tick) && *span.name == name; });
}

std::vector<std::string> Activity::WindowsAt(double tick) const {
  std::vector<std::string> names;
  for (const Span& span : spans_) {
    if (span.machine == nullptr && span.Holds(tick)) names.push_back(*span.name);
  }
  std::ranges::sort(names);
  return names;
}

std::vector<ActiveState> Activity::StatesAt(double tick) const {
  std::vector<ActiveState> states;
  states.reserve(
      std::ranges::count_if(spans_, [&](const Span& span) { return span.machine != nullptr && span.Holds(tick); }));
  for (const Span& span : spans_) {
    if (span.machine != nullptr && span.Holds(tick))
      states.push_back({span.slot != nullptr ? *span.slot + '/' + *span.machine : *span.machine, *span.name});
  }
  std::ranges::sort(states, {}, &ActiveState::machine);
  return states;
}

}  // namespace posecast::world_internal
