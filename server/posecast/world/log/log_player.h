// Applies the entries of a log or a journal to a world, and checks each tick against what was logged. It is for
// Posecast's own replays and restarts, and may change in any release.
#pragma once

#include <memory>
#include <optional>

#include "posecast/world/world.h"

namespace posecast::v1 {
class LogEntry;
class LogEntry_Start;  // NOLINT(readability-identifier-naming)
}  // namespace posecast::v1

namespace posecast {

// The first tick of a replay that differed from the log, and the likely reason.
struct ReplayDifference {
  enum class Cause : uint8_t {
    kUnknown,        // The same release and assets gave another state, which should never happen.
    kOtherAssets,    // The log's own asset pack is missing, and the assets used instead may not be the same.
    kCorrectedRule,  // The log is from an earlier release, whose animation logic has since been corrected.
  };

  uint64_t tick;
  Cause cause;
};

// Replays logged calls on a world, and remembers the first tick that came out differently. Use it on the world's
// thread.
class LogPlayer {
 public:
  // Makes the world that a log or a checkpoint starts with. The world uses the edition (version) of the assets that it
  // was logged with, if the catalog's archive can find that edition. Otherwise it uses `catalog` itself.
  static absl::StatusOr<std::unique_ptr<World>> Begin(const v1::LogEntry_Start& start,
                                                      std::shared_ptr<const graph::Catalog> catalog, WorldHost host);

  // Puts a world that Begin() made from `start` back as it was then.
  static absl::Status Rewind(const v1::LogEntry_Start& start, World& world);

  // Replays one entry, of any kind except `add_graph`. Once a tick has differed from the log, the world may well refuse
  // the calls that follow, so from then on its errors are ignored.
  absl::Status Apply(const v1::LogEntry& entry, World& world);

  // Notes a difference that the caller has found, unless there was an earlier one.
  void NoteDifference(const ReplayDifference& difference) { difference_ = difference_.value_or(difference); }
  const std::optional<ReplayDifference>& difference() const { return difference_; }

 private:
  // Calls the function of `world` that `entry` records.
  absl::Status RepeatCall(const v1::LogEntry& entry, World& world);
  // Ends the tick with the results in an `end_tick` entry, and compares the world's hashes with the entry's.
  void EndTick(const v1::LogEntry& entry, World& world);

  std::optional<ReplayDifference> difference_;
};

}  // namespace posecast
