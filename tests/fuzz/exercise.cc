#include "fuzz/exercise.h"

#include "formats/specimens.h"
#include "harness/streamed_world.h"
#include "posecast/world/world_internals.h"

namespace posecast::fuzz {
namespace {

constexpr size_t kMostUsed = 4;  // How many characters, graphs or rigs are used at most.

auto FirstFew(const auto& all) { return std::span(all).first(std::min(all.size(), kMostUsed)); }

void RunQueries(const World& world) {
  for (const CharacterId id : FirstFew(world.characters())) {
    world.GetCharacter(id).IgnoreError();
    world.Explain(id).IgnoreError();
    world.Locate({.character = id, .hitboxes = true}).IgnoreError();
  }
  world.FindHits({Overlap{.radius = 2}}).IgnoreError();
  world.FindHits({Ray{{0, 1, -5}}, SecondsAgo{0.05}}).IgnoreError();
  world.ExplainHits({Ray{{0.5, 1, -5}}, SecondsAgo{0.05}, {.blocked_by_obstacles = true}}).IgnoreError();
  world.Hash();
}

// Returns a value of that type which differs from tick to tick, and is often extreme.
Value SomeValue(ParameterType type, int tick) {
  const double number = std::array{3.0, 0.3, -1e300, 1.0, 1e300, 0.0}[tick % 6];
  switch (type) {
    case ParameterType::kInt:
      return tick - 3;
    case ParameterType::kFloat:
      return number;
    case ParameterType::kId:
      return tick % 2 == 0 ? "upper" : "";
    case ParameterType::kVector:
    case ParameterType::kTarget:
      return glm::dvec3(std::clamp(number, -1e9, 1e9), tick % 2, 0);
    default:
      return tick % 3 == 1;
  }
}

void SteerCharacter(World& world, CharacterId id, const graph::Program& program, int tick) {
  std::vector<Command> commands;
  commands.reserve(program.parameters.size());
  for (const graph::Parameter& parameter : program.parameters)
    commands.emplace_back(SetParameter{parameter.info.name, SomeValue(parameter.info.type, tick)});
  if (program.player != nullptr && !program.rig->clips.empty())
    commands.emplace_back(ControlClip{program.rig->clips[tick % program.rig->clips.size()].name, true, tick % 2 == 0});
  if (!program.slots.empty() && tick % 3 == 0)
    commands.emplace_back(Attach{program.slots[0].name, program.name, true, 0.5, "",
                                 tick % 2 == 0 ? FadeKind::kCross : FadeKind::kInertial});
  if (tick == 9) commands.emplace_back(StartRagdoll{});
  for (const Command& command : commands) world.Send(id, {&command, 1}).IgnoreError();
}

}  // namespace

void Exercise(World world, int ticks) {
  test::StreamedWorld venue(std::move(world));
  RunQueries(venue.world);
  std::vector<test::TestSubscriber*> watchers;
  for (const Encoding encoding : {Encoding::kPlain, Encoding::kPoses, Encoding::kRecipes})
    watchers.push_back(&venue.Join({.encoding = encoding, .recipe_version = kRecipeVersion}));
  venue.Tick(ticks);
  for (test::TestSubscriber* watcher : watchers) watcher->Forget();
  RunQueries(venue.world);
  venue.world.SaveSnapshot().IgnoreError();
}

void Exercise(const std::shared_ptr<const graph::Catalog>& catalog) {
  World world = test::MatchWorld(catalog);
  const std::vector<GraphInfo> graphs = catalog->List();
  const std::vector<std::string> rigs = catalog->ListRigs();
  for (const GraphInfo& graph : FirstFew(graphs)) {
    world.Spawn({graph.name}).IgnoreError();
    if (!graph.variations.empty()) world.Spawn({graph.name, graph.variations.back()}).IgnoreError();
  }
  for (const std::string& rig : FirstFew(rigs)) world.Spawn({.rig = rig}).IgnoreError();
  for (int tick = 0; tick < 10; ++tick) {
    for (size_t index = 0; index < world.characters().size(); ++index)
      SteerCharacter(world, world.characters()[index], WorldInternals::Of(world).view().instance_at(index).program(),
                     tick);
    world.Step();
    if (tick % 4 == 3) test::OrThrow(world.LoadSnapshot(world.SaveSnapshot().value()));
  }
  Exercise(std::move(world), 2);
}

void Exercise(std::shared_ptr<const Rig> rig) {
  const auto catalog = std::make_shared<graph::Catalog>();
  catalog->AddRig("rig", std::move(rig));
  Exercise(catalog);
}

}  // namespace posecast::fuzz
