// Dry-runs a character's queued commands before the tick, so that their sender gets any error straight away.
#pragma once

#include <optional>

#include <absl/status/status.h>

#include "posecast/graph/instance/instance.h"

namespace posecast::graph {

// Tells whether a character's waiting commands will all apply, by applying them to a copy of its state.
//
// A trial caches the state that results from the accepted commands, so that a long list is not reapplied each time that
// a command is added. Discard the trial when the character's state changes, or its commands are cleared. Only one
// thread may use a trial at a time.
class CommandTrial {
 public:
  // Returns the error of the first command that would fail. The first `accepted` commands in the list have passed an
  // earlier check. `seconds` is the length of a tick.
  absl::Status Check(const Instance& instance, const ResolvedCommands& commands, size_t accepted, double seconds);
  // Does the same as Check without caching anything, which is cheaper for a short list.
  static absl::Status CheckOnce(const Instance& instance, const ResolvedCommands& commands, double seconds,
                                Workspace& workspace);

 private:
  std::optional<InstanceState> state_;  // The copy, in the middle of its tick. It is empty until the first check.
  Workspace workspace_;                 // The workspace of that tick.
  size_t applied_ = 0;                  // How many commands of the list have been applied to `state_`.
};

}  // namespace posecast::graph
