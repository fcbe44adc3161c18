#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include "posecast/graph/catalog.h"
#include "posecast/graph/instance.h"
#include "posecast/pose/batch.h"
#include "posecast/world/blackboards.h"

namespace posecast {

inline constexpr size_t kMaxCharacters = 1'000'000;
inline constexpr size_t kMaxWaitingCommands = 4096;  // For one character, before its next tick.

absl::Status CheckTickRate(double tick_rate);

// An event of the last tick. What it points to lives as long as the world's catalog.
struct WorldEvent : graph::DeliveredEvent {
  Event ToEvent(uint64_t tick) const;

  CharacterId character;
  uint32_t index;  // Counts from 0 among the character's events of the tick.
};

// What matters of a character only to those who watch it.
struct Appearance {
  // The last event that set each body group.
  std::vector<const EventType*> body_groups;
  bool keeps_full_detail = false;
};

// A match or a zone: characters that tick together. One thread at a time may use it, and it spreads its own work
// over the others.
//
// Only Advance changes what can be read. The other calls are checked at once and wait for it, and one that fails
// changes nothing.
class World {
 public:
  // `which` are places in the list of characters that was asked for, one for each pose of the batch.
  using PoseVisitor = absl::FunctionRef<void(std::span<const uint32_t> which, PoseBatch& poses)>;

  // The tick rate must pass CheckTickRate.
  World(std::shared_ptr<const graph::Catalog> catalog, double tick_rate);

  // The character appears on the next tick, at the start of its graph, and first advances on the tick after.
  absl::StatusOr<CharacterId> Spawn(const NewCharacter& character);
  absl::Status Despawn(CharacterId id);
  absl::Status Send(CharacterId id, std::span<const Command> commands);

  // Makes the blackboard if it is new, and sends its characters the values that they have parameters for.
  absl::Status WriteBlackboard(const std::string& name, std::span<const SetParameter> values);
  // Its characters keep their parameters.
  absl::Status DeleteBlackboard(const std::string& name);
  // By name, with the writes that its characters are still waiting for.
  absl::StatusOr<std::vector<SetParameter>> GetBlackboard(const std::string& name) const;

  // Runs every character's logic for one tick. It makes no poses.
  void Advance();

  double tick_rate() const { return tick_rate_; }
  uint64_t tick() const { return tick_; }
  // Those of the last tick, by id.
  std::span<const CharacterId> characters() const { return std::span(ids_).first(appeared_); }
  // By character.
  std::span<const WorldEvent> events() const { return events_; }
  // Whether the id was ever given out, even to a character that has left.
  bool HasIssued(CharacterId id) const { return id > 0 && id < next_id_; }

  absl::StatusOr<CharacterState> Get(CharacterId id) const;
  absl::StatusOr<Explanation> Explain(CharacterId id) const;

  // Where the character is in characters(), if it is.
  std::optional<size_t> PlaceOf(CharacterId id) const;
  const graph::Instance& instance_at(size_t place) const { return characters_[place].instance; }
  const Appearance& appearance_at(size_t place) const { return characters_[place].appearance; }
  // The name of an id that game code has set.
  std::string NameOfId(uint64_t id) const;

  // These take members of characters(), and may be called from a PoseVisitor.
  const Rig& rig(CharacterId id) const { return *instance(id).program().rig; }
  const Placement& placement(CharacterId id) const { return instance(id).placement(); }

  // The recipe's operations are kept in `storage`, and it is good until the next call that changes the world.
  Recipe Describe(CharacterId id, std::vector<Operation>& storage) const;
  // Computes local poses for members of characters(), in batches. `visit` is called from several threads at once,
  // and should use the poses while they are in cache.
  void Pose(std::span<const CharacterId> ids, PoseVisitor visit) const;

 private:
  struct Character {
    graph::Instance instance;
    std::vector<graph::Order> orders;
    bool leaving = false;
    Appearance appearance;
  };

  class Dispatch;

  size_t IndexOf(CharacterId id) const;
  const graph::Instance& instance(CharacterId id) const { return characters_[IndexOf(id)].instance; }
  absl::StatusOr<size_t> Find(CharacterId id) const;
  void RememberName(const Value& value);

  void Collect(size_t index, const graph::Workspace& workspace, std::vector<WorldEvent>& events);
  void AdvanceChunk(size_t chunk);
  void RemoveLeavers();
  void PoseChunk(std::span<const CharacterId> ids, size_t chunk, PoseVisitor visit) const;

  std::shared_ptr<const graph::Catalog> catalog_;
  double tick_rate_;
  uint64_t tick_ = 0;
  CharacterId next_id_ = 1;

  // Side by side and by id, which is the order of spawning. Those from `appeared_` on wait for their first tick.
  std::vector<CharacterId> ids_;
  std::vector<Character> characters_;
  size_t appeared_ = 0;
  bool has_leavers_ = false;

  std::vector<WorldEvent> events_;
  std::vector<std::vector<WorldEvent>> chunk_events_;
  std::vector<WorldEvent> spawn_events_;

  Blackboards blackboards_;
  std::map<uint64_t, std::string> id_names_;  // The state holds only their hashes.
};

}  // namespace posecast
