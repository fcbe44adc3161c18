#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "posecast/rig/rig.h"

namespace posecast::studio {

// A character at one moment, and what led up to it: all that the page shows of it.
struct Shot {
  static constexpr size_t kMostEvents = 100;
  static constexpr size_t kMostTrail = 300;

  struct Logic {
    CharacterState state;
    Explanation explanation;
  };

  // These forget the oldest.
  void AddEvent(Event event);
  void AddToTrail(const glm::dvec3& position);

  double tick = 0;
  double tick_rate = 30;
  uint64_t rig = 0;  // Its id.
  Placement placement;
  std::vector<glm::mat4> joints;  // In character space.
  std::deque<glm::dvec3> trail;
  std::deque<Event> events;
  std::optional<Logic> logic;
};

// The trail is the clip's root motion. Without a clip, the rest pose.
Shot ShotOfClip(const Rig& rig, const RigClip* clip, double time);

}  // namespace posecast::studio
