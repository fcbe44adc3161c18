// The worlds that `posecast simulate` runs a script in: one in this process, or one on a real server.
#pragma once

#include <memory>
#include <vector>

#include "posecast/cli/script.h"
#include "posecast/demo/stream_transport.h"

namespace posecast::cli {

// The simulated character after a tick, with the events that the tick delivered for it.
struct TickResult {
  Placement placement;
  std::vector<ActiveState> states;
  std::vector<Event> events;
  std::vector<glm::mat4> joints;  // Each joint's matrix, in character space.
  std::optional<ClipTime> clip;   // The clip to show, if the rig has no joints.
  std::vector<float> morph_weights;
};

// The interface through which `posecast simulate` drives a world, whether local or on a server. The script's characters
// have already been spawned, and each method refers to the main one.
class Simulation {
 public:
  virtual ~Simulation() = default;

  // Sends the character a command for the next tick.
  virtual absl::Status Send(const Command& command) = 0;
  // Runs one tick.
  virtual absl::StatusOr<TickResult> Step() = 0;
  // Returns the character's current state.
  virtual absl::StatusOr<CharacterState> Get() const = 0;
  // Returns which of the character's nodes have weight, and why each transition is not being taken.
  virtual absl::StatusOr<Explanation> Explain() const = 0;
};

// Makes a simulation whose world is in this process.
absl::StatusOr<std::unique_ptr<Simulation>> MakeLocalSimulation(const Script& script);
// Makes a simulation that starts a real server on loopback, drives it through a ControlClient, and decodes each tick
// from a stream that uses `encoding`.
absl::StatusOr<std::unique_ptr<Simulation>> MakeStreamedSimulation(const Script& script, Encoding encoding,
                                                                   StreamTransport transport);

}  // namespace posecast::cli
