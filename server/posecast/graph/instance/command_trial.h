// Tries a character's waiting commands before the tick, so that their sender hears of a failure straight away.
#pragma once

#include <optional>

#include <absl/status/status.h>

#include "posecast/graph/instance/instance.h"

namespace posecast::graph {

// Tells whether a character's waiting commands will all apply, by applying them to a copy of its state.
//
// A trial remembers the state that the accepted commands lead to, so that a long list is not applied again for each
// command that joins it. Discard the trial when the character's state changes, or its commands are cleared. Only one
// thread may use a trial at a time.
class CommandTrial {
 public:
  // Returns the error of the first command that would fail. The first `accepted` commands in the list have passed an
  // earlier check. `seconds` is the length of a tick.
  absl::Status Check(const Instance& instance, const ResolvedCommands& commands, size_t accepted, double seconds);
  // Does the same as Check without remembering anything, which is cheaper for a short list.
  static absl::Status CheckOnce(const Instance& instance, const ResolvedCommands& commands, double seconds,
                                Workspace& workspace);

 private:
  std::optional<InstanceState> state_;  // The copy, in the middle of its tick. It is empty until the first check.
  Workspace workspace_;                 // The workspace of that tick.
  size_t applied_ = 0;                  // How many commands of the list the copy has had.
};

}  // namespace posecast::graph
