// The `scale` benchmark: how the crowd's time changes with threads, with its size, and when it is split among worlds.

#include <tbb/task_arena.h>

#include "bench/peers/comparison.h"
#include "bench/workloads.h"
#include "posecast/base/status_macros.h"

namespace posecast::bench {
namespace {

constexpr int kSmallWorld = 20;

void TickAndPose(std::vector<World>& worlds) {
  for (World& world : worlds) {
    world.Step();
    PoseInModelSpace(world);
  }
}

}  // namespace

Figures Scale(const Options& options) {
  POSECAST_ASSIGN(std::vector<World> usual, MakeCrowds(options.rig, 1, options.characters));
  POSECAST_ASSIGN(std::vector<World> shared, MakeCrowds(options.rig, 1, options.characters));
  POSECAST_ASSIGN(std::vector<World> large, MakeCrowds(options.rig, 1, 10 * options.characters));
  POSECAST_ASSIGN(std::vector<World> small, MakeCrowds(options.rig, options.characters / kSmallWorld, kSmallWorld));
  tbb::task_arena one(1);
  tbb::task_arena two(2);
  const auto on = [](tbb::task_arena& threads, std::vector<World>& worlds) {
    return [&] { threads.execute([&] { TickAndPose(worlds); }); };
  };
  const std::vector<std::function<void()>> tasks = {on(one, usual), on(two, shared), on(one, large), on(one, small)};
  TimeInterleaved(tasks, 40);  // Fills the worlds' histories before they are timed.
  const std::vector<double> times = TimeInterleaved(tasks, 41);
  return std::vector<Figure>{
      {"scale.ns", times[0] / options.characters, "ns a character on crowd, on one thread"},
      {"scale.two_threads", times[0] / times[1], "times as fast on two"},
      {"scale.tenfold_crowd", times[2] / 10 / times[0], "times as long a character, in a crowd ten times the size"},
      {"scale.small_worlds", times[3] / times[0], "times as long, in worlds of 20"}};
}

}  // namespace posecast::bench
