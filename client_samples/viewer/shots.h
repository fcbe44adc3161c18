// Shows what an Inspector has heard: shots and obstacles in the scene, and a window that explains them.
#pragma once

#include "viewer/camera.h"
#include "viewer/inspector.h"

namespace viewer {

// Draws the world's obstacles, and the shots that came just before `tick`, which is the one on the screen. For a
// replay, it also draws the controls that pause, step and move it.
void DrawShots(Inspector& inspector, double tick, const Camera& camera);

}  // namespace viewer
