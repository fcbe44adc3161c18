// world ASSETS
#include "posecast/world/world.h"

#include <iostream>

#include "posecast/folder/graph_folder.h"
#include "posecast/ragdoll/physics.h"
#include "posecast/world/replay.h"

int main(int /*argc*/, char** argv) {
  posecast::Diagnostics diagnostics;
  const auto folder = posecast::GraphFolder::Load(argv[1], diagnostics);
  if (folder == nullptr) return 1;
  posecast::World world(folder->catalog(), {}, {.physics = posecast::MakePhysics()});
  if (!world.Spawn({.graph = "mannequin"}).ok()) return 1;
  world.Advance();
  std::cout << world.rig(1).skeleton().size() << " joints\n";
}
