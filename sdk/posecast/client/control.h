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
class Connection;
}

struct ControlOptions {
  Credentials credentials;
  double retry_seconds = 2;  // To carry on through a server's restart, longer than that takes.
};

// All that a game server says for one tick. These apply in this order.
struct TickInput {
  std::vector<NewCharacter> spawns;
  std::vector<CharacterCommands> commands;
  std::vector<CharacterId> despawns;
  uint64_t confirmed_tick = 0;  // No event of this tick or an earlier one is delivered again after a rollback.
  bool hold = false;            // Stops before history and clients see the tick, until FinishStep.
  uint64_t call = 0;            // From NewCall, if you may send this input again yourself.
};

// With a result for each entry of the input.
struct StepResult {
  std::vector<absl::StatusOr<CharacterId>> spawns;
  std::vector<absl::Status> commands;
  std::vector<absl::Status> despawns;
  TickReport report;
};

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
  // Connects at the first call.
  explicit ControlClient(const std::string& address, const ControlOptions& options = {});

  // For later calls, also those of its copies.
  void SetToken(std::string token) const;
  // A copy whose calls that name no world, such as AddGraph, a proxy sends to the server of this one.
  ControlClient RoutedBy(const std::string& world) const;

  absl::StatusOr<std::vector<GraphInfo>> ListGraphs() const;
  // Takes a graph file's text, such as build::Graph makes, and returns its warnings. Its paths lead from
  // NAME.graph.json in the server's folder, and only to rigs and graphs that the server has loaded.
  absl::StatusOr<std::vector<std::string>> AddGraph(const std::string& name, const std::string& json) const;
  absl::StatusOr<std::vector<std::string>> ListRigs() const;
  // With their events as they were authored.
  absl::StatusOr<std::vector<ClipInfo>> ListClipsOfRig(const std::string& rig) const;
  absl::StatusOr<std::vector<ClipInfo>> ListClipsOfGraph(const std::string& graph) const;

  absl::Status CreateWorld(const std::string& world, const WorldOptions& options = {}) const;
  absl::StatusOr<std::vector<WorldInfo>> ListWorlds() const;
  absl::Status DeleteWorld(const std::string& world) const;
  // Runs one tick of a stepped world, and returns its number.
  absl::StatusOr<uint64_t> Step(const std::string& world) const;
  absl::StatusOr<StepResult> Step(const std::string& world, const TickInput& input) const;
  absl::StatusOr<FinishResult> FinishStep(const std::string& world, std::span<const Correction> corrections,
                                          uint64_t call = 0) const;
  // However often a step with this number is sent, it runs once, and each gets the same answer.
  uint64_t NewCall() const;

  // An answer for each query, with the nearest hit first.
  absl::StatusOr<std::vector<absl::StatusOr<std::vector<Hit>>>> FindHits(const std::string& world,
                                                                         std::span<const HitQuery> queries) const;
  absl::StatusOr<std::vector<absl::StatusOr<Location>>> Locate(const std::string& world,
                                                               std::span<const LocateQuery> queries) const;
  // Each of `set` replaces the one of its name.
  absl::Status SetObstacles(const std::string& world, std::span<const Obstacle> set,
                            std::span<const std::string> remove = {}) const;

  // A `character` of 0 is the whole world. A snapshot is the bytes of its file.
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

  // Batches of one.
  absl::StatusOr<CharacterId> Spawn(const std::string& world, const NewCharacter& character) const;
  absl::Status Despawn(const std::string& world, CharacterId character) const;
  absl::Status Send(const std::string& world, CharacterId character, std::vector<Command> commands) const;

  // The character as of the last tick.
  absl::StatusOr<CharacterState> GetCharacter(const std::string& world, CharacterId character) const;
  absl::StatusOr<Explanation> Explain(const std::string& world, CharacterId character) const;

  // Makes the blackboard if it is new, and sets the parameters of those names in every character bound to it, or in
  // none.
  absl::Status WriteBlackboard(const std::string& world, const std::string& blackboard,
                               const std::vector<SetParameter>& values) const;
  absl::StatusOr<std::vector<SetParameter>> GetBlackboard(const std::string& world,
                                                          const std::string& blackboard) const;
  // Its characters keep their parameters.
  absl::Status DeleteBlackboard(const std::string& world, const std::string& blackboard) const;

  // Sets or restricts what the subscribers of that name see, present and future; or with an empty one, all that have no
  // rule of their own. Without a rule, it takes theirs away.
  absl::Status SetView(const std::string& world, const std::string& subscriber,
                       const std::optional<ViewRule>& rule) const;
  // Ends the streams of that name. Its tokens that were issued before now no longer open this world.
  absl::Status Eject(const std::string& world, const std::string& subscriber, const std::string& reason = "") const;

  // Of one world, with its subscribers and its last ticks; or without a name, of all.
  absl::StatusOr<ServerStatus> GetStatus(const std::string& world = "") const;
  // Has the server read its files again, and its characters go on with them. After any error in them, nothing changes.
  absl::StatusOr<ReloadedAssets> ReloadAssets() const;
  // The steps of `posecast move`: see control.proto.
  absl::StatusOr<std::string> ExportWorld(const std::string& world, const std::string& destination) const;
  absl::Status ImportWorld(const std::string& world, const std::string& checkpoint) const;
  absl::Status FinishExport(const std::string& world) const;

 private:
  std::shared_ptr<internal::Connection> connection_;
  std::string route_;
};

}  // namespace posecast
