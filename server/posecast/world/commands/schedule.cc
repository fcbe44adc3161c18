#include "posecast/world/commands/schedule.h"

#include <algorithm>

namespace posecast::world_internal {

bool IsTimedInput(std::span<const Command> commands, uint64_t tick) {
  return tick != 0 && std::ranges::any_of(commands, [&](const Command& command) {
           const auto* mark = std::get_if<MarkInput>(&command);
           return mark != nullptr && mark->id == tick;
         });
}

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

bool Schedule::HasInputDue(CharacterId id, uint64_t tick) const {
  return std::any_of(by_character_.lower_bound({id, {}}), by_character_.lower_bound({id, {tick + 1, 0}}),
                     [&](const auto& own) {
                       const CharacterCommands& entry = entries_.at(own.second);
                       return IsTimedInput(entry.commands, entry.tick);
                     });
}

void Schedule::RemoveAllOf(CharacterId id) {
  for (auto own = by_character_.lower_bound({id, {}}); own != by_character_.end() && own->first == id;)
    Take(own++->second);
}

}  // namespace posecast::world_internal
