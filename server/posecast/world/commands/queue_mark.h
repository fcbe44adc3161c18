// A bookmark in a character's waiting graph commands, for undoing the commands that are queued after it.
#pragma once

#include <ranges>
#include <span>

#include "posecast/base/assert.h"
#include "posecast/world/characters/character_table.h"

namespace posecast::world_internal {

// An undo point: how many graph commands one character had waiting, and which program they would switch it to.
struct QueueMark {
  size_t index;  // The character's index in the table.
  size_t command_count;
  const graph::Program* next_program;
};

// Returns a mark at the present end of the character's waiting graph commands.
inline QueueMark MarkQueue(const CharacterTable& characters, size_t index) {
  const graph::ResolvedCommands& waiting = characters[index].graph_commands;
  return {index, waiting.list.size(), waiting.next_program};
}

// Removes the commands that have been queued since the marks were made. The marks must be in the order in which they
// were made, and all since the last tick began.
inline void UndoTo(std::span<const QueueMark> marks, CharacterTable& characters) {
  for (const QueueMark& mark : std::views::reverse(marks)) {
    graph::ResolvedCommands& waiting = characters[mark.index].graph_commands;
    POSECAST_ASSERT(mark.command_count <= waiting.list.size());
    waiting.list.resize(mark.command_count);
    waiting.next_program = mark.next_program;
  }
}

}  // namespace posecast::world_internal
