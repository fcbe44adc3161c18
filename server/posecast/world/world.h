#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include "posecast/graph/catalog.h"
#include "posecast/graph/instance/command_trial.h"
#include "posecast/pose/batch.h"
#include "posecast/wire/tick.h"
#include "posecast/world/blackboards.h"
#include "posecast/world/character.h"
#include "posecast/world/deliveries.h"
#include "posecast/world/history.h"
#include "posecast/world/physics.h"
#include "posecast/world/program_pins.h"
#include "posecast/world/recorder.h"
#include "posecast/world/schedule.h"
#include "posecast/world/swing.h"
#include "posecast/world/threads.h"

namespace posecast::v1 {
class LogEntry_Start;  // NOLINT(readability-identifier-naming)
class SavedCharacter;
class SavedWorld;
}  // namespace posecast::v1

namespace posecast {

inline constexpr size_t kMaxCharacters = 1'000'000;
inline constexpr size_t kMaxWeapons = 16;
inline constexpr size_t kMaxSweepTests = 200'000;  // A tick's steps of blades, and the characters that those come near.
inline constexpr size_t kMaxWaitingCommands = 4096;  // For one character, before its next tick.

// What a world runs on.
struct WorldHost {
  Threads threads = AllCores;
  std::unique_ptr<Physics> physics;  // Without it, there are no ragdolls.
};

// All that a world is at the end of a tick. It keeps the versions of its graphs alive.
struct SavedWorld {
  uint64_t tick = 0;
  CharacterId next_id = 1;
  uint64_t timeline = 0;  // Tells a world's own past from another's.
  std::vector<CharacterId> ids;
  std::vector<SavedCharacter> characters;
  Blackboards blackboards;
  Schedule scheduled;
  std::map<std::string, std::shared_ptr<const Obstacle>> obstacles;
};

// The ids that game code has set. The state holds only their hashes.
using IdNames = std::map<uint64_t, std::string>;
std::string NameOfId(uint64_t id, const IdNames& names);

struct CharacterAt {
  CharacterId character = 0;
  uint64_t tick = 0;
};

// A match or a zone: characters that tick together. One thread at a time may use it, and it spreads its own work over
// its host's threads.
//
// Commands are checked at once and wait for the next tick, and a call that fails changes nothing.
class World {
 public:
  // `which` are places in the list of characters that was asked for, one for each pose of the batch.
  using PoseVisitor = absl::FunctionRef<void(std::span<const uint32_t> which, PoseBatch& poses)>;

  static absl::StatusOr<World> Create(std::shared_ptr<const graph::Catalog> catalog, const WorldOptions& options = {},
                                      WorldHost host = {});

  // Commands: world_commands.cc.

  // The character appears on the next tick, at the start of its graph, with the commands that it has been sent. Time
  // first passes for it on the tick after.
  absl::StatusOr<CharacterId> Spawn(const NewCharacter& character);
  // The commands that are scheduled for the character go with it.
  absl::Status Despawn(CharacterId id);
  // Those for a later `tick` than the next are checked when it comes, and a failure is in its report.
  absl::Status Send(CharacterId id, std::span<const Command> commands, uint64_t tick = 0);
  // Makes the blackboard if it is new, and sends its characters the values that they have parameters for.
  absl::Status WriteBlackboard(const std::string& name, std::span<const SetParameter> values);
  // Its characters keep their parameters.
  absl::Status DeleteBlackboard(const std::string& name);
  // By name, with the writes that its characters are still waiting for.
  absl::StatusOr<std::vector<SetParameter>> GetBlackboard(const std::string& name) const;
  // Each of `set` replaces the one of its name.
  absl::Status SetObstacles(std::span<const Obstacle> set, std::span<const std::string> remove = {});

  // Goes on with another edition of its catalog. On the next tick, characters whose graphs have changed take the new
  // ones. They keep their parameters, and their machines' states by name.
  absl::Status Reload(std::shared_ptr<const graph::Catalog> catalog);

