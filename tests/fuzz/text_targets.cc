// The fuzz targets for graphs, rigs and expressions.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "formats/specimens.h"
#include "fuzz/exercise.h"
#include "fuzz/mutations.h"
#include "posecast/base/files.h"
#include "posecast/folder/edition.h"
#include "posecast/graph/expression/functions.h"
#include "posecast/graph/expression/syntax.h"
#include "posecast/import/loader.h"
#include "support/graphs/random_graph.h"

namespace posecast::fuzz {
namespace {

// Returns a loader that sees the input in place of one file of the specimens' project, and reads nothing outside that.
Loader WithDraft(const std::filesystem::path& file, std::string_view input) {
  Loader loader;
  loader.UseEditorFiles({file.parent_path(), {{file, std::string(input)}}});
  return loader;
}

std::filesystem::path ProjectFile(const std::string& name) {
  return canonical(test::SpecimenFolder() / "project") / name;
}

bool RunGraph(std::string_view input) {
  static const std::filesystem::path file = ProjectFile("main.graph.json");
  static const Loader imported = [] {
    Loader loader;
    Diagnostics diagnostics;
    loader.LoadGraph(file, diagnostics);
    return loader;
  }();
  Loader loader = WithDraft(file, input);
  loader.Reuse(imported);
  Diagnostics diagnostics(Diagnostics::Advice::kGiven);
  const auto catalog = std::make_shared<graph::Catalog>();
  if (!AddGraphFile(*catalog, "main", file, loader, diagnostics)) return false;
  Exercise(catalog);
  return true;
}

std::vector<std::string> GraphSeeds() {
  std::vector<std::string> seeds = {test::ReadSpecimen("project/main.graph.json")};
  const test::PuppetFolder folder("");
  for (uint32_t seed = 0; seed < 12; ++seed) {
    test::RandomGraphs(seed).WriteGraphs(folder);
    seeds.push_back(ReadWhole(folder.path() / "item.graph.json").value());
  }
  return seeds;
}

bool RunRig(std::string_view input) {
  static const std::filesystem::path file = ProjectFile("puppet.rig.json");
  Diagnostics diagnostics(Diagnostics::Advice::kGiven);
  const std::shared_ptr<const Rig> rig = WithDraft(file, input).LoadRig(file, diagnostics);
  if (rig != nullptr) Exercise(rig);
  return rig != nullptr;
}

std::vector<std::string> RigSeeds() {
  return {
      test::ReadSpecimen("project/puppet.rig.json"), test::ReadSpecimen("project/sprite.rig.json"),
      R"({"model": "puppet.glb", "scale": 0.5, "up": "+z", "forward": "+x", "handedness": "left", "animations": ["*.glb"],
              "root_axes": ["x", "y"], "fit_hitboxes": "skeleton", "ragdoll": {"generate_others": true, "bodies": {"head": {"mass": 5, "radius": 0.1}}},
              "clips": {"Travel": {"root_motion": true, "steady_root": true}}})",
      R"({"extends": "puppet.glb", "model": "puppet.glb", "hidden_parts": [], "animations": "puppet.glb",
              "retarget": [{"files": "*.glb", "joints": {"arm": "neck", "head": ""}, "hands_together": true}],
              "clips": {"Other": {"from": "Turn", "mirror": true, "root_motion": true}}})"};
}

// Tries the expression as a condition, a number, a target and an id, until a graph accepts it.
bool RunExpression(std::string_view input) {
  const std::string quoted = nlohmann::json(input).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  const auto runs = [&](std::string_view pose) {
    return RunGraph(fmt::format(R"({{"rig": "puppet.rig.json", "values": {{"twice": "x * 2"}},
        "parameters": {{"x": {{"type": "float"}}, "n": {{"type": "int"}}, "on": {{"type": "bool"}}, "mood": {{"type": "id"}},
                        "push": {{"type": "vector"}}, "aim": {{"type": "target"}}, "go": {{"type": "trigger"}}}},
        "pose": {}}})",
                                fmt::format(fmt::runtime(pose), quoted)));
  };
  return runs(
             R"({{"machine": {{"initial": "a", "states": {{"a": {{"pose": "A"}}}}, "transitions": [{{"from": "a", "to": "a", "when": {}}}]}}}})") ||
         runs(R"({{"blend": {{"from": "A", "to": "Travel", "by": {0}, "speed": {0}}}}})") ||
         runs(R"({{"two_bone_ik": {{"pose": "A", "joint": "hand", "target": {}}}}})") ||
         runs(R"({{"select": {{"by": {}, "options": [{{"is": "upper", "pose": "A"}}]}}}})");
}

// Returns a call of each function that takes only plain values, and some fixed expressions for the other
// features.
std::vector<std::string> ExpressionSeeds() {
  std::vector<std::string> seeds = {
      "on && !(x >= 2 || mood == 'a') ? go : peek(go)", "-x / twice + n * latch(push.y) - 1e3",
      "event('open', 'clip', 'all') && state_time > progress != finished", "at_joint('head', push)",
      "curve(x, 0, 1, 2, 3) + curve(x, 'in') + foot_progress('left_down') + clip_curve('glow')"};
  constexpr std::array kArguments = {"", "on", "n", "x", "mood", "push", "aim", "go"};
  for (const graph::Function& function : graph::Functions()) {
    std::vector<std::string_view> arguments;
    for (const auto& argument : function.arguments) {
      if (argument.type != ParameterType::kId) arguments.emplace_back(kArguments[static_cast<size_t>(argument.type)]);
    }
    if (graph::IsName(function.name) && !arguments.empty() && arguments.size() == function.arguments.size())
      seeds.push_back(fmt::format("{}({})", function.name, fmt::join(arguments, ", ")));
  }
  return seeds;
}

// Puts another expression in place of a name or a digit, or else mutates the expression as text.
void MutateExpression(std::string& text, const std::string& other, RandomSource& random) {
  const size_t at = text.find_first_of("xn0123456789", random.Below(text.size() + 1));
  if (at == std::string::npos || random.Below(2) == 0) return MutateText(text, other, random);
  text.replace(at, 1, '(' + other + ')');
}

}  // namespace

void AddTextTargets(Targets& targets) {
  targets.push_back({"graph", GraphSeeds, RunGraph, MutateJson});
  targets.push_back({"rig", RigSeeds, RunRig, MutateJson});
  targets.push_back({"expression", ExpressionSeeds, RunExpression, MutateExpression});
}

}  // namespace posecast::fuzz
