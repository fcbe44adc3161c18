// A walk and a run blended, under a looping upper-body layer, to model space for all joints.

#include <fmt/format.h>

#include "bench/bench.h"
#include "bench/workloads.h"
#include "oracle/oracle.h"
#include "posecast/wire/internal/try.h"
#include "posecast/world/world.h"

namespace posecast::bench {
namespace {

constexpr int kCharacters = 10'000;
constexpr int kRounds = 41;
constexpr double kMostErrorMetres = 0.002;

double WorstError(const World& world, Oracle& oracle) {
  double worst = 0;
  std::vector<Operation> operations;
  world.Pose(world.characters(), [&](std::span<const uint32_t> which, PoseBatch& poses) {
    poses.ToModelSpace();
    for (int i = 0; i < poses.size(); ++i) {
      const std::span expected = oracle.ModelPose(world.Describe(world.characters()[which[i]], operations));
      for (int joint = 0; joint < poses.skeleton().size(); ++joint) {
        const double error = glm::distance(poses.Model(i, joint).translation, glm::vec3(expected[joint][3]));
        if (!(error <= worst)) worst = error;
      }
    }
  });
  return worst;
}

}  // namespace

Figures Crowd(const Options& options) {
  POSECAST_ASSIGN(World world, MakeCrowd(options.rig, kCharacters));
  // Until the history is full, a tick pays for the first touch of its memory.
  for (int tick = 0; tick < 2 * kTickRate; ++tick) world.Advance();
  const Skeleton& skeleton = world.rig(world.characters().front()).skeleton();
  Oracle oracle(skeleton);
  std::vector<std::vector<Operation>> operations(kCharacters);
  std::vector<Recipe> recipes(kCharacters);
  // Each pose is read, so that none can be optimized away.
  volatile float height = 0;

  const auto logic = [&] { world.Advance(); };
  const auto poses = [&] {
    world.Pose(world.characters(), [&](std::span<const uint32_t> /*which*/, PoseBatch& batch) {
      batch.ToModelSpace();
      for (int i = 0; i < batch.size(); ++i) height = batch.Model(i, skeleton.size() - 1).translation.y;
    });
  };
  // The baseline is handed its recipes: it pays for no graph logic.
  const auto describe = [&] {
    for (int i = 0; i < kCharacters; ++i) recipes[i] = world.Describe(world.characters()[i], operations[i]);
  };
  const auto baseline = [&] {
    for (const Recipe& recipe : recipes) height = oracle.ModelPose(recipe).back()[3].y;
  };
  const std::vector<double> times = Race({logic, poses, describe, baseline}, kRounds);

  const double error = WorstError(world, oracle);
  if (!(error <= kMostErrorMetres)) return absl::InternalError(fmt::format("the poses are {} m apart", error));
  const double total = (times[0] + times[1]) / kCharacters;
  return std::vector<Figure>{{"crowd.ns", total, "ns a character: the world's tick, and the pose in model space"},
                             {"crowd.logic_ns", times[0] / kCharacters, "of that, the tick"},
                             {"crowd.baseline_ns", times[3] / kCharacters, "the pose alone, with glm"},
                             {"crowd.speedup", times[3] / kCharacters / total, "times as fast"},
                             {"crowd.error_mm", 1000 * error, "mm between their joints, at worst"}};
}

}  // namespace posecast::bench