  // Ticks: world.cc.

  void Step() {
    BeginTick();
    EndTick();
  }
  // The first half runs every character's logic. It ends a tick that is still open.
  void BeginTick();
  // Between the halves: says where a character really is, before history and clients see the tick.
  absl::Status Correct(const Correction& correction);
  // The second moves ragdolls and followers, closes the tick's history, and sweeps weapons.
  void EndTick() { EndTickWith({}); }
  // Of the last tick, or of its first half, which has no strikes. It is good until the next of these calls.
  const TickReport& Report();

  // Queries: world_queries.cc.

  // The nearest first. These two see the ticks that have ended.
  absl::StatusOr<std::vector<Hit>> FindHits(const HitQuery& query) const {
    return FindHits(query, [](size_t /*hits*/) { return true; });
  }
  absl::StatusOr<Location> Locate(const LocateQuery& query) const;
  absl::StatusOr<CharacterState> GetCharacter(CharacterId id) const;
  absl::StatusOr<Explanation> Explain(CharacterId id) const;

  // Rollback: world_rollback.cc. Saving into the same `saved` again does not allocate.

  // As of the last tick, without the commands that wait.
  absl::Status Save(CharacterId id, std::optional<SavedCharacter>& saved) const;
  // Drops its waiting commands, and counts as a teleport. It may be another character's state, and the next tick puts
  // its windows right.
  absl::Status Restore(CharacterId id, const SavedCharacter& saved);
  // Straight after a tick, before any command.
  absl::Status Save(SavedWorld& saved) const;
  absl::Status Restore(const SavedWorld& saved);
  // No event of this tick or an earlier one is delivered again.
  void Confirm(uint64_t tick);
  absl::StatusOr<uint64_t> Hash(CharacterId id) const;
  uint64_t Hash() const { return HashAsOf(graph::kHashScheme); }

  // Snapshots, as their files have them: world_snapshots.cc. An `id` of 0 is the whole world.

  absl::StatusOr<std::string> SaveSnapshot(CharacterId id = 0) const {
    return SaveSnapshot(id, graph::Instance::Keys::kNames);
  }
  absl::Status LoadSnapshot(std::string_view snapshot, CharacterId id = 0);
  // Logs the world as it is, and all that is done to it from now on. The file must be new.
  absl::Status Record(const std::filesystem::path& file);
  // Why the log has stopped, or OK.
  absl::Status recording_status() const { return recorder_ != nullptr ? recorder_->status() : absl::OkStatus(); }

  // Reading.

  const std::shared_ptr<const graph::Catalog>& catalog() const { return catalog_; }
  const WorldOptions& options() const { return options_; }
  double tick_rate() const { return options_.tick_rate; }
  uint64_t tick() const { return tick_; }
  bool is_mid_tick() const { return is_mid_tick_; }
  // Those of the last tick, by id.
  std::span<const CharacterId> characters() const { return std::span(ids_).first(appeared_); }

  // These take members of characters(), and end the program if given another id. They may be called from a PoseVisitor.
  const Rig& rig(CharacterId id) const { return character(id).rig(); }
  const Placement& placement(CharacterId id) const { return character(id).instance.placement(); }
  // The recipe's operations may be kept in `storage`, and it is good until the next call that changes the world.
  Recipe Describe(CharacterId id, std::vector<Operation>& storage) const;

  // Computes local poses for members of characters(), in batches. `visit` is called from several threads at once,
  // and should use the poses while they are in cache.
  void Pose(std::span<const CharacterId> ids, PoseVisitor visit) const;
  // The same for ticks that have ended, which must be in the history. Those who were not there then are left out.
  absl::Status PosePast(std::span<const CharacterAt> list, PoseVisitor visit) const;

  // The rest is for Posecast's own streams, server and tools, and may change in any release.

