#include "posecast/demo/cast.h"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include "posecast/import/files.h"
#include "posecast/service/graph_folder.h"
#include "posecast/v1/graph.pb.h"

namespace posecast::demo {
namespace {

constexpr size_t kMostActions = 500;

// Of the clips whose names have one of the words, that with the shortest name: "Walk", not "Walk_Injured".
const RigClip* FindByWords(const Rig& rig, std::initializer_list<std::string_view> words) {
  const RigClip* best = nullptr;
  for (const RigClip& clip : rig.clips) {
    const std::string name = absl::AsciiStrToLower(clip.name);
    const bool matches =
        std::ranges::any_of(words, [&](std::string_view word) { return name.find(word) != std::string::npos; });
    if (matches && (best == nullptr || clip.name.size() < best->name.size())) best = &clip;
  }
  return best;
}

void AddParameter(v1::Graph& graph, const std::string& name, v1::ParameterType type, std::optional<double> max) {
  v1::Parameter& parameter = (*graph.mutable_parameters())[name];
  parameter.set_type(type);
  if (!max) return parameter.set_lifetime(0);
  parameter.set_min(0);
  parameter.set_max(*max);
}

void AddGaits(const Rig& rig, v1::Graph& graph, v1::Node& pose) {
  std::vector gaits = {FindByWords(rig, {"idle", "stand"}), FindByWords(rig, {"walk"}),
                       FindByWords(rig, {"run", "jog"})};
  std::erase(gaits, nullptr);
  if (gaits.empty()) gaits.push_back(&rig.clips.front());
  AddParameter(graph, "gait", v1::PARAMETER_TYPE_FLOAT, static_cast<double>(gaits.size() - 1));
  v1::Blend1dNode& blend = *pose.mutable_blend_1d();
  blend.set_by("gait");
  for (const RigClip* gait : gaits) {
    v1::Blend1dNode::Point& point = *blend.add_points();
    point.set_at(blend.points_size() - 1);
    point.mutable_pose()->mutable_clip()->set_name(gait->name);
  }
}

void AddTransition(v1::MachineNode& machine, const std::string& from, const std::string& to, const std::string& when) {
  v1::Transition& transition = *machine.add_transitions();
  transition.add_from(from);
  transition.set_to(to);
  transition.set_when(when);
  transition.set_duration(0.2);
}

// Each clip is a state, tagged with its name so that the stream has events to show.
std::shared_ptr<const v1::Graph> GraphFor(const Rig& rig) {
  auto graph = std::make_shared<v1::Graph>();
  v1::MachineNode& machine = *graph->mutable_pose()->mutable_machine();
  machine.set_initial("move");
  AddGaits(rig, *graph, *(*machine.mutable_states())["move"].mutable_pose());

  const size_t actions = std::min(rig.clips.size(), kMostActions);
  AddParameter(*graph, "action", v1::PARAMETER_TYPE_INT, static_cast<double>(actions - 1));
  AddParameter(*graph, "act", v1::PARAMETER_TYPE_TRIGGER, std::nullopt);
  for (size_t i = 0; i < actions; ++i) {
    const std::string& clip = rig.clips[i].name;
    const std::string name = "play " + clip;
    v1::State& state = (*machine.mutable_states())[name];
    state.add_tags(clip);
    state.mutable_pose()->mutable_clip()->set_name(clip);
    state.mutable_pose()->mutable_clip()->set_loop(false);
    AddTransition(machine, "move", name, fmt::format("act && action == {}", i));
    AddTransition(machine, name, "move", "finished");
  }
  return graph;
}

}  // namespace

std::filesystem::path MannequinFolder() {
  std::error_code error;
  return std::filesystem::canonical("/proc/self/exe", error).parent_path().parent_path() / "share/posecast/demo";
}

std::optional<Cast> LoadMannequin(Diagnostics& diagnostics) {
  std::shared_ptr<const graph::Catalog> catalog = LoadGraphFolder(MannequinFolder(), diagnostics);
  if (catalog == nullptr) return std::nullopt;
  return Cast{std::move(catalog), "mannequin", Attach{"held", "pistol"}};
}

std::optional<Cast> LoadUsersCharacter(const std::filesystem::path& path, Diagnostics& diagnostics) {
  const auto catalog = std::make_shared<graph::Catalog>();
  const Cast cast{catalog, "character"};
  Loader loader;
  if (HasSuffix(path, ".json") && !HasSuffix(path, kRigSuffix)) {
    return AddGraphFile(*catalog, cast.graph, path, loader, diagnostics) ? std::optional(cast) : std::nullopt;
  }

  const std::shared_ptr<const Rig> rig = loader.LoadRig(path, diagnostics);
  if (rig == nullptr) return std::nullopt;
  if (rig->clips.empty()) {
    diagnostics.Error(Source(path.string()), "this model has no animations; export it with them");
    return std::nullopt;
  }
  const GraphSource graph{path, GraphFor(*rig), Source(path.string()), rig};
  return catalog->Add(cast.graph, graph, loader, diagnostics) ? std::optional(cast) : std::nullopt;
}

}  // namespace posecast::demo
