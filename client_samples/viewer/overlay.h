// The viewer's debug drawing.
#pragma once

#include <map>
#include <string>

#include "posecast/playback/scene.h"
#include "viewer/camera.h"
#include "viewer/mesh_cache.h"
#include "viewer/settings.h"

namespace viewer {

// Draws lines and labels over the rendered frame: skeletons, hitboxes, and events as they fire.
class Overlay {
 public:
  // Records the scene's new events for Draw(). Call it after each Stream::Advance(), with the same `seconds`.
  void RecordEvents(const posecast::Scene& scene, double seconds);
  // Draws what the settings ask for. A character without a mesh is always shown, by its skeleton or its clip's name.
  void Draw(const posecast::Scene& scene, MeshCache& meshes, const Camera& camera, const Settings& settings) const;

 private:
  // The time at which each recent event last fired, keyed by its character and its name.
  std::map<std::pair<posecast::CharacterId, std::string>, double> flashes_;
  double now_ = 0;  // The overlay's clock, in seconds.
};

}  // namespace viewer
