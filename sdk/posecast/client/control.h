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
#include "posecast/wire/shot.h"
#include "posecast/wire/status.h"
#include "posecast/wire/tick.h"

namespace posecast {

namespace internal {
class AnyQuery;
class Connection;
}  // namespace internal

struct ControlOptions {
  Credentials credentials;
  // How long to keep retrying a call while the server is unavailable. To survive a server's restart, make this
  // longer than the restart takes.
  double retry_seconds = 2;
};

// A game server's input to one tick of a stepped world. The spawns, commands and despawns apply in that order.
struct TickInput {
  std::vector<NewCharacter> spawns;
  std::vector<CharacterCommands> commands;
  std::vector<CharacterId> despawns;
  uint64_t confirmed_tick = 0;  // No event of this tick or an earlier one is delivered again after a rollback.
  bool hold = false;            // Stops the tick halfway, before history and clients see it, until FinishStep().
  uint64_t call = 0;            // An idempotency key from NewCall(). Set it if you may retry the step yourself.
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
  std::vector<Strike> retracted_strikes;  // Strikes that were reported before a rollback, and no longer happen.
};

// The client of a game server: it owns worlds and drives their characters. Calls block for one round trip, and may
// be made from several threads at once. All but CreateWorld and DeleteWorld are retried if the connection breaks,
// and none applies twice.
//
// Spawn(), Despawn() and Send() take batches. A whole batch takes effect on the next tick, and is atomic for each
// character. The outer status reports a failure of the whole call, such as an unknown world. The vector inside it has
// one result for each entry of the batch, in order.
class ControlClient {
 public:
  // Does not connect until the first call.
  explicit ControlClient(const std::string& address, const ControlOptions& options = {});

  // Sets the token that later calls send. It also applies to the client's copies.
  void SetToken(std::string token) const;
  // Returns a copy of this client for use behind a proxy. The proxy routes the copy's calls that name no world, such as
  // AddGraph(), to the server that hosts `world`.
  ControlClient RoutedBy(const std::string& world) const;

  absl::StatusOr<std::vector<GraphInfo>> ListGraphs() const;
  // Adds a graph from a graph file's text, such as build::Graph makes, and returns its warnings. Paths in the text are
  // resolved as if it were the file NAME.graph.json in the server's folder. They may refer only to rigs and graphs that
  // the server has loaded.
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
  // Returns a new idempotency key, for TickInput::call or FinishStep(). A step that is sent again with the same key
  // runs only once, and gets the same answer.
  uint64_t NewCall() const;

  // Tests rays and overlaps against hitboxes, now or in the recent past. Returns each query's hits, nearest first.
  absl::StatusOr<std::vector<absl::StatusOr<std::vector<Hit>>>> FindHits(const std::string& world,
                                                                         std::span<const HitQuery> queries) const;
  // Does the same, and also says why each query hit or missed. That takes several times as long.
  absl::StatusOr<std::vector<absl::StatusOr<ExplainedHits>>> ExplainHits(const std::string& world,
                                                                         std::span<const HitQuery> queries) const;
  // Returns the world's latest queries and swings whose numbers are above `after`, for a tool to draw. The world keeps
  // them for only a few seconds after each call.
  absl::StatusOr<RecentShots> ListShots(const std::string& world, uint64_t after = 0,
                                        bool with_obstacles = false) const;
  // Pauses, steps or moves the world that `posecast replay` serves, and returns where it is.
  absl::StatusOr<ReplayState> ControlReplay(const std::string& world, const ReplayControl& control = {}) const;
  // Returns where each query's character was at the query's time, with the joints, sockets and hitboxes asked for.
  absl::StatusOr<std::vector<absl::StatusOr<Location>>> Locate(const std::string& world,
                                                               std::span<const LocateQuery> queries) const;
  // Changes the scenery that stops ragdolls and hits. Each obstacle in `set` replaces any that has its name.
  absl::Status SetObstacles(const std::string& world, std::span<const Obstacle> set,
                            std::span<const std::string> remove = {}) const;

