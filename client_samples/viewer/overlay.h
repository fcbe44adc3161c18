#pragma once

#include <map>
#include <string>

#include "posecast/playback/scene.h"
#include "viewer/camera.h"
#include "viewer/settings.h"
#include "viewer/wardrobe.h"

namespace viewer {

// Lines and labels over the picture: skeletons, hitboxes, and events as they fire.
class Overlay {
 public:
  // With every advance of the scene.
  void Watch(const posecast::Scene& scene, double seconds);
  // Also shows what has no mesh to show it: by its skeleton, or its clip's name.
  void Draw(const posecast::Scene& scene, Wardrobe& wardrobe, const Camera& camera, const Settings& settings) const;

 private:
  std::map<std::pair<posecast::CharacterId, std::string>, double> flashes_;  // When each last fired.
  double now_ = 0;
};

}  // namespace viewer
