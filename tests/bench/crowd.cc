// A walk and a run blended, under a looping upper-body layer, to model space for all joints.
#include <random>

#include <fmt/format.h>

#include "bench/bench.h"
#include "oracle/oracle.h"
#include "posecast/builder/graph.h"
#include "posecast/import/loader.h"
#include "posecast/wire/internal/try.h"
#include "posecast/world/world.h"

namespace posecast::bench {
namespace {

constexpr int kCharacters = 10'000;
constexpr int kRounds = 41;
constexpr double kMostErrorMetres = 0.002;

// The first of `names` that the rig has; failing those, any clip.
std::string ChooseClip(const Rig& rig, std::initializer_list<std::string> names, size_t fallback) {
  const auto* found = std::ranges::find_if(names, [&](const std::string& name) { return rig.FindClip(name); });
  return found != names.end() ? *found : rig.clips[fallback % rig.clips.size()].name;
}

std::string ChooseChest(const Skeleton& skeleton) {
  for (const char* name : {"DEF-spine.002", "chest", "spine"}) {
    if (skeleton.Find(name)) return name;
  }
  return skeleton[skeleton.size() / 4].name;
}

std::string CrowdGraph(const std::filesystem::path& rig_path, const Rig& rig) {
  const build::Blend gait(ChooseClip(rig, {"Walk_Loop", "Walk"}, 0), ChooseClip(rig, {"Jog_Fwd_Loop", "Run"}, 1),
                          "pace");
  build::Layer arms("", ChooseClip(rig, {"Pistol_Reload", "Reload"}, 2));
  return build::Graph(rig_path.filename().string())
      .Parameter("pace", ParameterType::kFloat)
      .Parameter("arms", ParameterType::kFloat)
      .Mask("crowd", {{ChooseChest(rig.skeleton()), 1}})
      .Pose(build::Layers(gait).Layer(arms.Weight("arms").Mask("crowd")))
      .ToJson();
}

absl::StatusOr<World> MakeCrowd(const std::filesystem::path& path) {
  Diagnostics diagnostics;
  Loader loader;
  const std::shared_ptr<const Rig> loaded = loader.LoadRig(path, diagnostics);
  POSECAST_TRY(diagnostics.status());
  if (loaded->clips.empty()) return absl::InvalidArgumentError("the rig has no clips");
  const auto catalog = std::make_shared<graph::Catalog>();
  const auto graph =
      loader.ReadGraph(CrowdGraph(path, *loaded), path.parent_path() / "crowd.graph.json", "crowd", diagnostics);
  if (graph != nullptr) catalog->Add("crowd", *graph, loader, diagnostics);
  POSECAST_TRY(diagnostics.status());

  World world(catalog, 30);
  std::mt19937 random(1);
  std::uniform_real_distribution<double> share(0.05, 0.95);
  for (int i = 0; i < kCharacters; ++i) {
    POSECAST_TRY(
        world.Spawn({.graph = "crowd", .parameters = {{"pace", share(random)}, {"arms", share(random)}}}).status());
  }
  world.Advance();
  // One tick at a rate of its own gives each character its own phase.
  for (const bool scatter : {true, false}) {
    for (const CharacterId id : world.characters()) {
      POSECAST_TRY(world.Send(id, {{SetRate{scatter ? 100 * share(random) : 1}}}));
    }
    world.Advance();
  }
  return world;
}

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
  POSECAST_ASSIGN(World world, MakeCrowd(options.rig));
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
