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
  // Notes the scene's new events. Call this after every advance of the stream, with the seconds that it advanced by.
  void RecordEvents(const posecast::Scene& scene, double seconds);
  // Draws what the settings ask for. A character without a mesh is always shown, by its skeleton or its clip's name.
  void Draw(const posecast::Scene& scene, MeshCache& meshes, const Camera& camera, const Settings& settings) const;

 private:
  // When each character's recent events last fired, by the events' names.
  std::map<std::pair<posecast::CharacterId, std::string>, double> flashes_;
  double now_ = 0;
};

}  // namespace viewer