  // These two save and restore one character, or the whole world if `character` is 0. A snapshot is the bytes of a
  // snapshot file.
  absl::StatusOr<std::string> SaveSnapshot(const std::string& world, CharacterId character = 0) const;
  absl::Status LoadSnapshot(const std::string& world, const std::string& snapshot, CharacterId character = 0) const;
  // A hash of the state at the end of `tick`.
  struct StateHash {
    uint64_t tick;
    uint64_t hash;
  };
  // Hashes the state of one character, or of the whole world if `character` is 0, to compare with another run.
  absl::StatusOr<StateHash> Hash(const std::string& world, CharacterId character = 0) const;

  absl::StatusOr<std::vector<absl::StatusOr<CharacterId>>> Spawn(const std::string& world,
                                                                 std::span<const NewCharacter> characters) const;
  absl::StatusOr<std::vector<absl::Status>> Despawn(const std::string& world,
                                                    std::span<const CharacterId> characters) const;
  // Queues commands for characters. They apply on the next tick, unless their entry names a later one.
  absl::StatusOr<std::vector<absl::Status>> Send(const std::string& world,
                                                 std::span<const CharacterCommands> batch) const;

  // These three send a batch with one entry, and return its result.
  absl::StatusOr<CharacterId> Spawn(const std::string& world, const NewCharacter& character) const;
  absl::Status Despawn(const std::string& world, CharacterId character) const;
  absl::Status Send(const std::string& world, CharacterId character, std::vector<Command> commands) const;

  // Returns the character as of the last tick. Commands that wait for the next tick do not show.
  absl::StatusOr<CharacterState> GetCharacter(const std::string& world, CharacterId character) const;
  // Returns the states, layers and clips that make up the character's pose, and for each transition out of an active
  // state, which of its conditions hold.
  absl::StatusOr<Explanation> Explain(const std::string& world, CharacterId character) const;

  // Writes to a blackboard, a named set of shared values, and creates the blackboard if it is new. Each value sets the
  // parameter of the same name in every bound character. If any character rejects a value, nothing is written.
  absl::Status WriteBlackboard(const std::string& world, const std::string& blackboard,
                               const std::vector<SetParameter>& values) const;
  absl::StatusOr<std::vector<SetParameter>> GetBlackboard(const std::string& world,
                                                          const std::string& blackboard) const;
  // Removes a blackboard. The characters that were bound to it keep their parameters.
  absl::Status DeleteBlackboard(const std::string& world, const std::string& blackboard) const;

  // Sets the rule for what every present and future stream named `subscriber` sees. An empty name sets the default for
  // subscribers that have no rule of their own. Passing std::nullopt removes the rule.
  absl::Status SetView(const std::string& world, const std::string& subscriber,
                       const std::optional<ViewRule>& rule) const;
  // Ends every stream named `subscriber`. Tokens that were issued to that name earlier no longer open this world.
  absl::Status Eject(const std::string& world, const std::string& subscriber, const std::string& reason = "") const;

  // Returns the server's status, with `world` in detail. If `world` is empty, it has a summary of every world instead.
  absl::StatusOr<ServerStatus> GetStatus(const std::string& world = "") const;
  // Makes the server read its files again, and move its characters to the graphs that have changed. If any file has an
  // error, nothing changes.
  absl::StatusOr<ReloadedAssets> ReloadAssets() const;
  // These three move a world to another server, as `posecast move` does. ExportWorld() stops the world and returns its
  // checkpoint, ImportWorld() starts it on the destination, and FinishExport() discards the source's copy.
  // control.proto describes each step.
  absl::StatusOr<std::string> ExportWorld(const std::string& world, const std::string& destination) const;
  absl::Status ImportWorld(const std::string& world, const std::string& checkpoint) const;
  absl::Status FinishExport(const std::string& world) const;

 private:
  friend class internal::AnyQuery;

  std::shared_ptr<internal::Connection> connection_;
  std::string route_;  // The world that RoutedBy() was given.
};

}  // namespace posecast