  absl::StatusOr<std::string> SaveSnapshot(CharacterId id, graph::Instance::Keys keys) const;
  // Asks `may_go_on` before each character that it tests, with the hits so far. After a no, the hits are incomplete.
  absl::StatusOr<std::vector<Hit>> FindHits(const HitQuery& query,
                                            absl::FunctionRef<bool(size_t hits)> may_go_on) const;

  // Keeps the commands that come from now until the next tick begins, so that a checkpoint can hold them. It does
  // nothing if some are waiting already. A game that sends commands while a tick is held can be saved in no other way.
  void PrepareCheckpoint();
  bool can_checkpoint() const { return !is_mid_tick_ && (!has_waiting_ || prepared_ != nullptr); }
  // Copies the world, which is quick. The result writes that copy, on any thread. can_checkpoint() must be true.
  std::function<void(v1::LogEntry_Start&)> CheckpointLater() const;
  // Whoever holds this keeps alive the graphs and rigs that the world's characters and events point into now.
  const std::shared_ptr<const void>& assets_lease() const { return pins_.lease(); }
  // Calls `visit` with each character that follows another, by id.
  void VisitFollowers(absl::FunctionRef<void(CharacterId follower, CharacterId parent)> visit) const;

  // For a server's journal, which gets what a log would from now on.
  void SetJournal(std::function<void(const v1::LogEntry&)> journal) { journal_ = std::move(journal); }
  const Threads& threads() const { return host_.threads; }
  // Whether what can be read is what its events have told.
  bool is_settled() const { return !is_mid_tick_ && restored_windows_.empty(); }
  bool has_waiting_commands() const { return has_waiting_; }
  // Changes when it is restored to anything but its own recent past.
  uint64_t epoch() const { return epoch_; }
  // With those that wait to appear or to leave.
  size_t population() const { return ids_.size(); }
  // By character.
  std::span<const WorldEvent> events() const { return events_; }
  std::span<const Strike> strikes() const { return report_.strikes; }
  std::span<const Strike> retracted_strikes() const { return report_.retracted_strikes; }
  // Whether the id was ever given out, even to a character that has left.
  bool HasIssued(CharacterId id) const { return id > 0 && id < next_id_; }
  // Where the character is in characters(), if it is.
  std::optional<size_t> PlaceOf(CharacterId id) const;
  const SavedCharacter& character_at(size_t place) const { return characters_[place]; }
  const graph::Instance& instance_at(size_t place) const { return characters_[place].instance; }
  // These four read what the history has packed together, if they can.
  const Rig& rig_at(size_t place) const {
    return is_recorded_ ? *newest_->identity(place).rig : characters_[place].rig();
  }
  const glm::dvec3& position_at(size_t place) const {
    return is_recorded_ ? newest_->footprint(place).position : instance_at(place).placement().position;
  }
  glm::quat rotation_at(size_t place) const {
    return is_recorded_ ? newest_->footprint(place).rotation : glm::quat(instance_at(place).placement().rotation);
  }
  uint32_t teleports_at(size_t place) const {
    return is_recorded_ ? newest_->footprint(place).teleports : characters_[place].shown_teleports();
  }
  // Changes whenever its states, graphs, game id, parent or appearance do, and perhaps at other times.
  uint64_t revision_at(size_t place) const { return characters_[place].revision; }
  // Of what those read.
  void PrefetchOutline(size_t place) const {
    Prefetch(characters_[place].revision);
    if (is_recorded_) Prefetch(newest_->footprint(place));
  }
  // The name of an id that game code has set.
  std::string NameOfId(uint64_t id) const { return posecast::NameOfId(id, id_names_); }

 private:
  friend class LogPlayer;
  class Dispatch;
  struct PreparedCheckpoint;

  struct ReportedState {
    const std::string* slot;
    const std::string* machine;
    const std::string* state;

    bool operator==(const ReportedState&) const = default;
  };

  // A character's waiting orders as they were, before others were added that may have to be taken back.
  struct OrdersMark {
    size_t character;
    size_t orders;
    const graph::Program* next_program;
  };

