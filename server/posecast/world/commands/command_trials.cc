#include "posecast/world/commands/command_trials.h"

#include <algorithm>
#include <span>

#include "posecast/base/assert.h"
#include "posecast/world/characters/character_table.h"
#include "posecast/world/chunks.h"
#include "posecast/world/tick/world_clock.h"

namespace posecast::world_internal {

absl::Status CommandTrials::Check(size_t index, size_t accepted) {
  // Up to this many commands, applying them all again is cheaper than keeping a copy of the character.
  constexpr size_t kShortList = 16;
  const LiveCharacter& character = characters_[index];
  const graph::ResolvedCommands& waiting = character.graph_commands;
  POSECAST_ASSERT(accepted <= waiting.list.size());
  if (std::ranges::none_of(std::span(waiting.list).subspan(accepted), graph::DependsOnState)) return absl::OkStatus();
  if (accepted <= kShortList)
    return graph::CommandTrial::CheckOnce(character.instance, waiting, clock_.tick_seconds(), ThreadWorkspace());
  return trials_[characters_.id_at(index)].Check(character.instance, waiting, accepted, clock_.tick_seconds());
}

}  // namespace posecast::world_internal
