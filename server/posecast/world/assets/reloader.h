// Moves a world's characters to the new versions of their graphs, after a reload or a restore.
#pragma once

#include <memory>
#include <vector>

#include <absl/status/status.h>

#include "posecast/graph/catalog.h"
#include "posecast/world/commands/queue_mark.h"

namespace posecast::world_internal {

class Blackboards;
class Checkpoints;
class CommandTrials;
class WorldAssets;
class WorldLog;

// Switches a world to another edition of its catalog. It runs on the world's thread.
//
// A character moves to the catalog's version of its graph by an *upgrade*: a graph command that waits for the tick like
// any other. Upgrades are queued only when the next command is sent or the next tick begins, so that the world can
// still be saved until then.
//
// A log leaves out refused calls, so its replay may queue the upgrades later than the logged world did. Upgrades that
// only refused calls have caused therefore stay uncommitted, and are undone if the world changes before they are
// committed.
class Reloader {
 public:
  Reloader(WorldAssets& assets, CharacterTable& characters, const Blackboards& blackboards, CommandTrials& trials,
           Checkpoints& checkpoints, WorldLog& log)
      : assets_(assets),
        characters_(characters),
        blackboards_(blackboards),
        trials_(trials),
        checkpoints_(checkpoints),
        log_(log) {}

  // Implements World::Reload.
  absl::Status Reload(std::shared_ptr<const graph::Catalog> catalog);
  // Records that some characters may need an upgrade, as they may after a restore.
  void MarkOutdated() { may_be_outdated_ = true; }

  // Queues an upgrade for each character that needs one. Call it before checking any command.
  void QueueUpgrades() {
    if (may_be_outdated_) QueueForEachOutdated();
  }
  // Makes the queued upgrades final. Call it when a command has been accepted, or a tick begins.
  void CommitUpgrades() { uncommitted_.clear(); }
  // Removes the upgrades that are not committed, to be queued again later. Call it for any change to the world that
  // would make a later upgrade differ from one that is queued now.
  void UndoUpgrades();

 private:
  // Does the work of QueueUpgrades(): scans all characters, and queues an uncommitted upgrade for each outdated one.
  void QueueForEachOutdated();

  WorldAssets& assets_;
  CharacterTable& characters_;
  const Blackboards& blackboards_;
  CommandTrials& trials_;
  Checkpoints& checkpoints_;
  WorldLog& log_;
  bool may_be_outdated_ = false;
  std::vector<QueueMark> uncommitted_;  // Where each upgraded character's commands ended before its upgrade.
};

}  // namespace posecast::world_internal
