#include "posecast/graph/event_log.h"

#include <algorithm>

namespace posecast::graph {

void EventLog::Begin(Delivery delivery, bool keeps_samples) {
  delivery_ = delivery;
  keeps_samples_ = keeps_samples;
  samples_.clear();
  open_.clear();
  handovers_.clear();
  delivered_.clear();
}

template <typename Predicate>
void EventLog::EndWhere(Predicate ends) {
  std::erase_if(open_, [&](const OpenWindow& window) {
    if (!ends(window)) return false;
    delivered_.push_back({window.type, EventPhase::kEnd, 0});
    return true;
  });
}

void EventLog::Finish() {
  if (open_.empty()) return;
  const auto earlier = std::ssize(delivered_);
  EndWhere([](const OpenWindow& window) { return !window.sampled; });
  // These go first, so that a window that another of its name replaces is seen to end before that one begins.
  std::ranges::rotate(delivered_, delivered_.begin() + earlier);
}

bool EventLog::Record(const Branch& branch, Sample& sample) {
  if (sample.type->kind == EventType::Kind::kGraph) {
    sample.weight = 1;
    const bool delivered = branch.dominant && !branch.silent;
    if (delivered && keeps_samples_) samples_.push_back(sample);
    return delivered;
  }
  if (sample.type->is_for_graph()) {
    if (Sees(branch)) samples_.push_back(sample);
    return false;
  }
  return Delivers(branch);
}

void EventLog::Point(const Branch& branch, EventKey key, const EventType& type) {
  Sample sample{&type, key.origin, false, branch.weight, 0};
  if (Record(branch, sample)) delivered_.push_back({&type, EventPhase::kPoint, static_cast<float>(sample.weight)});
}

void EventLog::Window(const Branch& branch, EventKey key, const EventType& type, double progress, bool left) {
  Sample sample{&type, key.origin, true, branch.weight, progress};
  if (!Record(branch, sample)) return;
  OpenWindow* window = FindOpen(key, type);
  if (window == nullptr) {
    delivered_.push_back({&type, EventPhase::kBegin, static_cast<float>(sample.weight)});
    window = &open_.emplace_back();
  }
  *window = {key, &type, true};
  if (left) EndWhere([&](const OpenWindow& open) { return open.key == key; });
}

EventLog::OpenWindow* EventLog::FindOpen(EventKey key, const EventType& type) {
  if (const auto own = std::ranges::find(open_, key, &OpenWindow::key); own != open_.end()) return &*own;
  if (delivery_ != Delivery::kDominant && type.kind != EventType::Kind::kGraph) return nullptr;
  for (const Handover& handover : handovers_) {
    if (!handover.to.Contains(key.origin)) continue;
    const auto twin = std::ranges::find_if(open_, [&](const OpenWindow& window) {
      return handover.from.Contains(window.key.origin) && window.type->kind == type.kind && window.type->id == type.id;
    });
    if (twin != open_.end()) return &*twin;
  }
  return nullptr;
}

void EventLog::Leave(Origins state) {
  EndWhere([&](const OpenWindow& window) {
    return state.Contains(window.key.origin) &&
           (delivery_ != Delivery::kWeighted || window.type->kind == EventType::Kind::kGraph);
  });
}

void EventLog::Drop(Origins nodes) {
  EndWhere([&](const OpenWindow& window) { return nodes.Contains(window.key.origin); });
}

}  // namespace posecast::graph
