// A world inside the game's own process and on its own thread, with no gRPC linked.
//
//   in_process FOLDER

#include <iostream>

#include "posecast/folder/graph_folder.h"
#include "posecast/world/world.h"
#include "usage.h"

int main(int argc, char** argv) try {
  ExitWithUsageOnFlag(argc, argv, "in_process FOLDER");
  const auto folder = posecast::GraphFolder::Load(argc > 1 ? argv[1] : ".").value();
  auto world =
      posecast::World::Create(folder->catalog(), {.tick_rate = 30}, {.threads = posecast::CallersThread}).value();
  const posecast::CharacterId hero = world.Spawn({.graph = "mannequin", .parameters = {{"roll", true}}}).value();
  for (int tick = 0; tick < 30; ++tick) {
    world.Step();
    for (const posecast::Event& event : world.Report().events)
      std::cout << event.name << ' ' << NameOf(event.phase) << '\n';
  }

  // Shoots from the side, at where the hero was a quarter of a second ago.
  const posecast::SecondsAgo then{0.25};
  const glm::dvec3 hips = world.Locate({hero, then, {"hips"}}).value().joints[0].position;
  const auto hits = world.FindHits({posecast::Ray{hips + glm::dvec3(5, 0, 0), {-1, 0, 0}}, then}).value();
  for (const posecast::Hit& hit : hits)
    std::cout << "The shot hits its " << hit.hitbox << ", " << hit.distance << " m away.\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
