#pragma once

#include <memory>
#include <vector>

#include "posecast/cli/script.h"

namespace posecast::cli {

// What a simulation's character looks like after a tick.
struct Observation {
  Placement placement;
  std::vector<ActiveState> states;
  std::vector<Event> events;
  std::vector<glm::mat4> joints;  // In character space.
  std::optional<ClipTime> clip;   // For a rig without joints.
};

// Where a simulation's one character is spawned.
class Stage {
 public:
  virtual ~Stage() = default;

  virtual absl::Status Send(const Command& command) = 0;
  virtual absl::StatusOr<Observation> Step() = 0;
  virtual absl::StatusOr<CharacterState> Get() const = 0;
  virtual absl::StatusOr<Explanation> Explain() const = 0;
};

// A world in this process.
absl::StatusOr<std::unique_ptr<Stage>> MakeLocalStage(const Script& script);
// A real server on loopback, driven by the control client and seen through the stream client.
absl::StatusOr<std::unique_ptr<Stage>> MakeStreamedStage(const Script& script, Encoding encoding);

}  // namespace posecast::cli
