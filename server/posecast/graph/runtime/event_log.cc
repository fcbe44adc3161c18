#include "posecast/graph/runtime/event_log.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "posecast/base/assert.h"
#include "posecast/graph/program.h"

namespace posecast::graph {
namespace {

// Returns the weight that an event is reported with. A graph event always has full weight.
double WeightOf(const EventType& type, const Branch& branch) {
  return type.kind == EventKind::kGraph ? 1 : branch.weight;
}

}  // namespace

void EventLog::Begin(const Program& main) {
  SetMainProgram(main);
  overflowed_ = has_edges_ = false;
  now_ = 0;
  samples_.clear();
  curves_.clear();
  open_.clear();
  handovers_.clear();
  ends_.clear();
  next_loop_.clear();
  delivered_.clear();
}

void EventLog::SetMainProgram(const Program& main) {
  main_ = &main;
  delivery_ = main.delivery;
  // Samples are also kept if there are slots, since a graph that is attached during the tick may have event queries.
  keeps_samples_ = main.reads_events || !main.slots.empty();
}

void EventLog::ReportOverflow() {
  static const EventType marker(EventKind::kGraph, "posecast.too_many_events", "");
  if (!std::exchange(overflowed_, true)) delivered_.push_back({&marker, nullptr, EventPhase::kPoint, 1, 1});
}

const std::string* EventLog::SlotOf(EventKey key) const {
  POSECAST_ASSERT(key.library <= main_->slots.size());
  return key.library == 0 ? nullptr : &main_->slots[key.library - 1].name;
}

bool EventLog::Deliver(EventKey key, const EventType& type, EventPhase phase, double weight, double fraction) {
  if (delivered_.size() >= kMaxEventsInTick && phase != EventPhase::kEnd) {
    ReportOverflow();
    return false;
  }
  has_edges_ |= phase != EventPhase::kPoint;
  if (is_in_next_loop_) next_loop_.push_back({key, delivered_.size()});
  delivered_.push_back(
      {&type, SlotOf(key), phase, static_cast<float>(weight), static_cast<float>(InTick(Bounded(fraction, 0, 1)))});
  return true;
}

void EventLog::DeliverEnd(const OpenWindow& window, double fraction) {
  Deliver(window.kept.key, *window.type, EventPhase::kEnd, 0, fraction);
  if (window.kept.key.origin == kOrphaned) delivered_.back().slot = window.old_slot;
}

template <typename Predicate>
void EventLog::EndWhere(double fraction, Predicate ends) {
  std::erase_if(open_, [&](const OpenWindow& window) {
    if (!ends(window)) return false;
    DeliverEnd(window, fraction);
    return true;
  });
}

void EventLog::EndAllWindows() {
  EndWhere(now_, [](const OpenWindow& /*window*/) { return true; });
}

void EventLog::Orphan() {
  for (OpenWindow& window : open_) {
    if (window.kept.key.origin == kOrphaned) continue;
    window.old_slot = SlotOf(window.kept.key);
    window.kept.key = {kOrphaned, 0, 0};
    window.sampled = false;
  }
}

EventLog::OpenWindow* EventLog::FindOrphan(const EventType& type) {
  const auto found = std::ranges::find_if(open_, [&](const OpenWindow& window) {
    return window.kept.key.origin == kOrphaned && window.type->kind == type.kind && window.type->id == type.id;
  });
  return found != open_.end() ? &*found : nullptr;
}

bool EventLog::TakeOver(EventKey from, EventKey to, const EventType& type) {
  const auto found = std::ranges::find_if(open_, [&](const OpenWindow& window) {
    return window.kept.key == from && window.type->kind == type.kind && window.type->id == type.id;
  });
  OpenWindow* window = found != open_.end() ? &*found : FindOrphan(type);
  if (window != nullptr) *window = {{to, window->kept.progress, window->kept.weight}, &type, true};
  return window != nullptr;
}

std::optional<double> EventLog::EndOf(uint32_t origin) const {
  for (const ClockEnd& end : std::views::reverse(ends_)) {
    if (end.origin == origin && end.fraction > start_) return (end.fraction - start_) / (1 - start_);
  }
  return std::nullopt;
}

void EventLog::RetractNextLoop(OriginRange state, double fraction) {
  for (const auto& [key, index] : next_loop_) {
    DeliveredEvent& event = delivered_[index];
    if (!state.Contains(key.origin) || event.type == nullptr || event.fraction < InTick(fraction)) continue;
    const EventKey window = key;
    if (event.phase == EventPhase::kBegin)
      std::erase_if(open_, [&](const OpenWindow& open) { return open.kept.key == window; });
    event.type = nullptr;
    has_retracted_ = true;
  }
  std::erase_if(samples_,
                [&](const Sample& sample) { return sample.is_in_next_loop && state.Contains(sample.origin); });
}

void EventLog::RemoveRetracted() {
  std::erase_if(delivered_, [](const DeliveredEvent& event) { return event.type == nullptr; });
  has_retracted_ = false;
}

void EventLog::EndUnsampled() {
  const auto earlier = std::ssize(delivered_);
  EndWhere(0, [](const OpenWindow& window) { return !window.sampled; });
  // These ends go first, so that when a window is replaced by another of its name, the end comes before the begin.
  std::ranges::rotate(delivered_, delivered_.begin() + earlier);
}

inline bool EventLog::Record(const Branch& branch, EventKey key, const EventType& type, bool is_window,
                             double progress) {
  const EventKind kind = type.kind;
  if (kind == EventKind::kCue || kind == EventKind::kNative) return Delivers(branch);

  const bool is_graph_event = kind == EventKind::kGraph;
  const bool counts =
      is_graph_event ? branch.dominant && !branch.silent : kind == EventKind::kId && is_window && Delivers(branch);
  if (is_graph_event ? counts && keeps_samples_ : Sees(branch)) {
    samples_.size() < kMaxSamples
        ? Append(samples_, {&type, key.origin, is_window, WeightOf(type, branch), progress, is_in_next_loop_})
        : ReportOverflow();
  }
  return counts;
}

void EventLog::Point(const Branch& branch, EventKey key, const EventType& type, double fraction) {
  if (Record(branch, key, type, false, 0)) Deliver(key, type, EventPhase::kPoint, WeightOf(type, branch), fraction);
}

void EventLog::Window(const Branch& branch, EventKey key, const EventType& type, const Crossing& crossing) {
  if (!Record(branch, key, type, true, crossing.progress)) return;
  const double weight = WeightOf(type, branch);
  OpenWindow* window = open_.data();
  const OpenWindow* end = window + open_.size();
  while (window != end && window->kept.key != key) ++window;
  if (window == end) window = Open(key, type, weight, crossing.begin);
  if (window == nullptr) return;
  *window = {{key, static_cast<float>(crossing.progress), static_cast<float>(weight)}, &type, true};
  if (crossing.left) Close(key, crossing.end);
}

void EventLog::Close(EventKey key, double fraction) {
  EndWhere(fraction, [&](const OpenWindow& open) { return open.kept.key == key; });
}

EventLog::OpenWindow* EventLog::Open(EventKey key, const EventType& type, double weight, double fraction) {
  if (OpenWindow* twin = FindHandedOver(key, type)) return twin;
  if (OpenWindow* orphan = FindOrphan(type)) return orphan;
  return Deliver(key, type, EventPhase::kBegin, weight, fraction) ? &open_.emplace_back() : nullptr;
}

EventLog::OpenWindow* EventLog::FindHandedOver(EventKey key, const EventType& type) {
  if (delivery_ != Delivery::kDominant && type.kind != EventKind::kGraph) return nullptr;
  for (const Handover& handover : handovers_) {
    if (!handover.to.Contains(key.origin)) continue;
    const auto twin = std::ranges::find_if(open_, [&](const OpenWindow& window) {
      return handover.from.Contains(window.kept.key.origin) && window.type->kind == type.kind &&
             window.type->id == type.id;
    });
    if (twin != open_.end()) return &*twin;
  }
  return nullptr;
}

void EventLog::Leave(OriginRange state) {
  EndWhere(now_, [&](const OpenWindow& window) {
    return state.Contains(window.kept.key.origin) &&
           (delivery_ != Delivery::kWeighted || window.type->kind == EventKind::kGraph);
  });
}

void EventLog::Drop(OriginRange nodes) {
  EndWhere(now_, [&](const OpenWindow& window) { return nodes.Contains(window.kept.key.origin); });
}

}  // namespace posecast::graph
