#include "posecast/world/characters/character_queries.h"

#include "posecast/base/status_macros.h"
#include "posecast/graph/instance/queries.h"
#include "posecast/world/bodies/ragdolls.h"
#include "posecast/world/bodies/single_pose.h"
#include "posecast/world/characters/character_table.h"
#include "posecast/world/characters/id_names.h"
#include "posecast/world/chunks.h"
#include "posecast/world/commands/blackboards.h"
#include "posecast/world/tick/world_clock.h"

namespace posecast::world_internal {

absl::StatusOr<CharacterState> CharacterQueries::GetCharacter(CharacterId id) const {
  POSECAST_ASSIGN(const size_t index, characters_.Find(id));
  const LiveCharacter& character = characters_[index];
  CharacterState state = graph::ReportState(character.instance, ThreadWorkspace(),
                                            [this](uint64_t hash) { return id_names_.NameOf(hash); });
  state.tick = clock_.tick();
  const std::span<const std::string> bindings = blackboards_.BindingsOf(id);
  state.blackboards.assign(bindings.begin(), bindings.end());
  state.game_id = character.traits.game_id;
  state.parent = character.parent();
  state.is_limp = character.is_limp();
  state.is_asleep = ragdolls_.IsAsleep(index);
  const std::span<const Morph> morphs = character.rig().skeleton().morphs();
  if (morphs.empty()) return state;
  const std::span<const float> weights = ComputeSinglePose(character).MorphWeights(0);
  for (size_t i = 0; i < morphs.size(); ++i) {
    if (weights[i] != 0) state.morphs[morphs[i].name] = weights[i];
  }
  return state;
}

absl::StatusOr<Explanation> CharacterQueries::Explain(CharacterId id) const {
  POSECAST_ASSIGN(const size_t index, characters_.Find(id));
  return graph::Explain(characters_[index].instance, ThreadWorkspace(),
                        [this](uint64_t hash) { return id_names_.NameOf(hash); });
}

}  // namespace posecast::world_internal
