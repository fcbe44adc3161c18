#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "posecast/wire/command.h"

namespace posecast {

// The client of a game server: it owns worlds and drives their characters. Calls block for one round trip, and may
// be made from several threads at once.
//
// A batch takes effect on one tick, the next, and is atomic for each character. The outer status is the call's, such
// as an unknown world; inside is one result for each entry, in order.
class ControlClient {
 public:
  // Connects at the first call.
  explicit ControlClient(const std::string& address);

  absl::StatusOr<std::vector<GraphInfo>> ListGraphs() const;

  absl::Status CreateWorld(const std::string& world, const WorldOptions& options = {}) const;
  absl::StatusOr<std::vector<WorldInfo>> ListWorlds() const;
  absl::Status DeleteWorld(const std::string& world) const;
  // Runs one tick of a stepped world, and returns its number.
  absl::StatusOr<uint64_t> Step(const std::string& world) const;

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

 private:
  class Connection;

  std::shared_ptr<const Connection> connection_;
};

}  // namespace posecast