  struct Tie {
    CharacterId parent;
    CharacterId follower;

    auto operator<=>(const Tie&) const = default;
  };

  // What a tick's second half worked out from poses and physics. Those do not have the same bits on every machine, so a
  // log has the results, and a replay uses them in place of its own.
  struct Derived {
    std::vector<Correction> places;  // Of ragdolls and followers, by character.
    // Each with its place in `swings_`. A log of the first hash scheme has none, and its weapons are swept again.
    std::optional<std::vector<std::pair<size_t, Strike>>> strikes;
  };

  struct Character : SavedCharacter {
    // A call that sends commands touches only these first three, and the start of the instance.
    graph::ResolvedCommands orders;
    std::vector<Command> chores;  // The commands that are the world's business, and not the graph's.
    bool leaving = false;
    uint64_t revision = 0;
    Motion motion;  // Of the last tick.
    std::vector<ReportedState> reported;
    std::vector<graph::DeliveredEvent> window_edges;  // This tick's begins and ends, if it has a weapon.
  };

  World(std::shared_ptr<const graph::Catalog> catalog, const WorldOptions& options, WorldHost host);

  size_t IndexOf(CharacterId id) const;
  // It ends the program if there is no such character.
  size_t IndexOfKnown(CharacterId id) const;
  const Character& character(CharacterId id) const { return characters_[IndexOfKnown(id)]; }
  absl::StatusOr<size_t> Find(CharacterId id) const;
  void RememberName(const Value& value);
  absl::Status SendNow(size_t index, std::span<const Command> commands);
  // `write` is called only if there is a log. The second is for a call that leaves something waiting for the tick.
  void Log(absl::FunctionRef<void(v1::LogEntry& entry)> write);
  void Accept(absl::FunctionRef<void(v1::LogEntry& entry)> write);

  OrdersMark MarkOrders(size_t index) const;
  void TakeBack(std::span<const OrdersMark> marks);
  void RenewCharacters();
  void TakeBackRenewal();
  void ReleaseUnusedPrograms();
  // Checks that the orders from `accepted` on will apply, after those before them.
  absl::Status TryOrders(size_t index, size_t accepted);
  void SendScheduled();
  void Collect(size_t index, const graph::Workspace& workspace, std::vector<WorldEvent>& events);
  void AdvanceChunk(size_t chunk, size_t newcomers_from);
  void Welcome();
  void RemoveLeavers();
  void EndTickWith(const Derived& logged);
  uint64_t HashAsOf(graph::HashScheme scheme) const;
  // A hash of the graphs, rigs and models that the characters run on.
  uint64_t HashOfAssets() const;
  void MarkStale(size_t place);
  void RecordChunk(size_t chunk);
  void RecordHistory();
  void CloseHistory();
  void ReportStates(size_t index);

  // world_chores.cc
  absl::StatusOr<Command> CheckChore(size_t index, const Command& command) const;
  absl::Status CheckFollow(size_t index, const Follow& follow) const;

  const graph::Program& NextProgram(size_t index) const;
  CharacterId NextParent(size_t index) const;
  bool Holds(const Tie& tie) const;
  int LinksBelow(CharacterId id, int most) const;
  bool WillBeLimp(size_t index) const;
  void DoChores(size_t index);

  // world_weapons.cc
  absl::Status CheckBlade(const Wield& wield) const;
  absl::Status CheckWield(size_t index, const Wield& wield) const;
  absl::Status CheckWeaponSockets(size_t index, const Wield& wield) const;
  absl::Status CheckWeaponNames(size_t index, const Wield& wield) const;
  absl::Status CheckHitboxGroups(const HitFilter& filter) const;
  void PrepareSwings(size_t index);
  void SkipIfBeforeHistory(Swing& swing);
  // Returns, for each of the report's strikes, its place in `swings_`.
  std::vector<size_t> SweepSwings(const Derived& logged);

