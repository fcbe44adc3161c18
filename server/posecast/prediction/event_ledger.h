// Fires each of a predicted character's events once, whether the client or the server knows of it first.
#pragma once

#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "posecast/playback/playback.h"

namespace posecast::prediction {

// Remembers the events that have been fired ahead of the server. A correction often moves an event by a few ticks, so
// an event of the same name, kind, phase and payload at nearly the same time counts as the same one.
class EventLedger {
 public:
  // What is known of a character's events on one advance.
  struct News {
    std::span<const Event> confirmed;         // The server's events that have arrived since the last advance.
    std::span<const Event* const> predicted;  // All the events that are now predicted to follow those.
    // The time that the character is shown at, as a tick with a fraction. While it is not being predicted, this is the
    // server's newest tick.
    double tick;
  };

  // Fires the events that are due and have not been fired, and retracts those that are no longer expected.
  void Update(const News& news, Playback::Editor& editor);
  // Forgets all windows, because the playback is about to end them.
  void ForgetWindows();
  // Returns whether no fired event awaits the server's word.
  bool empty() const { return fired_.empty(); }

 private:
  // An event that has been fired, and that the server has not confirmed.
  struct Fired {
    Event event;
    uint64_t expected_tick;        // The tick that it is now predicted for.
    const Event* match = nullptr;  // The event of the present News that stands for it.
  };

  // How the windows of one name and kind that the game has been told of differ from those that should be open.
  struct WindowDebt {
    Event example;
    int begins = 0;  // How many more should be open. It is negative if too many are.
  };

  // Pairs each of `events` that is not paired yet with the nearest fired event within `tolerance` ticks.
  void Pair(std::span<const Event* const> events, double tolerance);
  bool IsPaired(const Event* event) const;
  // Fires an event. An end that has no open window becomes a debt instead.
  void Fire(const Event& event, Playback::Editor& editor);
  void AddDebt(const Event& event, int begins);
  // Begins and ends windows to pay the debts.
  void PayDebts(Playback::Editor& editor);

  std::vector<Fired> fired_;
  std::map<std::pair<EventKind, std::string>, WindowDebt> debts_;
};

}  // namespace posecast::prediction
