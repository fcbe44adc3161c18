// The data from which the page draws a character, whether it comes from the preview, a clip or a live server.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "posecast/rig/rig.h"

namespace posecast::studio {

// Holds all that the page shows of a character at one moment, with its recent events and the path that it has
// travelled.
struct DisplayFrame {
  static constexpr size_t kMaxEvents = 100;
  static constexpr size_t kMaxPathPoints = 300;

  // The state of the character's graph: its parameters, active states, node weights and pending transitions.
  struct LogicState {
    CharacterState state;
    Explanation explanation;
  };

  // Hides the parts that the rig hides by default.
  void HidePartsOf(const RigInfo& info);
  // Adds an event, and drops the oldest if there are then more than kMaxEvents.
  void AddEvent(Event event);
  // Adds a point to the path, unless the path already ends there. Drops the oldest point if there are too many.
  void AddToRootPath(const glm::dvec3& position);

  double tick = 0;
  double tick_rate = 30;
  uint64_t rig = 0;  // The id of the character's rig, or 0 if there is no pose to draw.
  Placement placement;
  std::vector<glm::mat4> joints;  // Each joint's matrix, in character space.
  std::vector<float> morph_weights;
  std::vector<std::string> hidden_parts;
  std::deque<glm::dvec3> root_path;  // The character's recent positions in the world, oldest first.
  std::deque<Event> events;
  std::optional<LogicState> logic;  // The graph's state. It is empty for a frame that no graph made.
};

// Samples `clip` at `time`, in seconds, and returns the frame. Its path is the whole clip's root motion. A null `clip`
// gives the rest pose.
DisplayFrame FrameOfClip(const Rig& rig, const RigClip* clip, double time);

}  // namespace posecast::studio
