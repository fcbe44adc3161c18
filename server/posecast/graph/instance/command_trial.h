#pragma once

#include <optional>

#include <absl/status/status.h>

#include "posecast/graph/instance/instance.h"

namespace posecast::graph {

// Tells whether a character's waiting orders will all apply, by applying them to a copy of the character.
//
// A trial remembers the state that the accepted orders lead to, so that a long list is not applied again for each
// order that joins it. That memory is good until the character's state changes, or its orders are cleared.
class CommandTrial {
 public:
  // `accepted` is how many of the orders in the list have passed before. `seconds` is the length of a tick.
  absl::Status Check(const Instance& instance, const ResolvedCommands& orders, size_t accepted, double seconds);
  // The same for a short list, without remembering anything.
  static absl::Status CheckOnce(const Instance& instance, const ResolvedCommands& orders, double seconds,
                                Workspace& workspace);

 private:
  std::optional<Instance> instance_;
  Workspace workspace_;
  size_t applied_ = 0;
};

}  // namespace posecast::graph
