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
#include "posecast/world/world.h"

namespace posecast {

namespace world_internal {
class IdNames;
class Poser;
class Snapshots;
class TickEvents;
class TickReporter;
class WorldAssets;
}  // namespace world_internal

// A read-only view of a world's current state. An `index` is a position in World::characters(), and is valid until the
// next tick or restore. The functions that streams call for each character are inline.
//
// Several threads may read a view at once, as long as nothing changes the world meanwhile.
class WorldView {
 public:
  // The parts of the world that the view reads. The world owns them.
  struct Parts {
    const world_internal::CharacterTable& characters;
    const world_internal::HistoryRecorder& recorder;
    const world_internal::WorldClock& clock;
    const world_internal::WorldAssets& assets;
    const world_internal::IdNames& id_names;
    const world_internal::TickEvents& events;
    const world_internal::TickReporter& reporter;
    const world_internal::Poser& poser;
    const world_internal::Snapshots& snapshots;
    const WorldOptions& options;
    const Threads& threads;
  };

  explicit WorldView(const Parts& parts) : parts_(parts) {}

  // One character.

  // Returns the character's index, or nothing if it is not among World::characters().
  std::optional<size_t> FindIndex(CharacterId id) const { return parts_.characters.FindAppeared(id); }
  const CharacterData& character_at(size_t index) const { return parts_.characters[index]; }
  const graph::Instance& instance_at(size_t index) const { return parts_.characters[index].instance; }
  // rig_at(), scale_at(), position_at(), rotation_at() and teleports_at() read the history's newest tick if it is up to
  // date, because the history packs these values more densely than the character table.
  const Rig& rig_at(size_t index) const {
    return parts_.recorder.is_current() ? *parts_.recorder.newest().identity(index).rig
                                        : parts_.characters[index].rig();
  }
  float scale_at(size_t index) const {
    return parts_.recorder.is_current() ? parts_.recorder.newest().identity(index).scale
                                        : static_cast<float>(instance_at(index).scale());
  }
  const glm::dvec3& position_at(size_t index) const {
    return parts_.recorder.is_current() ? parts_.recorder.newest().root(index).position
                                        : instance_at(index).placement().position;
  }
  glm::quat rotation_at(size_t index) const {
    return parts_.recorder.is_current() ? parts_.recorder.newest().root(index).rotation
                                        : glm::quat(instance_at(index).placement().rotation);
  }
  // Returns the character's teleport count. Clients do not interpolate across a change in it.
  uint32_t teleports_at(size_t index) const {
    return parts_.recorder.is_current() ? parts_.recorder.newest().root(index).teleports
                                        : parts_.characters[index].shown_teleports();
  }
  // Returns a number that changes whenever the character's states, graphs, game id, parent or appearance do. It may
  // change at other times too.
  uint64_t revision_at(size_t index) const { return parts_.characters[index].revision; }
  // Prefetches the data that revision_at(), position_at(), rotation_at() and teleports_at() read.
  void PrefetchAt(size_t index) const {
    Prefetch(parts_.characters[index].revision);
    if (parts_.recorder.is_current()) Prefetch(parts_.recorder.newest().root(index));
  }
  // Returns the recipe of the character's pose, as World::Describe() does.
  Recipe RecipeOf(CharacterId id, std::vector<Operation>& storage) const;
  // Returns a compact snapshot of the character, for client-side prediction. Only this release can load it.
  absl::StatusOr<std::string> SaveForPrediction(CharacterId id) const;

  // All characters.

  // Pose() and characters() are the same as World's.
  void Pose(std::span<const CharacterId> ids, World::PoseVisitor visit) const;
  std::span<const CharacterId> characters() const { return parts_.characters.appeared_ids(); }
  // Returns the number of characters, including those that wait to appear or to leave.
  size_t population() const { return parts_.characters.size(); }
  // Returns whether the id was ever given out, even to a character that has since left.
  bool HasIssued(CharacterId id) const { return parts_.characters.HasIssued(id); }
  // Calls `visit` for each character that follows another, in order of the follower's id.
  void VisitFollowers(absl::FunctionRef<void(CharacterId follower, CharacterId parent)> visit) const;
  // Returns the string that hashes to `hash`. A parameter of type id stores only the hash of its string.
  std::string NameOfId(uint64_t hash) const;
  // Returns the world's hash as computed by `scheme`, for comparison with a log from an earlier release.
  uint64_t HashAsOf(graph::HashScheme scheme) const;
  // Returns a hash of the graphs, rigs and models that the characters run on.
  uint64_t HashOfAssets() const { return parts_.characters.HashOfAssets(); }

  // The world.

  // options(), tick_rate(), tick(), is_mid_tick() and events() are the same as World's.
  const WorldOptions& options() const { return parts_.options; }
  double tick_rate() const { return parts_.clock.tick_rate(); }
  uint64_t tick() const { return parts_.clock.tick(); }
  bool is_mid_tick() const { return parts_.clock.is_mid_tick(); }
  std::span<const WorldEvent> events() const;
  // Returns whether the characters' open windows match the events delivered so far. It is false in the middle of a
  // tick. It is also false after a restore changes a character's open windows, until the next tick.
  bool is_settled() const;
  // Returns whether any call has left something for the next tick to apply.
  bool has_waiting_commands() const;
  // Returns a number that changes whenever the world is restored to anything but its own recent past.
  uint64_t epoch() const;
  // These return the same lists as the last tick's report, without the cost of building a report.
  std::span<const Strike> strikes() const;
  std::span<const Strike> retracted_strikes() const;
  // Returns a handle that keeps alive the graphs and rigs that the world's characters and events point into now. Keep a
  // copy of it to use those pointers after a reload.
  const std::shared_ptr<const void>& assets_lease() const;
  const graph::Catalog& catalog() const;
  const Threads& threads() const { return parts_.threads; }

 private:
  Parts parts_;
};

}  // namespace posecast
