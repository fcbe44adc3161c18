// The extension's two classes. Each pair of functions adds one to Godot, and removes it again.
#pragma once

namespace posecast::godot {

void RegisterPlayer();
void UnregisterPlayer();

void RegisterWorld();
void UnregisterWorld();

}  // namespace posecast::godot
