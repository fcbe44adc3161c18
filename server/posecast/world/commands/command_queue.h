// Where commands enter a world: it checks each call at once, and keeps the commands for the tick that they are for.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include <absl/status/status.h>

#include "posecast/wire/command.h"

namespace posecast::world_internal {

class AcceptedCalls;
class Blackboards;
class CharacterTable;
class Checkpoints;
class CommandTransaction;
class CommandTrials;
class IdNames;
class Reloader;
class Schedule;
class TickReporter;
class WorldAssets;
class WorldClock;
class WorldCommands;

// Accepts or refuses each call's commands as a whole. Commands for the next tick wait in their character's row of the
// table, and those for a later tick wait in the Schedule. It runs on the world's thread.
class CommandQueue {
 public:
  // The parts of the world that the queue uses.
  struct Dependencies {
    const WorldClock& clock;
    WorldAssets& assets;
    CharacterTable& characters;
    IdNames& id_names;
    Blackboards& blackboards;
    Schedule& schedule;
    CommandTrials& trials;
    Reloader& reloader;
    WorldCommands& world_commands;
    AcceptedCalls& accepted_calls;
    Checkpoints& checkpoints;
    TickReporter& reporter;
  };

  explicit CommandQueue(const Dependencies& uses) : uses_(uses) {}

  // These implement World's functions of the same names.
  absl::Status Send(CharacterId id, std::span<const Command> commands, uint64_t tick);
  absl::Status WriteBlackboard(const std::string& name, std::span<const SetParameter> values);
  absl::Status DeleteBlackboard(const std::string& name);

  // Finalizes every character's waiting commands for the tick that is about to begin. It queues any upgrades to
  // reloaded graphs, and then the scheduled commands that are due. A scheduled call that fails goes into the report.
  void CloseForTick();
  // Drops the waiting commands of a character that is about to be restored.
  void DropForRestore(size_t index);
  // Replaces the blackboards and the schedule with a saved world's. Call it when that world's characters are restored.
  void Restore(const Blackboards& blackboards, const Schedule& schedule);

 private:
  // Checks the commands, and queues either all of them or none for the character's next tick.
  absl::Status QueueForNextTick(size_t index, std::span<const Command> commands);
  // The slow path of QueueForNextTick(), which handles commands of any kind by using a CommandTransaction.
  absl::Status QueueInTransaction(size_t index, std::span<const Command> commands);
  CommandTransaction BeginTransaction();
  // Drops the bookkeeping for the waiting calls: undo marks, trial copies and the prepared checkpoint. Call it once no
  // call can be undone or added.
  void ForgetWaitingCalls();

  Dependencies uses_;
};

}  // namespace posecast::world_internal
