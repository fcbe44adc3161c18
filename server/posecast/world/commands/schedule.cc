#include "posecast/world/commands/schedule.h"

namespace posecast::world_internal {

void Schedule::Add(CharacterCommands entry) {
  const Key key(entry.tick, next_sequence_++);
  command_count_ += entry.commands.size();
  by_character_.emplace(entry.character, key);
  entries_.emplace(key, std::move(entry));
}

CharacterCommands Schedule::Take(Key key) {
  CharacterCommands entry = std::move(entries_.extract(key).mapped());
  command_count_ -= entry.commands.size();
  by_character_.erase({entry.character, key});
  return entry;
}

std::optional<CharacterCommands> Schedule::TakeDue(uint64_t tick) {
  if (entries_.empty() || entries_.begin()->first.first > tick) return std::nullopt;
  return Take(entries_.begin()->first);
}

void Schedule::RemoveAllOf(CharacterId id) {
  for (auto own = by_character_.lower_bound({id, {}}); own != by_character_.end() && own->first == id;)
    Take(own++->second);
}

}  // namespace posecast::world_internal
