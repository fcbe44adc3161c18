// A world's tick: the order in which its parts do their work, and the loop that advances every character's graph.
#pragma once

#include <optional>
#include <vector>

#include <absl/status/status.h>

#include "posecast/wire/command.h"
#include "posecast/world/bodies/derived_placements.h"
#include "posecast/world/hits/swing.h"
#include "posecast/world/threads.h"

namespace posecast::world_internal {

class CharacterTable;
class CommandQueue;
class Followers;
class HistoryRecorder;
class Ragdolls;
class Spawner;
class TickEvents;
class TickReporter;
class Weapons;
class WorldAssets;
class WorldClock;
class WorldCommands;
class WorldLog;

// The logged results of the second half of a tick, which come from poses and physics. Those are not bit-identical
// across machines, so a replay uses the logged results in place of its own.
struct LoggedResults {
  std::vector<Correction> placements;  // Where ragdolls and followers were put, sorted by character.
  // What weapons struck. The first release's logs do not record strikes. Without them, the weapons are swept again.
  std::optional<SwingStrikes> strikes;
  std::optional<std::vector<CharacterId>> face_up;  // The ragdolls that lay on their backs, sorted.
};

// Runs a world's ticks. It is called on the world's thread, and hands chunks of characters to the host's threads.
class TickRunner {
 public:
  // The parts of the world that a tick drives.
  struct Dependencies {
    const Threads& threads;
    WorldClock& clock;
    WorldAssets& assets;
    CharacterTable& characters;
    CommandQueue& commands;
    WorldCommands& world_commands;
    Spawner& spawner;
    Followers& followers;
    Ragdolls& ragdolls;
    Weapons& weapons;
    HistoryRecorder& recorder;
    TickEvents& events;
    TickReporter& reporter;
    WorldLog& log;
  };

  explicit TickRunner(const Dependencies& uses);

  // These implement World's functions of the same names. `logged` is empty unless a log is being replayed.
  void BeginTick();
  absl::Status Correct(const Correction& correction);
  void EndTick(const LoggedResults& logged);

 private:
  // Applies every character's waiting world commands, except those that must wait for its graph to advance.
  void ApplyWorldCommands();
  // Applies the world commands that ApplyWorldCommands() deferred.
  void ApplyRemainingWorldCommands();
  // Advances every character's graph, and collects the events.
  void AdvanceGraphs();
  // Advances the graphs of one chunk of characters, and writes the chunk into the history. It may run on any thread.
  // Characters from the index `first_spawned` on are new, and are written without advancing.
  void AdvanceChunk(size_t chunk, size_t first_spawned);
  // Records the windows and states of a character that has just advanced in `workspace`. It may run on any thread.
  void NoteActivity(Activity& activity, LiveCharacter& character, const graph::Workspace& workspace) const;
  // Frees the programs of earlier editions that nothing in the world points into any more.
  void ReleaseUnusedPrograms();
  // Moves ragdolls and then followers, since a follower may be attached to a ragdoll.
  void MoveBodies();
  // Logs the tick's derived placements, strikes and hashes, for a replay to reuse and check.
  void LogEndOfTick(const SwingStrikes& strikes);

  Dependencies uses_;
  DerivedPlacements derived_placements_;
};

}  // namespace posecast::world_internal
