#include "posecast/demo/character_assets.h"

#include <algorithm>

#include <fmt/core.h>

#include "posecast/authoring/gaits.h"
#include "posecast/builder/graph.h"
#include "posecast/demo/travelling_gaits.h"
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
  std::vector gaits = {found.walk, found.run};
  std::erase(gaits, nullptr);
  if (gaits.empty()) gaits.push_back(found.idle != nullptr ? found.idle : &rig.clips.front());
  build::Blend1d stride("gait");
  for (size_t i = 0; i < gaits.size(); ++i) stride.Point(static_cast<double>(i + 1), gaits[i]->name);
  // The idle is not synchronized, since its length would slow the steps.
  build::Blend1d move("gait");
  move.Sync(false);
  if (found.idle != nullptr && found.idle != gaits.front()) move.Point(0, found.idle->name);
  move.Point(0.3, stride);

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
      .Parameter("gait", build::Parameter(ParameterType::kFloat).Range(0, static_cast<double>(gaits.size())))
      .Parameter("action", build::Parameter(ParameterType::kInt).Range(0, static_cast<double>(actions - 1)))
      .Parameter("act", build::Parameter(ParameterType::kTrigger).Lifetime(0))
      .Pose(machine)
      .ToJson();
}

// Returns the generated graph for a rig or a model, or null after errors. With `guesses_rig`, a model that can move
// gets the rig that `posecast init` would write.
std::shared_ptr<const GraphSource> MakeGraph(const std::filesystem::path& path, bool guesses_rig, Loader& loader,
                                             Diagnostics& diagnostics) {
  std::shared_ptr<const Rig> rig = loader.LoadRig(path, diagnostics);
  if (rig == nullptr) return nullptr;
  if (rig->clips.empty()) {
    diagnostics.Error(Source(path.string()), "this model has no animations; export it with them");
    return nullptr;
  }
  if (const std::shared_ptr<const Rig> guessed = guesses_rig ? GuessRigWithGaits(path) : nullptr)
    rig = WithName(guessed, rig->info.name);
  const auto read =
      loader.ReadGraph(GenerateGraph(path, *rig), path, "the graph made for " + path.string(), diagnostics);
  if (read == nullptr) return nullptr;
  auto graph = std::make_shared<GraphSource>(*read);
  graph->rig = rig;
  return graph;
}

// Loads a folder's graphs and rigs. Returns null after errors.
std::shared_ptr<const graph::Catalog> LoadFolder(const std::filesystem::path& folder, GaitMotion motion,
                                                 Diagnostics& diagnostics) {
  if (motion == GaitMotion::kAsAuthored) {
    const std::shared_ptr<GraphFolder> loaded = GraphFolder::Load(folder, diagnostics);
    return loaded != nullptr ? loaded->catalog() : nullptr;
  }
  Edition authored;
  if (!authored.Load(folder, diagnostics)) return nullptr;
  TravellingGaits travelling(authored.loader);
  const auto catalog = std::make_shared<graph::Catalog>();
  for (const std::filesystem::path& file : authored.served) {
    const std::string name = AssetNameOf(file.lexically_relative(folder));
    if (!IsGraphFile(file)) {
      catalog->AddRig(name, authored.loader.LoadRig(file, diagnostics));
    } else if (!catalog->Add(name, *travelling.Adapt(authored.loader.LoadGraph(file, diagnostics)), travelling,
                             diagnostics)) {
      return nullptr;
    }
  }
  return catalog;
}

}  // namespace

std::filesystem::path MannequinFolder() {
  std::error_code error;
  return std::filesystem::canonical("/proc/self/exe", error).parent_path().parent_path() / "share/posecast/demo";
}

std::optional<CharacterAssets> LoadMannequin(Diagnostics& diagnostics, GaitMotion motion) {
  const std::shared_ptr<const graph::Catalog> catalog = LoadFolder(MannequinFolder(), motion, diagnostics);
  if (catalog == nullptr) return std::nullopt;
  return CharacterAssets{catalog, "mannequin", Attach{"held", "pistol"}, "sideways", "dwarf"};
}

std::optional<CharacterAssets> LoadUsersCharacter(const std::filesystem::path& file, Diagnostics& diagnostics,
                                                  GaitMotion motion) {
  Loader loader;
  loader.NameRigsUnder(file.parent_path());
  const std::filesystem::path path = ResolveCharacterPath(file, loader, diagnostics);
  if (diagnostics.error_count() > 0) return std::nullopt;
  const std::shared_ptr<const GraphSource> graph =
      IsGraphFile(path) ? loader.LoadGraph(path, diagnostics)
                        : MakeGraph(path, motion == GaitMotion::kTravelling && IsModelFile(file), loader, diagnostics);
  if (graph == nullptr) return std::nullopt;

  TravellingGaits travelling(loader);
  const auto catalog = std::make_shared<graph::Catalog>();
  const CharacterAssets assets{catalog, "character"};
  const bool is_added = motion == GaitMotion::kTravelling
                            ? catalog->Add(assets.graph, *travelling.Adapt(graph), travelling, diagnostics)
                            : catalog->Add(assets.graph, *graph, loader, diagnostics);
  return is_added ? std::optional(assets) : std::nullopt;
}

}  // namespace posecast::demo
