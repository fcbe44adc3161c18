// The worlds that `posecast simulate` runs a script in: one in this process, or one on a real server.
#pragma once

#include <memory>
#include <vector>

#include "posecast/cli/script.h"

namespace posecast::cli {

// The simulated character after a tick, with the events that the tick delivered for it.
struct TickResult {
  Placement placement;
  std::vector<ActiveState> states;
  std::vector<Event> events;
  std::vector<glm::mat4> joints;  // Each joint's matrix, in character space.
  std::optional<ClipTime> clip;   // The clip to show, if the rig has no joints.
};

// A world in which a script's characters have been spawned. Each call is about the script's main character.
class Simulation {
 public:
  virtual ~Simulation() = default;

  virtual absl::Status Send(const Command& command) = 0;
  // Runs one tick.
  virtual absl::StatusOr<TickResult> Step() = 0;
  virtual absl::StatusOr<CharacterState> Get() const = 0;
  virtual absl::StatusOr<Explanation> Explain() const = 0;
};

// Makes a simulation whose world is in this process.
absl::StatusOr<std::unique_ptr<Simulation>> MakeLocalSimulation(const Script& script);
// Makes a simulation that starts a real server on loopback. It drives that through the control client, and reads each
// tick from a stream of that encoding.
absl::StatusOr<std::unique_ptr<Simulation>> MakeStreamedSimulation(const Script& script, Encoding encoding);

}  // namespace posecast::cli
