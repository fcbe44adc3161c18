#include "formats/specimens.h"

#include <stdexcept>

#include "formats/parts.h"
#include "harness/folders.h"
#include "harness/streamed_world.h"
#include "harness/temp_folder.h"
#include "harness/worlds.h"
#include "posecast/base/files.h"
#include "posecast/folder/graph_folder.h"
#include "posecast/ragdoll/physics.h"
#include "posecast/service/server.h"

namespace posecast::test {
namespace {

constexpr CharacterId kHero = 1;
constexpr CharacterId kRival = 2;
constexpr CharacterId kProp = 3;
constexpr CharacterId kSprite = 4;

std::vector<NewCharacter> MatchCharacters() {
  return {
      {.graph = "main", .game_id = 77},
      {.graph = "main", .variation = "brisker", .placement = {{0.9, 0, 0}}, .parameters = {{"on", true}}, .groups = 2},
      {.graph = "item"},
      {.rig = "sprite"}};
}

// Returns the commands that take effect on that tick, or are sent then for a later one.
std::vector<CharacterCommands> MatchCommands(uint64_t tick) {
  switch (tick) {
    case 2:
      return {{kHero,
               {Attach{"held", "item"}, Wield{"sword", "blade", "grip", "tip", 0.3}, MarkInput{5}, KeepFullDetail{}}},
              {kRival,
               {SetParameter{"x", 3.0}, SetParameter{"push", glm::dvec3(0.3, 0, 0.2)}, Bind{"squad"}, SetRate{1.5}}},
              {kProp, {Follow{kHero, "grip"}, SetGroups{4}}},
              {kSprite, {ControlClip{"blink"}}},
              {kHero, {SetParameter{"mood", "legs"}}, 20}};
    case 4:
      return {{kHero, {SetParameter{"go", true}, SetParameter{"aim", Target{Target::Space::kWorld, {1, 2, 3}}}}}};
    case 8:
      return {{kRival, {Play{"main", "pick", 0.1}, ApplyRootMotion{false}, Place{{{1, 0, 0.1}}, true}}}};
    case 11:
      return {{kRival, {StartRagdoll{{0, 0, 20}}}}, {kSprite, {ControlClip{.reverse = true, .seek = 0.25}}}};
    case 13:
      return {{kHero,
               {Attach{"held", "item", true, 0.5, "other"}, SetLayerWeight{"sway", 0.25}, Play{"main", "swing", 0.5}}},
              {kProp, {ChangeGraph{"main", "", 0.5}}}};
    case 18:
      return {{kHero, {Detach{"held", 0.2}, Unwield{"sword"}}}, {kRival, {StopRagdoll{0.3}, Unbind{"squad"}}}};
    default:
      return {};
  }
}

std::vector<SetParameter> MatchBlackboard() { return {{"count", 3}}; }
std::vector<Obstacle> MatchObstacles() {
  return {{.name = "crate", .placement = {{1, 0, 1}}, .half_extents = {0.5, 0.5, 0.5}},
          {.name = "ramp", .vertices = {{0, 0, 0}, {0, 0, 2}, {2, 1, 0}}, .indices = {0, 1, 2}}};
}

// Writes the match's frames in each encoding, with the clips that a client would download for them.
void WriteStreams(const std::shared_ptr<const graph::Catalog>& catalog, const std::filesystem::path& folder) {
  for (const auto& [name, encoding] :
       {std::pair{"plain", Encoding::kPlain}, {"poses", Encoding::kPoses}, {"recipes", Encoding::kRecipes}}) {
    StreamedWorld venue(MatchWorld(catalog));
    OrThrow(venue.broadcast.SetView("", ViewRule{.owned = {kSprite}}));
    const TestSubscriber& watcher = venue.Join({.encoding = encoding});
    while (venue.world.tick() < kMatchTicks) {
      PlayMatch(venue.world);
      venue.Publish();
    }
    OrThrow(WriteAtomically(folder / (std::string(name) + ".stream"), StreamOf(venue, watcher)));
  }
}

// Writes a state folder as a killed server would leave it: a checkpoint, a journal after that, and another world that
// is halfway through a move.
void WriteState(const std::shared_ptr<GraphFolder>& project, const std::filesystem::path& folder) {
  const TempFolder scratch;
  const ServerOptions options{.listen = {.port = 0}, .state_folder = scratch.path(), .checkpoint_seconds = 1000};
  std::unique_ptr<Server> server = Server::Start(project, options).value();
  ControlClient control(server->address());
  OrThrow(control.CreateWorld("match", MatchOptions()));
  OrThrow(control.WriteBlackboard("match", "squad", MatchBlackboard()));
  OrThrow(control.SetObstacles("match", MatchObstacles()));
  OrThrow(control.AddGraph("added", R"({ "rig": "puppet.rig.json", "pose": "A" })").status());
  const auto hide_and_eject = [&](const std::string& name) {
    OrThrow(control.SetView("match", name, ViewRule{.hidden = {kRival}}));
    OrThrow(control.Eject("match", name));
  };
  hide_and_eject("checkpointed");
  for (uint64_t tick = 1; tick <= kMatchTicks; ++tick) {
    OrThrow(control.Step("match", {tick == 1 ? MatchCharacters() : std::vector<NewCharacter>(), MatchCommands(tick)})
                .status());
    if (tick != kSavedTick) continue;
    server.reset();
    server = Server::Start(project, options).value();
    control = ControlClient(server->address());
  }
  hide_and_eject("journalled");
  OrThrow(control.CreateWorld("leaving", MatchOptions()));
  OrThrow(control.Step("leaving", {{{"added"}}}).status());
  OrThrow(control.ExportWorld("leaving", "elsewhere").status());

  std::filesystem::copy(scratch.path(), folder, std::filesystem::copy_options::recursive);
  // The `whole` files would name this machine, and any other machine would then take the folder for one that a power
  // cut left.
  for (const std::string world : {"match", "leaving"})
    OrThrow(WriteAtomically(folder / "worlds" / world / "whole", "synced"));
}

}  // namespace

void OrThrow(const absl::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}

std::filesystem::path SpecimenFolder(int version) { return SourceFolder() / "tests/formats" / std::to_string(version); }

std::string ReadSpecimen(const std::string& name, int version) {
  return ReadWhole(SpecimenFolder(version) / name).value();
}

std::shared_ptr<GraphFolder> LoadSpecimen(const std::string& name, int version) {
  Diagnostics diagnostics;
  std::shared_ptr<GraphFolder> folder = GraphFolder::Load(SpecimenFolder(version) / name, diagnostics);
  OrThrow(diagnostics.status());
  return folder;
}

WorldOptions MatchOptions() {
  return {.tick_rate = 10, .stepped = true, .exposed_parameters = {"x", "mood"}, .exposed_curves = {"glow"}};
}

World MatchWorld(std::shared_ptr<const graph::Catalog> catalog) {
  return NewWorld(std::move(catalog), MatchOptions(), {CallersThread, MakePhysics()});
}

void PlayMatch(World& world) {
  if (world.tick() == 0) {
    OrThrow(world.WriteBlackboard("squad", MatchBlackboard()));
    OrThrow(world.SetObstacles(MatchObstacles()));
    for (const NewCharacter& character : MatchCharacters()) OrThrow(world.Spawn(character).status());
  }
  for (const auto& [id, commands, tick] : MatchCommands(world.tick() + 1)) OrThrow(world.Send(id, commands, tick));
  world.Step();
}

void WriteSpecimens(const std::filesystem::path& folder) {
  const std::shared_ptr<GraphFolder> project = LoadSpecimen();
  OrThrow(WriteAtomically(folder / "project.pack", project->Cook().value()));
  {
    World world = MatchWorld(project->catalog());
    OrThrow(world.Record(folder / "match.log"));
    while (world.tick() < kMatchTicks) {
      PlayMatch(world);
      if (world.tick() != kSavedTick) continue;
      OrThrow(WriteAtomically(folder / "world.snapshot", world.SaveSnapshot().value()));
      OrThrow(WriteAtomically(folder / "character.snapshot", world.SaveSnapshot(kHero).value()));
    }
  }
  WriteStreams(project->catalog(), folder);
  WriteState(project, folder / "state");
}

std::string StreamOf(const StreamedWorld& venue, const TestSubscriber& watcher) {
  std::vector<Part> parts;
  FrameDecoder decoder([&](std::span<const uint64_t> ids) {
    for (const uint64_t id : ids) parts.push_back({kClipPart, venue.clips.Find(id).value()});
    return venue.clips.FindAll(ids);
  });
  for (const std::string& frame : watcher.sent()) {
    OrThrow(decoder.Decode(frame).status());
    parts.push_back({kFramePart, frame});
  }
  return JoinParts(parts);
}

}  // namespace posecast::test
