// Applies the entries of a log or a journal to a world, and checks each tick against what was logged. It is for
// Posecast's own replays and restarts, and may change in any release.
#pragma once

#include <memory>
#include <optional>

#include "posecast/world/world.h"

namespace posecast::v1 {
class LogEntry;
class LogEntry_EndTick;  // NOLINT(readability-identifier-naming)
class LogEntry_Start;    // NOLINT(readability-identifier-naming)
}  // namespace posecast::v1

namespace posecast {

// The first tick of a replay that was not as it was logged.
struct ReplayDifference {
  enum class Cause : uint8_t {
    kUnknown,        // The same release and assets gave another state, which should never happen.
    kOtherAssets,    // The log's pack is missing, and the graphs, rigs and models are not known to be the same.
    kCorrectedRule,  // The log is from an earlier release, and a rule has been corrected since.
  };

  uint64_t tick;
  Cause cause;
};

class LogPlayer {
 public:
  // Makes the world that a log or a checkpoint starts with. It runs on the edition of the assets that it had, if the
  // catalog can find that one, and otherwise on the catalog's own.
  static absl::StatusOr<std::unique_ptr<World>> Begin(const v1::LogEntry_Start& start,
                                                      std::shared_ptr<const graph::Catalog> catalog, WorldHost host);

  // Takes any kind of entry but a graph. Once a tick has differed, commands may well fail, so that is then
  // no error.
  absl::Status Apply(const v1::LogEntry& entry, World& world);

  void NoteDifference(const ReplayDifference& difference) { difference_ = difference_.value_or(difference); }
  const std::optional<ReplayDifference>& difference() const { return difference_; }

 private:
  static absl::Status Restore(const v1::SavedWorld& message, bool was_rollback, World& world);
  absl::Status Dispatch(const v1::LogEntry& entry, graph::HashScheme scheme, World& world);
  void EndTick(const v1::LogEntry_EndTick& logged, graph::HashScheme scheme, World& world);

  std::optional<ReplayDifference> difference_;
};

}  // namespace posecast
