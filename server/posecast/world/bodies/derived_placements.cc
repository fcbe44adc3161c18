#include "posecast/world/bodies/derived_placements.h"

#include <algorithm>

#include "posecast/world/characters/character_table.h"

namespace posecast::world_internal {

void DerivedPlacements::Move(size_t index, const Place& computed) {
  const CharacterId id = characters_.id_at(index);
  const auto found = std::ranges::lower_bound(logged_, id, {}, &Correction::character);
  const Place& place = found != logged_.end() && found->character == id ? found->place : computed;
  if (!graph::Resolve(place.placement).ok()) return;
  characters_[index].instance.MoveTo(place);
  moves_.push_back({id, place});
}

const std::vector<Correction>& DerivedPlacements::SortedByCharacter() {
  std::ranges::sort(moves_, {}, &Correction::character);
  return moves_;
}

}  // namespace posecast::world_internal
