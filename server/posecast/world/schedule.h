#pragma once

#include <map>
#include <optional>
#include <set>
#include <utility>

#include "posecast/wire/command.h"

namespace posecast {

// The commands that wait for later ticks, by tick and then in the order that they were sent.
class Schedule {
 public:
  static constexpr size_t kMaxEntries = 1'000'000;
  static constexpr size_t kMaxCommands = 4'000'000;

  bool HasRoomFor(size_t commands) const {
    return entries_.size() < kMaxEntries && commands_ + commands <= kMaxCommands;
  }
  void Add(CharacterCommands entry);
  // Removes and returns the first entry that is due on that tick or before it.
  std::optional<CharacterCommands> TakeDue(uint64_t tick);
  void RemoveAllOf(CharacterId id);

  void Visit(const auto& visit) const {
    for (const auto& [key, entry] : entries_) visit(entry);
  }

 private:
  // A tick, and a number that rises with each entry.
  using Key = std::pair<uint64_t, uint64_t>;

  CharacterCommands Take(Key key);

  std::map<Key, CharacterCommands> entries_;
  std::set<std::pair<CharacterId, Key>> by_character_;
  size_t commands_ = 0;
  uint64_t added_ = 0;
};

}  // namespace posecast
