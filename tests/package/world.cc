// world ASSETS: uses the installed world library to run a character in this process, and counts its joints.
#include "posecast/world/world.h"

#include <iostream>

#include "posecast/folder/graph_folder.h"
#include "posecast/ragdoll/physics.h"
#include "posecast/world/replay.h"

int main(int /*argc*/, char** argv) {
  const auto folder = posecast::GraphFolder::Load(argv[1]).value();
  auto world = posecast::World::Create(folder->catalog(), {}, {.physics = posecast::MakePhysics()}).value();
  if (!world.Spawn({.graph = "mannequin"}).ok()) return 1;
  world.Step();
  std::cout << world.rig(1).skeleton().size() << " joints\n";
}
