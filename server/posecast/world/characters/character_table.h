// The table that holds a world's characters, and finds them by id.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "posecast/base/assert.h"
#include "posecast/world/characters/character_data.h"
#include "posecast/world/characters/id_search.h"

namespace posecast::world_internal {

// The state that one state machine was in at the last TickReport. The names point into a program, or into the
// TickReporter.
struct ReportedState {
  const std::string* slot;  // Null for a machine of the main graph.
  const std::string* machine;
  const std::string* state;

  bool operator==(const ReportedState&) const = default;
};

// A row of the table: a character's saved state, and what the world keeps beside it from one tick to the next.
struct LiveCharacter : CharacterData {
  // Returns the program that the character will run once its waiting commands have applied.
  const graph::Program& next_program() const {
    return graph_commands.next_program != nullptr ? *graph_commands.next_program : instance.program();
  }
  size_t waiting_command_count() const { return graph_commands.size() + world_commands.size(); }

  // Sending commands touches only the first three fields and the start of the instance, so keep those three together.
  graph::ResolvedCommands graph_commands;  // The waiting commands that the character's graph will apply.
  std::vector<Command> world_commands;     // The waiting commands that WorldCommands will apply.
  bool is_leaving = false;                 // Whether it has been despawned, and waits for the next tick to remove it.
  bool is_restored = false;                // Whether it has been restored by itself since its last tick.
  uint64_t revision = 0;                   // The table's revision when CharacterTable::MarkChanged was last called.
  Motion motion;                           // The root motion of the last tick.
  // Its machines' states at the last report, which the next report compares with to find changes.
  std::vector<ReportedState> reported_states;
  // The begins and ends of its windows on this tick, if it has a weapon.
  std::vector<graph::DeliveredEvent> window_edges;
};

// Holds a world's characters in order of id, which is the order in which they were spawned. The first appeared_count()
// have *appeared*, which means that they have taken part in a tick. The rest wait for their first tick. An index is
// valid until the next tick or restore.
//
// Only the world's thread adds and removes rows. During a tick, each worker thread changes the rows of its own chunk.
class CharacterTable {
 public:
  // Returns the number of characters, including those that wait to appear or to leave.
  size_t size() const { return ids_.size(); }
  size_t appeared_count() const { return appeared_count_; }
  CharacterId id_at(size_t index) const { return ids_[index]; }
  std::span<const CharacterId> ids() const { return ids_; }
  std::span<const CharacterId> appeared_ids() const { return ids().first(appeared_count_); }
  std::span<LiveCharacter> rows() { return rows_; }
  std::span<const LiveCharacter> rows() const { return rows_; }
  LiveCharacter& operator[](size_t index) {
    POSECAST_ASSERT(index < rows_.size());
    return rows_[index];
  }
  const LiveCharacter& operator[](size_t index) const {
    POSECAST_ASSERT(index < rows_.size());
    return rows_[index];
  }

  // Finding.

  // Returns the index of a character that a call may name, or NOT_FOUND. The character need not have appeared yet, but
  // must not have been despawned.
  absl::StatusOr<size_t> Find(CharacterId id) const {
    const size_t index = LowerBound(id);
    if (index < ids_.size() && ids_[index] == id && !rows_[index].is_leaving) return index;
    return NotFound(id);
  }
  // Returns the index of a character that took part in the last tick, even if it has been despawned since.
  std::optional<size_t> FindAppeared(CharacterId id) const {
    const size_t index = LowerBound(id);
    return index < appeared_count_ && ids_[index] == id ? std::optional(index) : std::nullopt;
  }
  // These take the id of any character in the table, and abort if there is no such character.
  size_t IndexOf(CharacterId id) const;
  LiveCharacter& WithId(CharacterId id) { return rows_[IndexOf(id)]; }
  const LiveCharacter& WithId(CharacterId id) const { return rows_[IndexOf(id)]; }

  // Adding and removing.

  // Returns the id that the next character will get.
  CharacterId next_id() const { return next_id_; }
  // Returns whether the id was ever given out, even to a character that has since left.
  bool HasIssued(CharacterId id) const { return id > 0 && id < next_id_; }
  // Appends a character with the id next_id(), and returns its index. It appears at the next AdmitSpawned().
  size_t Add(CharacterData data);
  // Marks all characters as having appeared. Returns the index of the first newly appeared character.
  size_t AdmitSpawned();
  // Marks the character to be removed by the next RemoveLeavers().
  void MarkLeaving(size_t index) { rows_[index].is_leaving = has_leavers_ = true; }
  // Returns whether any character has been marked by MarkLeaving().
  bool has_leavers() const { return has_leavers_; }
  // Erases the marked characters, which shifts the indices of later rows.
  void RemoveLeavers();
  // Replaces all characters with saved ones, which count as having appeared. With `keeps_reported_states`, a character
  // that is in both tables keeps its `reported_states`, so that its next report lists only the changes since its last.
  void Restore(std::span<const CharacterId> ids, std::span<const CharacterData> saved, CharacterId next_id,
               bool keeps_reported_states);

  // Revisions, which tell streams when to re-read a character's rarely changing data.

  // Increments the revision number that MarkChanged() assigns. Call it for each tick, and for each character that is
  // restored.
  void NextRevision() { ++revision_; }
  // Notes that the character's states, graphs, game id, parent or appearance may have changed.
  void MarkChanged(LiveCharacter& character) const { character.revision = revision_; }

  // The few characters that need work besides advancing their graphs.

  // Returns every character that has waiting world commands, a parent, a weapon or a ragdoll, and perhaps others. A
  // tick looks for that work only among these.
  const std::set<CharacterId>& needs_extra_work() const { return needs_extra_work_; }
  void MarkForExtraWork(CharacterId id) { needs_extra_work_.insert(id); }
  // Removes from needs_extra_work() the characters that have no such work.
  void PruneExtraWork();

  // Hashes of the characters that have appeared.

  // Returns the hash of a world that has these characters at `tick`.
  uint64_t Hash(uint64_t tick, graph::HashScheme scheme = graph::kHashScheme) const;
  // Returns a hash of the graphs, rigs and models that the characters run on.
  uint64_t HashOfAssets() const;

 private:
  // Returns the index of the first character whose id is not less than `id`.
  size_t LowerBound(CharacterId id) const {
    return LowerBoundOfId(id, ids_.size(), [this](size_t index) { return ids_[index]; });
  }
  // Returns the NOT_FOUND error for `id`, which says whether the character has left or never existed.
  absl::Status NotFound(CharacterId id) const;

  std::vector<CharacterId> ids_;  // The id of each row. Stored apart from the rows so that a search stays in cache.
  std::vector<LiveCharacter> rows_;
  size_t appeared_count_ = 0;
  CharacterId next_id_ = 1;
  uint64_t revision_ = 0;
  bool has_leavers_ = false;
  std::set<CharacterId> needs_extra_work_;
};

}  // namespace posecast::world_internal
