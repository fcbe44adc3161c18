// Compares the events and poses that a client decoded with those that the server had.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "posecast/wire/frame.h"
#include "posecast/wire/hit.h"

namespace posecast::loadtest {

// Returns the sorted ids of the characters whose events a frame carries, including those that are waiting for clips.
std::vector<CharacterId> IdsInView(const Frame& frame);

// A compact identity of an event, for comparing what a client received with what the server reported.
struct EventFingerprint {
  static EventFingerprint Of(const Event& event);
  bool operator==(const EventFingerprint&) const = default;

  uint64_t tick;
  CharacterId character;
  uint64_t digest;  // A hash of the event's index, name, phase and payload.
};

// The events that a client received in one frame. It covers only the characters that were also in the client's previous
// frame, since only their events are sure to be complete.
struct ReceivedEvents {
  // `previous_tick` and `previous_ids` are the tick and the IdsInView() of the client's previous frame.
  static ReceivedEvents Of(const Frame& frame, uint64_t previous_tick, std::span<const CharacterId> previous_ids);

  uint64_t after_tick = 0;              // The previous frame's tick.
  uint64_t tick = 0;                    // This frame's tick.
  std::vector<CharacterId> characters;  // The characters that are in both frames, sorted by id.
  std::vector<EventFingerprint> events;
  bool has_missed = false;  // Whether the server said that some events were lost.
};

// Holds a world's recent events as the server reported them to the game server. Clients' frames are checked against it.
class ReportedEvents {
 public:
  explicit ReportedEvents(size_t most_ticks) : most_ticks_(most_ticks) {}

  // Stores all the events of one tick, and forgets the oldest tick if there are then too many.
  void Add(uint64_t tick, std::span<const Event> events);
  uint64_t last_tick() const { return ticks_.empty() ? 0 : ticks_.rbegin()->first; }
  // Returns the events that `received` should contain, or nothing if any tick that it covers is not stored.
  std::optional<std::vector<EventFingerprint>> Expected(const ReceivedEvents& received) const;

 private:
  size_t most_ticks_;
  std::map<uint64_t, std::vector<EventFingerprint>> ticks_;  // Each tick's events, sorted by character.
};

// Returns whether a character of the frame should have the server's pose. It does not if its tier leaves out joints, or
// if it holds an old pose while its clips download.
bool CanComparePose(const Frame& frame, const CharacterFrame& character);
// Returns a query for the server's positions of the character's joints, on the tick of `character`.
LocateQuery MakeLocateQuery(const CharacterFrame& character);

// How far a client's pose is from the server's.
struct PoseError {
  double metres = 0;       // The largest distance between the two, at any joint or at the root.
  bool is_allowed = true;  // Whether `metres` is within the error that the character's tier allows.
};
// Compares a decoded pose with the server's answer to its MakeLocateQuery. CanComparePose must hold.
PoseError ComparePose(const CharacterFrame& character, Encoding encoding, const Location& truth);

}  // namespace posecast::loadtest
