#include "posecast/cli/simulation.h"

#include <utility>

#include "posecast/base/status_macros.h"
#include "posecast/client/control.h"
#include "posecast/client/stream.h"
#include "posecast/ragdoll/physics.h"
#include "posecast/service/server.h"
#include "posecast/world/world.h"

namespace posecast::cli {
namespace {

constexpr const char* kSimulatedWorld = "simulate";

// A Simulation that steps a World directly, with no server or stream.
class LocalSimulation final : public Simulation {
 public:
  LocalSimulation(World world, CharacterId id) : world_(std::move(world)), id_(id) {}

  absl::Status Send(const Command& command) override { return world_.Send(id_, {&command, 1}); }

  absl::StatusOr<TickResult> Step() override {
    world_.Step();
    POSECAST_ASSIGN(const CharacterState state, world_.GetCharacter(id_));
    TickResult result{state.placement};
    for (const MachineState& machine : state.machines) result.states.push_back({machine.machine, machine.state});
    for (const WorldEvent& event : world_.events()) {
      if (event.character == id_) result.events.push_back(event.ToEvent(world_.tick()));
    }
    if (world_.rig(id_).skeleton().size() == 0) result.clip = state.clip;
    world_.Pose({&id_, 1}, [&](std::span<const uint32_t> /*which*/, PoseBatch& poses) {
      poses.ToModelSpace();
      for (int joint = 0; joint < poses.skeleton().size(); ++joint)
        result.joints.push_back(poses.ModelMatrix(0, joint));
      result.morph_weights.assign(poses.MorphWeights(0).begin(), poses.MorphWeights(0).end());
    });
    return result;
  }

  absl::StatusOr<CharacterState> Get() const override { return world_.GetCharacter(id_); }
  absl::StatusOr<Explanation> Explain() const override { return world_.Explain(id_); }

 private:
  World world_;
  CharacterId id_;
};

// A Simulation that steps a world on its own server, and reports what a subscriber decodes.
class StreamedSimulation final : public Simulation {
 public:
  StreamedSimulation(std::unique_ptr<Server> server, ControlClient control, Stream stream, CharacterId id)
      : server_(std::move(server)), control_(std::move(control)), stream_(std::move(stream)), id_(id) {}

  absl::Status Send(const Command& command) override { return control_.Send(kSimulatedWorld, id_, {command}); }

  absl::StatusOr<TickResult> Step() override {
    POSECAST_ASSIGN(const uint64_t tick, control_.Step(kSimulatedWorld));
    POSECAST_ASSIGN(const Scene* scene, stream_.WaitForTick(tick));
    const Character* character = scene->Find(id_);
    if (character == nullptr) return absl::DataLossError("the character is missing from the stream");
    const auto copy = [](auto span) { return std::vector(span.begin(), span.end()); };
    TickResult result{character->placement(), copy(character->facts().states),
                      copy(scene->events()),  copy(character->joint_matrices()),
                      character->clip(),      copy(character->morph_weights())};
    std::erase_if(result.events, [this](const Event& event) { return event.character != id_; });
    return result;
  }

  absl::StatusOr<CharacterState> Get() const override { return control_.GetCharacter(kSimulatedWorld, id_); }
  absl::StatusOr<Explanation> Explain() const override { return control_.Explain(kSimulatedWorld, id_); }

 private:
  std::unique_ptr<Server> server_;
  ControlClient control_;
  Stream stream_;
  CharacterId id_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Simulation>> MakeLocalSimulation(const Script& script) {
  POSECAST_ASSIGN(World world,
                  World::Create(script.catalog, {.tick_rate = script.tick_rate}, {.physics = MakePhysics()}));
  for (const auto& [name, values] : script.blackboards) POSECAST_TRY(world.WriteBlackboard(name, values));
  POSECAST_ASSIGN(const CharacterId id, world.Spawn(script.character));
  for (const NewCharacter& extra : script.extras) POSECAST_TRY(world.Spawn(extra).status());
  return std::make_unique<LocalSimulation>(std::move(world), id);
}

absl::StatusOr<std::unique_ptr<Simulation>> MakeStreamedSimulation(const Script& script, Encoding encoding,
                                                                   StreamTransport transport) {
  ServerOptions options{.listen = Address()};
  ServeOnLoopback(transport, options);
  POSECAST_ASSIGN(std::unique_ptr<Server> server, Server::Start(script.catalog, options));
  ControlClient control(server->address());
  POSECAST_TRY(control.CreateWorld(kSimulatedWorld, {.tick_rate = script.tick_rate, .stepped = true}));
  POSECAST_ASSIGN(Stream stream, Subscribe(StreamAddressOf(*server, transport), {.world = kSimulatedWorld,
                                                                                 .encoding = encoding,
                                                                                 .reconnect_seconds = 0,
                                                                                 .transport = ConnectorOf(transport)}));
  for (const auto& [name, values] : script.blackboards)
    POSECAST_TRY(control.WriteBlackboard(kSimulatedWorld, name, values));
  POSECAST_ASSIGN(const CharacterId id, control.Spawn(kSimulatedWorld, script.character));
  for (const NewCharacter& extra : script.extras) POSECAST_TRY(control.Spawn(kSimulatedWorld, extra).status());
  return std::make_unique<StreamedSimulation>(std::move(server), std::move(control), std::move(stream), id);
}

}  // namespace posecast::cli
