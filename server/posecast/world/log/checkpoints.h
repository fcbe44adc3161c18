// Checkpoints: copies of a world that a log or a server's journal continues from. Unlike a snapshot, a checkpoint also
// has the world's options, and can be taken while calls wait for the next tick.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <absl/status/status.h>

#include "posecast/world/log/world_log.h"
#include "posecast/world/rollback/world_data.h"

namespace posecast::v1 {
class LogEntry_Start;  // NOLINT(readability-identifier-naming)
}

namespace posecast::world_internal {

class IdNames;
class Saver;
class WorldAssets;
class WorldClock;

// Takes checkpoints of a world, on the world's thread.
//
// A call that waits for the next tick leaves the characters' saved state unchanged, but changes other state, such as
// blackboards, at once. So a checkpoint holds the world as it was before the waiting calls, followed by the log entries
// of those calls. That works only if Prepare() was called before the first waiting call.
class Checkpoints {
 public:
  // A function that writes a checkpoint. It owns a copy of the world, and may be called later on any thread.
  using Writer = std::function<void(v1::LogEntry_Start& out)>;

  Checkpoints(const WorldOptions& options, const WorldClock& clock, const WorldAssets& assets, const IdNames& id_names,
              const Saver& saver, WorldLog& log)
      : options_(options), clock_(clock), assets_(assets), id_names_(id_names), saver_(saver), log_(log) {}

  // Starts recording calls until the next tick begins, so that a checkpoint can include them. It does nothing if calls
  // are waiting already. A world whose game sends commands while each tick is held can be saved in no other way.
  void Prepare();
  // Returns whether Take() may be called: the last tick has ended, and any waiting calls have been recorded.
  bool CanTake() const;
  // Copies the world, which is quick, and returns a function that does the slow serialization. CanTake() must be true.
  Writer Take() const;
  // Implements World::Record: opens a log file, and writes a checkpoint as its first entry.
  absl::Status StartLogFile(const std::filesystem::path& file, bool records_queries);

  // Records a waiting call, if Prepare() has been called. `write` is an EntryWriter that fills in its log entry.
  void AddWaitingCall(const auto& write) {
    if (prepared_ != nullptr) KeepEntry(write);
  }
  // Undoes Prepare(). Call it when a tick begins, or the world changes in a way that the recorded calls do not
  // describe.
  void DropPreparation() { prepared_ = nullptr; }

 private:
  // A world as it was before its waiting calls, and those calls.
  struct Prepared {
    WorldData world;                         // Its characters are copied only when the checkpoint is taken.
    std::vector<std::string> waiting_calls;  // Each is a serialized v1::LogEntry.
    size_t waiting_bytes = 0;
  };

  // Serializes a waiting call into `prepared_`. Drops the preparation if the calls take too much memory.
  void KeepEntry(EntryWriter write);

  const WorldOptions& options_;
  const WorldClock& clock_;
  const WorldAssets& assets_;
  const IdNames& id_names_;
  const Saver& saver_;
  WorldLog& log_;
  std::unique_ptr<Prepared> prepared_;  // Null unless Prepare() is in effect.
};

}  // namespace posecast::world_internal
