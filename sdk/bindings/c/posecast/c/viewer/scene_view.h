// Presents a Scene and its characters as the structs of scene.h. views.h says how long such views are good for.
#pragma once

#include <vector>

#include "posecast/c/internal/views.h"
#include "posecast/c/scene.h"
#include "posecast/playback/scene.h"

namespace posecast::c {

// Presents a Scene as a posecast_scene.
class SceneView {
 public:
  const posecast_scene* Update(const Scene& scene, const Axes& axes);

 private:
  posecast_scene view_{};
  std::vector<posecast_character> characters_;
  EventsView events_;
  EventsView retracted_;
  std::vector<Event> begins_;  // The events that began the open windows.
  EventsView begin_views_;
  std::vector<posecast_window> windows_;
};

// Presents a character's Facts, morph targets and parts as a posecast_facts.
class FactsView {
 public:
  const posecast_facts* Update(const Character& character, const Axes& axes);

 private:
  posecast_facts view_{};
  std::vector<posecast_active_state> states_;
  std::vector<SetParameter> parameters_;  // The parameters, in the caller's axes.
  std::vector<posecast_parameter> parameter_views_;
  std::vector<posecast_named_number> curves_;
  std::vector<posecast_named_number> body_groups_;
  std::vector<posecast_named_number> morphs_;
  std::vector<const char*> hidden_parts_;
};

}  // namespace posecast::c