  // world_bodies.cc
  static Stance StanceOf(const SavedCharacter& character);
  void GoLimp(size_t index, const StartRagdoll& start);
  void MoveRagdolls(std::span<const Correction> logged);
  void MoveFollowers(std::span<const Correction> logged);
  void Derive(size_t index, Place place, std::span<const Correction> logged);
  void Revive(size_t index);

  void CountWindows(size_t index, int sign);
  void Write(size_t index, graph::Instance::Keys keys, v1::SavedCharacter& out) const;
  absl::StatusOr<SavedCharacter> Read(const v1::SavedCharacter& message);
  absl::Status Restore(CharacterId id, const v1::SavedCharacter& message);
  absl::StatusOr<SavedWorld> Read(const v1::SavedWorld& message);
  absl::Status Restore(const SavedWorld& saved, bool is_rollback);
  absl::Status CheckCanSave() const;
  void CopyTo(SavedWorld& saved) const;
  void CopyAllButCharactersTo(SavedWorld& saved) const;
  void KeepProgramsForSnapshot(std::span<const Character> characters) const;
  std::function<void(v1::SavedWorld&)> WriteLater() const;
  static absl::StatusOr<std::shared_ptr<const Obstacle>> CheckObstacle(Obstacle obstacle);

  std::shared_ptr<const graph::Catalog> catalog_;
  ProgramPins pins_;
  WorldOptions options_;
  WorldHost host_;
  uint64_t tick_ = 0;
  CharacterId next_id_ = 1;
  uint64_t timeline_;  // Of the ticks that it runs. Each restore starts another.
  uint64_t epoch_ = 0;
  uint64_t revision_ = 0;  // Rises with each tick and each restore.
  bool is_mid_tick_ = false;
  bool has_waiting_ = false;
  bool may_be_outdated_ = false;  // Someone may run a graph of another edition.
  // Set while an entry of a log or a journal is applied. It is that of the release which wrote the entry.
  std::optional<graph::HashScheme> replayed_scheme_;

  // Side by side and by id, which is the order of spawning. Those from `appeared_` on wait for their first tick.
  std::vector<CharacterId> ids_;
  std::vector<Character> characters_;
  size_t appeared_ = 0;
  bool has_leavers_ = false;
  // So that a tick need not look at everyone: those who have chores, a parent, a weapon or a ragdoll, and perhaps
  // others.
  std::set<CharacterId> involved_;
  std::set<Tie> ties_;  // All that hold once the waiting commands have applied, and perhaps others.

  Blackboards blackboards_;
  Schedule scheduled_;
  std::map<std::string, std::shared_ptr<const Obstacle>> obstacles_;
  IdNames id_names_;
  // These three last until the next tick begins.
  std::vector<OrdersMark> unlogged_renewal_;           // Of a renewal that only refused calls have asked for.
  std::map<CharacterId, graph::CommandTrial> trials_;  // Of the characters that have many orders waiting.
  std::shared_ptr<PreparedCheckpoint> prepared_;
  std::set<std::string> reported_names_;  // Those of the states last reported, once their programs may have gone.

  History history_;
  const History::Tick* newest_ = &history_[0];
  bool is_recorded_ = true;  // Whether everyone is still as its newest tick has them.
  Deliveries deliveries_;
  WindowBalance restored_windows_;
  std::unique_ptr<Recorder> recorder_;
  std::function<void(const v1::LogEntry&)> journal_;

  // Of the last tick.
  std::vector<WorldEvent> events_;
  std::vector<std::vector<WorldEvent>> chunk_events_;
  std::vector<WorldEvent> spawn_events_;
  std::vector<size_t> stale_chunks_;  // In order: those that have changed since the first half wrote their history.
  std::vector<WorldEvent> retracted_;
  std::vector<Swing> swings_;
  std::vector<Correction> derived_;
  TickReport report_;
  bool has_report_ = false;
};

}  // namespace posecast
