#include "posecast/prediction/event_ledger.h"

#include <algorithm>
#include <cmath>

namespace posecast::prediction {
namespace {

// Two alike events that are at most this many seconds apart may be the same one.
constexpr double kSameEventSeconds = 0.2;

bool IsAlike(const Event& a, const Event& b) {
  return a.name == b.name && a.kind == b.kind && a.phase == b.phase && a.payload == b.payload;
}

// Returns whether the scene has an open window of the event's character, name and kind.
bool HasOpenWindow(const Scene& scene, const Event& event) {
  return std::ranges::any_of(scene.windows(), [&](const Window& window) {
    return window.begin.character == event.character && window.begin.kind == event.kind &&
           window.begin.name == event.name;
  });
}

}  // namespace

bool EventLedger::IsPaired(const Event* event) const { return std::ranges::count(fired_, event, &Fired::match) > 0; }

void EventLedger::Pair(std::span<const Event* const> events, double tolerance) {
  for (const Event* event : events) {
    if (IsPaired(event)) continue;
    const auto distance = [&](const Fired& fired) {
      return std::abs(static_cast<double>(fired.expected_tick) - static_cast<double>(event->tick));
    };
    Fired* nearest = nullptr;
    for (Fired& fired : fired_) {
      if (fired.match != nullptr || !IsAlike(fired.event, *event) || distance(fired) > tolerance) continue;
      if (nearest == nullptr || distance(fired) < distance(*nearest)) nearest = &fired;
    }
    if (nearest == nullptr) continue;
    nearest->match = event;
    nearest->expected_tick = event->tick;
  }
}

void EventLedger::Update(const News& news, Playback::Editor& editor) {
  std::vector<const Event*> events;
  events.reserve(news.confirmed.size() + news.predicted.size());
  for (const Event& event : news.confirmed) events.push_back(&event);
  events.insert(events.end(), news.predicted.begin(), news.predicted.end());
  for (Fired& fired : fired_) fired.match = nullptr;
  // The events that have not moved are paired first, so that one which has moved cannot take the place of another.
  const double tolerance = std::max(kSameEventSeconds * editor.tick_rate(), 1.0);
  Pair(events, 0);
  Pair(events, tolerance);

  // An event is retracted only once it is too late for it to recur.
  std::erase_if(fired_, [&](const Fired& fired) {
    if (fired.match != nullptr || news.tick <= static_cast<double>(fired.expected_tick) + tolerance) return false;
    if (fired.event.phase != EventPhase::kPoint) AddDebt(fired.event, fired.event.phase == EventPhase::kEnd ? 1 : -1);
    editor.Retract(fired.event);
    return true;
  });
  PayDebts(editor);

  for (const Event& event : news.confirmed) {
    if (std::erase_if(fired_, [&](const Fired& fired) { return fired.match == &event; }) == 0) Fire(event, editor);
  }
  for (const Event* event : news.predicted) {
    // Another input may yet change the tick that is under way, so its events wait until it is over. Those at its very
    // start are the answer to a press, and do not wait.
    const bool is_due = static_cast<double>(event->tick) - (event->fraction == 0 ? 1 : 0) <= news.tick;
    if (!is_due) break;
    if (IsPaired(event)) continue;
    Fire(*event, editor);
    fired_.push_back({*event, event->tick});
  }
}

void EventLedger::Fire(const Event& event, Playback::Editor& editor) {
  if (event.phase == EventPhase::kEnd && !HasOpenWindow(editor.scene(), event)) return AddDebt(event, -1);
  editor.Fire(event);
}

void EventLedger::AddDebt(const Event& event, int begins) {
  debts_.try_emplace({event.kind, event.name}, WindowDebt{event}).first->second.begins += begins;
}

void EventLedger::PayDebts(Playback::Editor& editor) {
  for (auto& [key, debt] : debts_) {
    while (debt.begins > 0 || (debt.begins < 0 && HasOpenWindow(editor.scene(), debt.example))) {
      Event correction = debt.example;
      correction.phase = debt.begins > 0 ? EventPhase::kBegin : EventPhase::kEnd;
      correction.weight = debt.begins > 0 ? 1 : 0;
      debt.begins += debt.begins > 0 ? -1 : 1;
      editor.Fire(std::move(correction));
    }
  }
  // An end that is owed can be cancelled only by the retraction of another end.
  std::erase_if(debts_, [&](const auto& entry) {
    const auto is_of_window = [&](const Fired& fired) { return fired.event.name == entry.first.second; };
    return entry.second.begins == 0 || std::ranges::none_of(fired_, is_of_window);
  });
}

void EventLedger::ForgetWindows() {
  debts_.clear();
  std::erase_if(fired_, [](const Fired& fired) { return fired.event.phase != EventPhase::kPoint; });
}

}  // namespace posecast::prediction
