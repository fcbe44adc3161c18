#include "bench/workloads.h"

#include <algorithm>
#include <array>

#include "harness/worlds.h"
#include "posecast/base/status_macros.h"
#include "posecast/builder/graph.h"
#include "posecast/import/loader.h"

namespace posecast::bench {
namespace {

// Returns the first of `names` that the rig has as a clip, or else the name of the clip at the index `fallback`.
std::string ChooseClip(const Rig& rig, std::initializer_list<std::string> names, size_t fallback) {
  const auto* found = std::ranges::find_if(names, [&](const std::string& name) { return rig.FindClip(name); });
  return found != names.end() ? *found : rig.clips[fallback % rig.clips.size()].name;
}

// Returns the name of the joint at which the upper-body mask starts.
std::string ChooseChest(const Skeleton& skeleton) {
  for (const char* name : {"DEF-spine.002", "chest", "spine"}) {
    if (skeleton.Find(name)) return name;
  }
  return skeleton[skeleton.size() / 4].name;
}

std::string CrowdGraph(const std::filesystem::path& rig_path, const Rig& rig, const std::array<build::Pose, 3>& clips) {
  build::Layer arms("", clips[2]);
  return build::Graph(rig_path.filename().string())
      .Parameter("pace", ParameterType::kFloat)
      .Parameter("arms", ParameterType::kFloat)
      .Mask("crowd", {{ChooseChest(rig.skeleton()), 1}})
      .Pose(build::Layers(build::Blend(clips[0], clips[1], "pace")).Layer(arms.Weight("arms").Mask("crowd")))
      .ToJson();
}

absl::StatusOr<std::shared_ptr<const Rig>> LoadRigWithClips(const std::filesystem::path& path, Loader& loader) {
  Diagnostics diagnostics;
  std::shared_ptr<const Rig> rig = loader.LoadRig(path, diagnostics);
  POSECAST_TRY(diagnostics.status());
  if (rig->clips.empty()) return absl::InvalidArgumentError("the rig has no clips");
  return rig;
}

using SharedCatalog = std::shared_ptr<const graph::Catalog>;

// Compiles the graph into a new catalog, under the name "main".
absl::StatusOr<SharedCatalog> CatalogFor(const std::string& json, const std::filesystem::path& rig, Loader& loader) {
  Diagnostics diagnostics;
  auto catalog = std::make_shared<graph::Catalog>();
  const auto graph = loader.ReadGraph(json, rig.parent_path() / "main.graph.json", "main", diagnostics);
  if (graph != nullptr) catalog->Add("main", *graph, loader, diagnostics);
  POSECAST_TRY(diagnostics.status());
  return catalog;
}

// Returns a world of crowd characters with random weights and phases.
absl::StatusOr<World> Populate(const SharedCatalog& catalog, int characters, uint32_t seed) {
  World world = test::NewWorld(catalog, kTickRate);
  std::mt19937 random(seed);
  std::uniform_real_distribution<double> share(0.05, 0.95);
  for (int i = 0; i < characters; ++i) {
    POSECAST_TRY(
        world.Spawn({.graph = "main", .parameters = {{"pace", share(random)}, {"arms", share(random)}}}).status());
  }
  world.Step();
  // One tick at a random rate gives each character its own phase.
  for (const bool scatter : {true, false}) {
    for (const CharacterId id : world.characters()) {
      POSECAST_TRY(world.Send(id, {{SetRate{scatter ? 100 * share(random) : 1}}}));
    }
    world.Step();
  }
  return world;
}

}  // namespace

absl::StatusOr<std::vector<World>> MakeCrowds(const std::filesystem::path& rig, int worlds, int characters) {
  Loader loader;
  POSECAST_ASSIGN(const std::shared_ptr<const Rig> loaded, LoadRigWithClips(rig, loader));
  const std::string json =
      CrowdGraph(rig, *loaded,
                 {ChooseClip(*loaded, {"Walk_Loop", "Walk"}, 0), ChooseClip(*loaded, {"Jog_Fwd_Loop", "Run"}, 1),
                  ChooseClip(*loaded, {"Pistol_Reload", "Reload"}, 2)});
  POSECAST_ASSIGN(const SharedCatalog catalog, CatalogFor(json, rig, loader));
  std::vector<World> crowds;
  for (int i = 0; i < worlds; ++i) {
    POSECAST_ASSIGN(World world, Populate(catalog, characters, i + 1));
    crowds.push_back(std::move(world));
  }
  return crowds;
}

absl::StatusOr<World> MakeCrowd(const std::filesystem::path& rig, int characters) {
  POSECAST_ASSIGN(std::vector<World> crowds, MakeCrowds(rig, 1, characters));
  return std::move(crowds.front());
}

absl::StatusOr<World> MakeMixedCrowd(const std::filesystem::path& rig, int characters) {
  Loader loader;
  POSECAST_ASSIGN(const std::shared_ptr<const Rig> loaded, LoadRigWithClips(rig, loader));
  build::Select any;
  for (const RigClip& clip : loaded->clips) any.Option(build::Option(clip.name).Chance(1));
  POSECAST_ASSIGN(const SharedCatalog catalog, CatalogFor(CrowdGraph(rig, *loaded, {any, any, any}), rig, loader));
  return Populate(catalog, characters, 1);
}

absl::StatusOr<World> MakeOneCharacterPerClip(const std::filesystem::path& rig) {
  Loader loader;
  POSECAST_ASSIGN(const std::shared_ptr<const Rig> loaded, LoadRigWithClips(rig, loader));
  build::Machine machine(loaded->clips.front().name);
  for (const RigClip& clip : loaded->clips) machine.State(clip.name, clip.name);
  POSECAST_ASSIGN(const SharedCatalog catalog,
                  CatalogFor(build::Graph(rig.filename().string()).Pose(machine).ToJson(), rig, loader));
  World world = test::NewWorld(catalog, kTickRate);
  for (const RigClip& clip : loaded->clips) {
    POSECAST_ASSIGN(const CharacterId id, world.Spawn({"main"}));
    POSECAST_TRY(world.Send(id, {{Play{.state = clip.name}}}));
  }
  world.Step();
  return world;
}

absl::StatusOr<demo::CharacterAssets> LoadHero(const std::filesystem::path& graph) {
  Diagnostics diagnostics;
  const std::optional<demo::CharacterAssets> assets =
      graph.empty() ? demo::LoadMannequin(diagnostics) : demo::LoadUsersCharacter(graph, diagnostics);
  if (!assets) return diagnostics.status();
  return *assets;
}

}  // namespace posecast::bench
