// The queries that describe one character's present state.
#pragma once

#include <absl/status/statusor.h>

#include "posecast/wire/query.h"

namespace posecast::world_internal {

class Blackboards;
class CharacterTable;
class IdNames;
class Ragdolls;
class WorldClock;

// Answers World::GetCharacter and World::Explain. It runs on the world's thread, and changes nothing.
class CharacterQueries {
 public:
  CharacterQueries(const WorldClock& clock, const CharacterTable& characters, const IdNames& id_names,
                   const Blackboards& blackboards, const Ragdolls& ragdolls)
      : clock_(clock), characters_(characters), id_names_(id_names), blackboards_(blackboards), ragdolls_(ragdolls) {}

  absl::StatusOr<CharacterState> GetCharacter(CharacterId id) const;
  absl::StatusOr<Explanation> Explain(CharacterId id) const;

 private:
  const WorldClock& clock_;
  const CharacterTable& characters_;
  const IdNames& id_names_;
  const Blackboards& blackboards_;
  const Ragdolls& ragdolls_;
};

}  // namespace posecast::world_internal
