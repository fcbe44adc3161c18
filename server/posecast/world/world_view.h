// Read-only access to a world's characters by index, for the streams that turn them into frames. It is for Posecast's
// own code, and may change in any release.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include <absl/functional/function_ref.h>

#include "posecast/base/prefetch.h"
#include "posecast/wire/tick.h"
#include "posecast/world/characters/character_table.h"
#include "posecast/world/history/history_recorder.h"
#include "posecast/world/threads.h"
#include "posecast/world/tick/world_clock.h"

namespace posecast {

namespace world_internal {
class IdNames;
class TickEvents;
class TickReporter;
class WorldAssets;
}  // namespace world_internal

// Shows the present state of a world. An `index` counts among World::characters(), and is valid until the next tick or
// restore. The functions that streams call for each character are inline.
//
// Several threads may read a view at once, as long as nothing changes the world meanwhile.
class WorldView {
 public:
  WorldView(const world_internal::CharacterTable& characters, const world_internal::HistoryRecorder& recorder,
            const world_internal::WorldClock& clock, const world_internal::WorldAssets& assets,
            const world_internal::IdNames& id_names, const world_internal::TickEvents& events,
            const world_internal::TickReporter& reporter, const Threads& threads);

  // One character.

  // Returns the character's index, or nothing if it is not among World::characters().
  std::optional<size_t> FindIndex(CharacterId id) const { return characters_.FindAppeared(id); }
  const CharacterData& character_at(size_t index) const { return characters_[index]; }
  const graph::Instance& instance_at(size_t index) const { return characters_[index].instance; }
  // The next four read the history's newest tick if that is up to date, because it packs these values closely.
  const Rig& rig_at(size_t index) const {
    return recorder_.is_current() ? *recorder_.newest().identity(index).rig : characters_[index].rig();
  }
  const glm::dvec3& position_at(size_t index) const {
    return recorder_.is_current() ? recorder_.newest().root(index).position : instance_at(index).placement().position;
  }
  glm::quat rotation_at(size_t index) const {
    return recorder_.is_current() ? recorder_.newest().root(index).rotation
                                  : glm::quat(instance_at(index).placement().rotation);
  }
  uint32_t teleports_at(size_t index) const {
    return recorder_.is_current() ? recorder_.newest().root(index).teleports : characters_[index].shown_teleports();
  }
  // Returns a number that changes whenever the character's states, graphs, game id, parent or appearance do. It may
  // change at other times too.
  uint64_t revision_at(size_t index) const { return characters_[index].revision; }
  // Prefetches the data that revision_at(), position_at(), rotation_at() and teleports_at() read.
  void PrefetchAt(size_t index) const {
    Prefetch(characters_[index].revision);
    if (recorder_.is_current()) Prefetch(recorder_.newest().root(index));
  }

  // All characters.

  // Returns the same as World::characters(), without a call.
  std::span<const CharacterId> characters() const { return characters_.appeared_ids(); }
  // Returns the number of characters, including those that wait to appear or to leave.
  size_t population() const { return characters_.size(); }
  // Returns whether the id was ever given out, even to a character that has since left.
  bool HasIssued(CharacterId id) const { return characters_.HasIssued(id); }
  // Calls `visit` for each character that follows another, in order of the follower's id.
  void VisitFollowers(absl::FunctionRef<void(CharacterId follower, CharacterId parent)> visit) const;
  // Returns the name behind the hash that an id parameter holds.
  std::string NameOfId(uint64_t hash) const;
  // Returns the world's hash as a release with that scheme would have computed it.
  uint64_t HashAsOf(graph::HashScheme scheme) const;
  // Returns a hash of the graphs, rigs and models that the characters run on.
  uint64_t HashOfAssets() const { return characters_.HashOfAssets(); }

  // The world.

  // Returns the same as World::tick(), without a call.
  uint64_t tick() const { return clock_.tick(); }
  // Returns whether the characters' open windows are those that the delivered events describe. That is not so in the
  // middle of a tick, nor from when a character is restored with other windows until the next tick.
  bool is_settled() const;
  // Returns whether any call has left something for the next tick to apply.
  bool has_waiting_commands() const;
  // Returns a number that changes whenever the world is restored to anything but its own recent past.
  uint64_t epoch() const;
  // These return the same lists as the last tick's report, without the cost of building a report.
  std::span<const Strike> strikes() const;
  std::span<const Strike> retracted_strikes() const;
  // Returns an owner of the graphs and rigs that the world's characters and events point into now. Keep a copy of it to
  // use those pointers after a reload.
  const std::shared_ptr<const void>& assets_lease() const;
  const Threads& threads() const { return threads_; }

 private:
  const world_internal::CharacterTable& characters_;
  const world_internal::HistoryRecorder& recorder_;
  const world_internal::WorldClock& clock_;
  const world_internal::WorldAssets& assets_;
  const world_internal::IdNames& id_names_;
  const world_internal::TickEvents& events_;
  const world_internal::TickReporter& reporter_;
  const Threads& threads_;
};

}  // namespace posecast
