// The client of the control API, with which a game server owns worlds and drives their characters. docs/api.md explains
// the calls.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "posecast/client/credentials.h"
#include "posecast/wire/command.h"
#include "posecast/wire/obstacle.h"
#include "posecast/wire/query.h"
#include "posecast/wire/status.h"
#include "posecast/wire/tick.h"

namespace posecast {

namespace internal {
class AnyQuery;
class Connection;
}  // namespace internal

struct ControlOptions {
  Credentials credentials;
  // How long a call is tried again for while the server is unavailable. To carry on through a server's restart, make
  // this longer than the restart takes.
  double retry_seconds = 2;
};

// All that a game server says for one tick. The spawns, commands and despawns apply in that order.
struct TickInput {
  std::vector<NewCharacter> spawns;
  std::vector<CharacterCommands> commands;
  std::vector<CharacterId> despawns;
  uint64_t confirmed_tick = 0;  // No event of this tick or an earlier one is delivered again after a rollback.
  bool hold = false;            // Stops the tick halfway, before history and clients see it, until FinishStep().
  uint64_t call = 0;            // Set this from NewCall() if you may send the same input again yourself.
};

// What Step() returns: a result for each entry of the TickInput, and the tick's report.
struct StepResult {
  std::vector<absl::StatusOr<CharacterId>> spawns;
  std::vector<absl::Status> commands;
  std::vector<absl::Status> despawns;
  TickReport report;
};

// What FinishStep() returns: a result for each correction, and the strikes that the tick's second half found.
struct FinishResult {
  std::vector<absl::Status> corrections;
  std::vector<Strike> strikes;
  std::vector<Strike> retracted_strikes;
};

// The client of a game server: it owns worlds and drives their characters. Calls block for one round trip, and may
// be made from several threads at once. All but CreateWorld and DeleteWorld are tried again if the connection breaks,
// and none applies twice.
//
// A batch takes effect on one tick, the next, and is atomic for each character. The outer status is the call's, such
// as an unknown world; inside is one result for each entry, in order.
class ControlClient {
 public:
  // Does not connect until the first call.
  explicit ControlClient(const std::string& address, const ControlOptions& options = {});

  // Sets the token that later calls send. It also applies to the client's copies.
  void SetToken(std::string token) const;
  // Returns a copy for use behind a proxy. Its calls that name no world, such as AddGraph(), go to the server that has
  // this world.
  ControlClient RoutedBy(const std::string& world) const;

  absl::StatusOr<std::vector<GraphInfo>> ListGraphs() const;
  // Adds a graph from a graph file's text, such as build::Graph makes, and returns its warnings. Its paths lead from
  // NAME.graph.json in the server's folder, and only to rigs and graphs that the server has loaded.
  absl::StatusOr<std::vector<std::string>> AddGraph(const std::string& name, const std::string& json) const;
  absl::StatusOr<std::vector<std::string>> ListRigs() const;
  // These two return a rig's clips, with their events as they were authored.
  absl::StatusOr<std::vector<ClipInfo>> ListClipsOfRig(const std::string& rig) const;
  absl::StatusOr<std::vector<ClipInfo>> ListClipsOfGraph(const std::string& graph) const;

  absl::Status CreateWorld(const std::string& world, const WorldOptions& options = {}) const;
  absl::StatusOr<std::vector<WorldInfo>> ListWorlds() const;
  absl::Status DeleteWorld(const std::string& world) const;
  // Runs one tick of a stepped world, and returns its number.
  absl::StatusOr<uint64_t> Step(const std::string& world) const;
  // Applies the input to a stepped world, runs one tick, and returns its report.
  absl::StatusOr<StepResult> Step(const std::string& world, const TickInput& input) const;
  // Ends a tick that was held, after moving characters to where the game's own physics put them.
  absl::StatusOr<FinishResult> FinishStep(const std::string& world, std::span<const Correction> corrections,
                                          uint64_t call = 0) const;
  // Returns a new id for a step. However often a step with that id is sent, it runs once and gets the same answer.
  uint64_t NewCall() const;

