// The commands that were sent for a later tick than the next.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <utility>

#include "posecast/wire/command.h"

namespace posecast::world_internal {

// Returns whether the commands, which are sent for `tick`, are a timed input. MarkInput explains those.
bool IsTimedInput(std::span<const Command> commands, uint64_t tick);

// Holds commands until their tick comes, in order of tick and then in the order in which they were sent. An entry is
// the commands of one call. Only the world's thread uses it, but a copy is independent.
class Schedule {
 public:
  // The most entries, and the most commands in all entries together.
  static constexpr size_t kMaxEntries = 1'000'000;
  static constexpr size_t kMaxCommands = 4'000'000;

  // Returns whether one more entry, with the given number of `commands`, would be within the limits.
  bool HasRoomFor(size_t commands) const {
    return entries_.size() < kMaxEntries && command_count_ + commands <= kMaxCommands;
  }
  void Add(CharacterCommands entry);
  // Removes and returns the first entry that is due at or before `tick`.
  std::optional<CharacterCommands> TakeDue(uint64_t tick);
  // Returns whether the character has a timed input that is due at or before `tick`.
  bool HasInputDue(CharacterId id, uint64_t tick) const;
  // Removes all the character's entries.
  void RemoveAllOf(CharacterId id);

  // Calls `visit` with each entry, in order.
  void Visit(const auto& visit) const {
    for (const auto& [key, entry] : entries_) visit(entry);
  }

 private:
  // An entry's tick, and a sequence number that keeps the entries of one tick in the order in which they were added.
  using Key = std::pair<uint64_t, uint64_t>;

  // Removes and returns the entry with `key`, which must exist.
  CharacterCommands Take(Key key);

  std::map<Key, CharacterCommands> entries_;
  std::set<std::pair<CharacterId, Key>> by_character_;  // An index of `entries_`.
  size_t command_count_ = 0;
  uint64_t next_sequence_ = 0;
};

}  // namespace posecast::world_internal
