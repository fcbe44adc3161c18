// The bookkeeping that follows each call that has left something waiting for the next tick.
#pragma once

#include "posecast/world/assets/world_assets.h"
#include "posecast/world/log/checkpoints.h"
#include "posecast/world/log/world_log.h"
#include "posecast/world/tick/world_clock.h"

namespace posecast::world_internal {

// Notifies the clock, the assets, the log and the checkpoints of each accepted call: a spawn, a despawn, commands or a
// change to a blackboard. It runs on the world's thread, and is inline because every Send ends in it.
class AcceptedCalls {
 public:
  AcceptedCalls(WorldClock& clock, WorldAssets& assets, WorldLog& log, Checkpoints& checkpoints)
      : clock_(clock), assets_(assets), log_(log), checkpoints_(checkpoints) {}

  // Records one accepted call. `write` is an EntryWriter that fills in the call's log entry, and may be called twice or
  // not at all.
  void Add(const auto& write) {
    clock_.NoteWaitingCall();
    assets_.NoteCatalogUsed();
    log_.Add(write);
    checkpoints_.AddWaitingCall(write);
  }

 private:
  WorldClock& clock_;
  WorldAssets& assets_;
  WorldLog& log_;
  Checkpoints& checkpoints_;
};

}  // namespace posecast::world_internal