  // Returns an answer for each query, with the nearest hit first.
  absl::StatusOr<std::vector<absl::StatusOr<std::vector<Hit>>>> FindHits(const std::string& world,
                                                                         std::span<const HitQuery> queries) const;
  // Returns, for each query, where a character and the joints, sockets and hitboxes that it names were.
  absl::StatusOr<std::vector<absl::StatusOr<Location>>> Locate(const std::string& world,
                                                               std::span<const LocateQuery> queries) const;
  // Changes the scenery that ragdolls collide with. Each obstacle in `set` replaces any that has its name.
  absl::Status SetObstacles(const std::string& world, std::span<const Obstacle> set,
                            std::span<const std::string> remove = {}) const;

  // These three save, restore and hash one character, or with a `character` of 0 the whole world. A snapshot is the
  // bytes of a snapshot file.
  absl::StatusOr<std::string> SaveSnapshot(const std::string& world, CharacterId character = 0) const;
  absl::Status LoadSnapshot(const std::string& world, const std::string& snapshot, CharacterId character = 0) const;
  struct StateHash {
    uint64_t tick;
    uint64_t hash;
  };
  absl::StatusOr<StateHash> Hash(const std::string& world, CharacterId character = 0) const;

  absl::StatusOr<std::vector<absl::StatusOr<CharacterId>>> Spawn(const std::string& world,
                                                                 std::span<const NewCharacter> characters) const;
  absl::StatusOr<std::vector<absl::Status>> Despawn(const std::string& world,
                                                    std::span<const CharacterId> characters) const;
  absl::StatusOr<std::vector<absl::Status>> Send(const std::string& world,
                                                 std::span<const CharacterCommands> batch) const;

  // These three send a batch with one entry, and return its result.
  absl::StatusOr<CharacterId> Spawn(const std::string& world, const NewCharacter& character) const;
  absl::Status Despawn(const std::string& world, CharacterId character) const;
  absl::Status Send(const std::string& world, CharacterId character, std::vector<Command> commands) const;

  // Returns the character as of the last tick. Commands that wait for the next tick do not show.
  absl::StatusOr<CharacterState> GetCharacter(const std::string& world, CharacterId character) const;
  // Returns what the character's pose is made of, and why each of its transitions waits.
  absl::StatusOr<Explanation> Explain(const std::string& world, CharacterId character) const;

  // Writes values to a blackboard, which is made if it is new. They reach the parameters of the same names in every
  // character that is bound to it. If any character cannot take them, nothing is written.
  absl::Status WriteBlackboard(const std::string& world, const std::string& blackboard,
                               const std::vector<SetParameter>& values) const;
  absl::StatusOr<std::vector<SetParameter>> GetBlackboard(const std::string& world,
                                                          const std::string& blackboard) const;
  // Removes a blackboard. The characters that were bound to it keep their parameters.
  absl::Status DeleteBlackboard(const std::string& world, const std::string& blackboard) const;

  // Sets the rule for what the subscribers of that name see, now and in future. An empty name stands for all who have
  // no rule of their own. If `rule` is empty, their rule is taken away.
  absl::Status SetView(const std::string& world, const std::string& subscriber,
                       const std::optional<ViewRule>& rule) const;
  // Ends the streams of that name. That name's earlier tokens no longer open this world.
  absl::Status Eject(const std::string& world, const std::string& subscriber, const std::string& reason = "") const;

  // Returns the server's status with one world in detail, or without a name, with all its worlds in brief.
  absl::StatusOr<ServerStatus> GetStatus(const std::string& world = "") const;
  // Makes the server read its files again, and move its characters to the graphs that have changed. If any file has an
  // error, nothing changes.
  absl::StatusOr<ReloadedAssets> ReloadAssets() const;
  // These three move a world to another server, as `posecast move` does. control.proto describes each step.
  absl::StatusOr<std::string> ExportWorld(const std::string& world, const std::string& destination) const;
  absl::Status ImportWorld(const std::string& world, const std::string& checkpoint) const;
  absl::Status FinishExport(const std::string& world) const;

 private:
  friend class internal::AnyQuery;

  std::shared_ptr<internal::Connection> connection_;
  std::string route_;  // The world that RoutedBy() was given.
};

}  // namespace posecast
