// Whether what a client decoded is what the server had.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "posecast/wire/frame.h"
#include "posecast/wire/hit.h"

namespace posecast::loadtest {

struct EventMark {
  static EventMark Of(const Event& event);
  bool operator==(const EventMark&) const = default;

  uint64_t tick;
  CharacterId character;
  uint64_t digest;  // Of its index, name, phase and payload.
};

// What one frame told a client of those who were in its view both then and at its frame before.
struct Sighting {
  // `before` are the ids in that frame.
  static Sighting Of(const Frame& frame, uint64_t tick_before, std::span<const CharacterId> before);

  uint64_t after_tick = 0;
  uint64_t tick = 0;
  std::vector<CharacterId> stayers;
  std::vector<EventMark> events;
  bool has_missed = false;
};

// A world's recent events, as its game server is told them.
class EventLedger {
 public:
  explicit EventLedger(size_t most_ticks) : most_ticks_(most_ticks) {}

  void Add(uint64_t tick, std::span<const Event> events);
  uint64_t last_tick() const { return ticks_.empty() ? 0 : ticks_.rbegin()->first; }
  // What the sighting should have. Nothing if the ledger lacks any of its ticks.
  std::optional<std::vector<EventMark>> Expected(const Sighting& sighting) const;

 private:
  size_t most_ticks_;
  std::map<uint64_t, std::vector<EventMark>> ticks_;
};

// Asks where all of its joints were.
LocateQuery QueryFor(const CharacterFrame& character);

struct PoseDistance {
  double metres = 0;
  bool is_allowed = true;
};
// The character must be in one of the default tiers that keep all joints.
PoseDistance Compare(const CharacterFrame& character, Encoding encoding, const Location& truth);

}  // namespace posecast::loadtest
