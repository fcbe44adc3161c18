#include "posecast/graph/event_log.h"

#include <algorithm>
#include <utility>

#include "posecast/graph/program.h"

namespace posecast::graph {
namespace {

double WeightOf(const EventType& type, const Branch& branch) {
  return type.kind == EventKind::kGraph ? 1 : branch.weight;
}

}  // namespace

std::string SourceOf(const EventType& type, const std::string* slot) {
  return slot != nullptr && type.is_states ? *slot + '/' + type.source : type.source;
}

void EventLog::Begin(const Program& main) {
  Follow(main);
  overflowed_ = false;
  now_ = 0;
  samples_.clear();
  curves_.clear();
  open_.clear();
  handovers_.clear();
  delivered_.clear();
}

void EventLog::Follow(const Program& main) {
  main_ = &main;
  delivery_ = main.delivery;
  // A graph that is attached during the tick may have queries too.
  keeps_samples_ = main.reads_events || !main.slots.empty();
}

void EventLog::ReportOverflow() {
  static const EventType marker(EventKind::kGraph, "posecast.too_many_events", "");
  if (!std::exchange(overflowed_, true)) delivered_.push_back({&marker, nullptr, EventPhase::kPoint, 1, 1});
}

bool EventLog::Deliver(EventKey key, const EventType& type, EventPhase phase, double weight, double fraction) {
  if (type.is_for_graph()) return true;
  if (delivered_.size() >= kMaxEventsInTick && phase != EventPhase::kEnd) {
    ReportOverflow();
    return false;
  }
  const std::string* slot = key.library == 0 ? nullptr : &main_->slots[key.library - 1].name;
  delivered_.push_back({&type, slot, phase, static_cast<float>(weight), static_cast<float>(Bounded(fraction, 0, 1))});
  return true;
}

template <typename Predicate>
void EventLog::EndWhere(double fraction, Predicate ends) {
  std::erase_if(open_, [&](const OpenWindow& window) {
    return ends(window) && Deliver(window.kept.key, *window.type, EventPhase::kEnd, 0, fraction);
  });
}

void EventLog::EndUnsampled() {
  const auto earlier = std::ssize(delivered_);
  EndWhere(0, [](const OpenWindow& window) { return !window.sampled; });
  // These go first, so that a window that another of its name replaces is seen to end before that one begins.
  std::ranges::rotate(delivered_, delivered_.begin() + earlier);
}

inline bool EventLog::Record(const Branch& branch, EventKey key, const EventType& type, bool is_window,
                             double progress) {
  const EventKind kind = type.kind;
  if (kind == EventKind::kCue || kind == EventKind::kNative) return Delivers(branch);

  const bool is_graphs = kind == EventKind::kGraph;
  const bool counts =
      is_graphs ? branch.dominant && !branch.silent : kind == EventKind::kId && is_window && Delivers(branch);
  if (is_graphs ? counts && keeps_samples_ : Sees(branch)) {
    samples_.size() < kMaxSamples ? Append(samples_, {&type, key.origin, is_window, WeightOf(type, branch), progress})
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
  if (OpenWindow* twin = FindTwin(key, type)) return twin;
  return Deliver(key, type, EventPhase::kBegin, weight, fraction) ? &open_.emplace_back() : nullptr;
}

EventLog::OpenWindow* EventLog::FindTwin(EventKey key, const EventType& type) {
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

void EventLog::Leave(Origins state) {
  EndWhere(now_, [&](const OpenWindow& window) {
    return state.Contains(window.kept.key.origin) &&
           (delivery_ != Delivery::kWeighted || window.type->kind == EventKind::kGraph);
  });
}

void EventLog::Drop(Origins nodes) {
  EndWhere(now_, [&](const OpenWindow& window) { return nodes.Contains(window.kept.key.origin); });
}

}  // namespace posecast::graph
