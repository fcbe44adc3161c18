#include "posecast/demo/character_assets.h"

#include <algorithm>

#include <fmt/core.h>

#include "posecast/authoring/gaits.h"
#include "posecast/builder/graph.h"
#include "posecast/folder/edition.h"
#include "posecast/folder/graph_folder.h"
#include "posecast/import/files.h"
#include "posecast/import/loader.h"

namespace posecast::demo {
namespace {

// A generated graph has a state for at most this many clips.
constexpr size_t kMostActions = 500;

// Generates a graph for a rig that has at least one clip, and returns its JSON. The graph blends the idle, walk and run
// clips, and has a state for each clip. Each such state is tagged with its clip's name, so that the stream has events
// to show.
std::string GenerateGraph(const std::filesystem::path& rig_path, const Rig& rig) {
  const authoring::Gaits found = authoring::Gaits::Of(rig);
  std::vector gaits = {found.idle, found.walk, found.run};
  std::erase(gaits, nullptr);
  if (gaits.empty()) gaits.push_back(&rig.clips.front());
  build::Blend1d move("gait");
  for (size_t i = 0; i < gaits.size(); ++i) move.Point(static_cast<double>(i), gaits[i]->name);

  build::Machine machine("move");
  machine.State("move", move);
  const size_t actions = std::min(rig.clips.size(), kMostActions);
  for (size_t i = 0; i < actions; ++i) {
    const std::string& clip = rig.clips[i].name;
    const std::string state = "play " + clip;
    machine.State(state, build::State(build::Clip(clip).Loop(false)).Tag(clip))
        .Transition(build::Transition("move", state).When(fmt::format("act && action == {}", i)).Duration(0.2))
        .Transition(build::Transition(state, "move").When("finished").Duration(0.2));
  }
  return build::Graph(rig_path.filename().string())
      .Parameter("gait", build::Parameter(ParameterType::kFloat).Range(0, static_cast<double>(gaits.size() - 1)))
      .Parameter("action", build::Parameter(ParameterType::kInt).Range(0, static_cast<double>(actions - 1)))
      .Parameter("act", build::Parameter(ParameterType::kTrigger).Lifetime(0))
      .Pose(machine)
      .ToJson();
}

}  // namespace

std::filesystem::path MannequinFolder() {
  std::error_code error;
  return std::filesystem::canonical("/proc/self/exe", error).parent_path().parent_path() / "share/posecast/demo";
}

std::optional<CharacterAssets> LoadMannequin(Diagnostics& diagnostics) {
  const std::shared_ptr<GraphFolder> folder = GraphFolder::Load(MannequinFolder(), diagnostics);
  if (folder == nullptr) return std::nullopt;
  return CharacterAssets{folder->catalog(), "mannequin", Attach{"held", "pistol"}};
}

std::optional<CharacterAssets> LoadUsersCharacter(const std::filesystem::path& file, Diagnostics& diagnostics) {
  const auto catalog = std::make_shared<graph::Catalog>();
  const CharacterAssets assets{catalog, "character"};
  Loader loader;
  loader.NameRigsUnder(file.parent_path());
  const std::filesystem::path path = ResolveCharacterPath(file, loader, diagnostics);
  if (diagnostics.error_count() > 0) return std::nullopt;
  if (IsGraphFile(path)) {
    return AddGraphFile(*catalog, assets.graph, path, loader, diagnostics) ? std::optional(assets) : std::nullopt;
  }

  const std::shared_ptr<const Rig> rig = loader.LoadRig(path, diagnostics);
  if (rig == nullptr) return std::nullopt;
  if (rig->clips.empty()) {
    diagnostics.Error(Source(path.string()), "this model has no animations; export it with them");
    return std::nullopt;
  }
  const auto graph =
      loader.ReadGraph(GenerateGraph(path, *rig), path, "the graph made for " + path.string(), diagnostics);
  return graph != nullptr && catalog->Add(assets.graph, *graph, loader, diagnostics) ? std::optional(assets)
                                                                                     : std::nullopt;
}

}  // namespace posecast::demo
