// The `graph` benchmark: how long a graph of 2,000 nodes takes to compile, and whether a tick pays for the parts of it
// that are not running.
#include <fmt/format.h>

#include "bench/bench.h"
#include "harness/worlds.h"
#include "posecast/base/status_macros.h"
#include "posecast/builder/graph.h"
#include "posecast/diagnostics/diagnostics.h"
#include "posecast/import/loader.h"
#include "posecast/world/world.h"

namespace posecast::bench {
namespace {

// Each state counts itself, its layers, a blend and its five clips, and a layer's machine with two states and a clip.
constexpr int kNodesInState = 12;
constexpr int kManyStates = (2000 + kNodesInState - 1) / kNodesInState;
constexpr int kTickingCharacters = 100;

build::Pose StatePose(const Rig& rig, int state) {
  const auto clip = [&](int index) { return rig.clips[(state + index) % rig.clips.size()].name; };
  build::Blend1d blend(fmt::format("clamp(speed * {}, 0, 4)", 1 + state % 3));
  for (int point = 0; point < 5; ++point) blend.Point(point, clip(point));
  return build::Layers(blend).Layer(
      build::Layer("", build::Machine("off")
                           .Name(fmt::format("action{}", state))
                           .State("off", build::State())
                           .State("on", build::Clip(clip(5)).Loop(false))
                           .Transition(build::Transition("off", "on").When("act && speed < 3").Duration(0.1))
                           .Transition(build::Transition("on", "off").When("finished").Duration(0.2))));
}

std::string LargeGraphText(const std::filesystem::path& rig_path, const Rig& rig, int states) {
  build::Machine machine("0");
  for (int state = 0; state < states; ++state) {
    machine.State(std::to_string(state), StatePose(rig, state));
    for (const int step : {1, 2, 7}) {
      machine.Transition(build::Transition(std::to_string(state), std::to_string((state + step) % states))
                             .When(fmt::format("act && move == {} && speed > 0.5", step))
                             .Duration(0.2));
    }
  }
  return build::Graph(rig_path.filename().string())
      .Parameter("speed", build::Parameter(ParameterType::kFloat).Default(1.5))
      .Parameter("move", ParameterType::kInt)
      .Parameter("act", ParameterType::kTrigger)
      .Pose(machine)
      .ToJson();
}

}  // namespace

Figures LargeGraph(const Options& options) {
  Diagnostics diagnostics;
  Loader loader;
  const std::shared_ptr<const Rig> rig = loader.LoadRig(options.rig, diagnostics);
  POSECAST_TRY(diagnostics.status());
  if (rig->clips.empty()) return absl::InvalidArgumentError("the rig has no clips");

  const auto compile = [&](const std::string& text) {
    auto catalog = std::make_shared<graph::Catalog>();
    if (const auto graph = loader.ReadGraph(text, options.rig.parent_path() / "large.graph.json", "large", diagnostics))
      catalog->Add("large", *graph, loader, diagnostics);
    return catalog;
  };
  const std::string large_text = LargeGraphText(options.rig, *rig, kManyStates);
  World large = test::NewWorld(compile(large_text), 30);
  World small = test::NewWorld(compile(LargeGraphText(options.rig, *rig, 2)), 30);
  POSECAST_TRY(diagnostics.status());
  for (int i = 0; i < kTickingCharacters; ++i) {
    for (World* world : {&large, &small}) POSECAST_TRY(world->Spawn({"large"}).status());
  }

  const auto tick = [](World& world) {
    return [&world] {
      for (int i = 0; i < 100; ++i) world.Step();
    };
  };
  const std::vector<double> times = TimeInterleaved({[&] { compile(large_text); }, tick(large), tick(small)}, 21);
  return std::vector<Figure>{{"graph.nodes", kManyStates * kNodesInState + 1, "nodes and states"},
                             {"graph.compile_ms", times[0] / 1e6, "ms to read its JSON and compile it"},
                             {"graph.tick_ratio", times[1] / times[2],
                              "times the cost of a tick of two such states, with the same one active"}};
}

}  // namespace posecast::bench
