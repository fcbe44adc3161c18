#include "posecast/demo/demo.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "posecast/base/status_macros.h"
#include "posecast/client/control.h"
#include "posecast/client/stream.h"
#include "posecast/demo/child_process.h"
#include "posecast/demo/progress_table.h"
#include "posecast/demo/random_input.h"
#include "posecast/pose/batch.h"
#include "posecast/service/server.h"

namespace posecast::demo {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

constexpr const char* kWorld = "demo";
constexpr int kFramesASecond = 60;
// Each character gets new input once in this many frames. The characters take turns, to spread the commands out.
constexpr size_t kFramesBetweenDecisions = 2 * kFramesASecond;

// A character that is knocked down gets up after this many rounds. A round is kFramesBetweenDecisions frames.
constexpr int kRoundsDown = 3;
// The angle between the headings of consecutive characters, in radians. It spreads the headings evenly.
constexpr double kGoldenAngle = 2.39996;

// Returns how many metres apart characters of this rig should stand, going by the size of its rest pose.
double SpacingFor(const Rig& rig) {
  const Skeleton& skeleton = rig.skeleton();
  double reach = 0;
  std::vector<Transform> rest(skeleton.size());
  std::ranges::transform(skeleton.joints(), rest.begin(), &Joint::rest);
  std::vector<glm::mat4> model(rest.size());
  ToModelSpace(skeleton, rest, model);
  for (const glm::mat4& joint : model) reach = std::max<double>(reach, glm::length(glm::vec3(joint[3])));
  for (const MeshPart& part : rig.mesh.parts) {
    for (const Vertex& vertex : part.vertices) {
      const auto& [joint, inverse_bind] = rig.info.bindings[vertex.bindings.x];
      const glm::vec4 bound = inverse_bind * glm::vec4(vertex.position, 1);
      reach = std::max<double>(reach, glm::length(glm::vec3(joint == kNoJoint ? bound : model[joint] * bound)));
    }
  }
  return std::clamp(1.7 * reach, 3.0, 1e5);
}

// The demo's game server, which spawns the characters and gives them random input.
class DemoGame {
 public:
  DemoGame(const std::string& address, const CharacterAssets& assets, double falls)
      : control_(address), assets_(assets), random_input_(ParametersOf(assets), /*seed=*/1), fall_chance_(falls) {}

  std::span<const CharacterId> characters() const { return characters_; }

  // Creates the world, spawns the characters on a grid, and gives every third one the prop.
  absl::Status Populate(int count) {
    POSECAST_TRY(control_.CreateWorld(kWorld));
    const int side = static_cast<int>(std::ceil(std::sqrt(count)));
    std::vector<NewCharacter> wanted(count, {.graph = assets_.graph});
    POSECAST_ASSIGN(const graph::Program* program, assets_.catalog->Find(assets_.graph));
    const double spacing = SpacingFor(*program->rig);
    for (const RagdollBody& body : program->rig->ragdoll) mass_ += body.mass;
    rounds_down_.resize(count);
    for (int i = 0; i < count; ++i) {
      // The grid is centred on the origin, where the viewer starts.
      wanted[i].placement = {spacing * glm::dvec3(i % side - side / 2, 0, i / side - side / 2),
                             glm::angleAxis(kGoldenAngle * i, glm::dvec3(0, 1, 0))};
    }
    POSECAST_ASSIGN(const auto spawned, control_.Spawn(kWorld, wanted));

    std::vector<CharacterCommands> props;
    for (const absl::StatusOr<CharacterId>& id : spawned) {
      POSECAST_ASSIGN(characters_.emplace_back(), id);
      if (assets_.prop && *id % 3 == 0) props.push_back({*id, {*assets_.prop}});
    }
    return Send(props);
  }

  // Sends new input to the characters whose turn falls on this frame.
  absl::Status Play(size_t frame) {
    std::vector<CharacterCommands> batch;
    for (size_t i = frame % kFramesBetweenDecisions; i < characters_.size(); i += kFramesBetweenDecisions) {
      batch.push_back({characters_[i], random_input_.NextCommands()});
      if (const std::optional<Command> fall = FallOrGetUp(rounds_down_[i])) batch.back().commands.push_back(*fall);
    }
    return Send(batch);
  }

  // Returns the server's running totals for the world.
  absl::StatusOr<WorldInfo> FetchWorldInfo() const {
    POSECAST_ASSIGN(const std::vector<WorldInfo> worlds, control_.ListWorlds());
    const auto world = std::ranges::find(worlds, kWorld, &WorldInfo::name);
    if (world == worlds.end()) return absl::NotFoundError("someone deleted the demo's world");
    return *world;
  }

 private:
  static std::vector<ParameterInfo> ParametersOf(const CharacterAssets& assets) {
    const std::vector<GraphInfo> graphs = assets.catalog->List();
    return std::ranges::find(graphs, assets.graph, &GraphInfo::name)->parameters;
  }

  // Decides, once a round, whether a character falls as a ragdoll or gets up, and returns the command if so.
  // `rounds_down` is the character's countdown to getting up, which this updates.
  std::optional<Command> FallOrGetUp(int& rounds_down) {
    if (rounds_down > 0) {
      --rounds_down;
      return rounds_down == 0 ? std::optional<Command>(StopRagdoll{}) : std::nullopt;
    }
    if (mass_ == 0 || !random_input_.Chance(fall_chance_)) return std::nullopt;
    rounds_down = kRoundsDown;
    return StartRagdoll{mass_ * glm::dvec3(random_input_.Between(-1.5, 1.5), 0, random_input_.Between(-1.5, 1.5))};
  }

  // Sends the commands, and returns the first error if the server rejects any.
  absl::Status Send(std::span<const CharacterCommands> batch) const {
    POSECAST_ASSIGN(const std::vector<absl::Status> results, control_.Send(kWorld, batch));
    for (const absl::Status& result : results) POSECAST_TRY(result);
    return absl::OkStatus();
  }

  ControlClient control_;
  const CharacterAssets& assets_;
  RandomInput random_input_;
  double fall_chance_;
  double mass_ = 0;  // The mass of a character's ragdoll in kilograms, or 0 if it has none.
  std::vector<CharacterId> characters_;
  std::vector<int> rounds_down_;  // How many more rounds each character stays down.
};

// Runs the game and the client at the frame rate, and prints a row each second, until it is time to stop.
absl::Status RunFrameLoop(DemoGame& game, Stream& stream, ChildProcess& viewer, const Options& options,
                          const WaitForStop& wait_for_stop) {
  const Clock::time_point start = Clock::now();
  const auto seconds_now = [&] { return Seconds(Clock::now() - start).count(); };
  const auto read = [&]() -> absl::StatusOr<Reading> {
    POSECAST_ASSIGN(const WorldInfo world, game.FetchWorldInfo());
    return Reading{seconds_now(), world, stream.statistics()};
  };
  POSECAST_ASSIGN(Reading reading, read());
  ProgressTable table(reading);

  double shown = 0;
  for (size_t frame = 0; !options.seconds || shown < *options.seconds; ++frame) {
    const double next = (std::floor(seconds_now() * kFramesASecond) + 1) / kFramesASecond;
    if (wait_for_stop(std::chrono::duration_cast<std::chrono::nanoseconds>(Seconds(next - seconds_now())))) break;
    if (const std::optional<bool> succeeded = viewer.TakeOutcome()) {
      if (*succeeded) break;
      if (options.needs_viewer) return absl::UnavailableError("the viewer failed");
      fmt::print(stderr, "warning: the viewer failed, so the demo goes on without it\n");
    }
    POSECAST_TRY(game.Play(frame));
    POSECAST_TRY(stream.status());

    const double before = std::exchange(shown, seconds_now());
    table.CountEvents(stream.Advance(shown - before));
    if (std::floor(shown) == std::floor(before)) continue;
    POSECAST_ASSIGN(reading, read());
    table.PrintRow(reading);
  }
  POSECAST_ASSIGN(reading, read());
  table.PrintSummary(reading);
  return absl::OkStatus();
}

}  // namespace

absl::Status Run(const CharacterAssets& assets, const Options& options, const WaitForStop& wait_for_stop) {
  ServerOptions server_options{.listen = {.port = options.port}};
  ServeOnLoopback(options.transport, server_options);
  POSECAST_ASSIGN(const std::unique_ptr<Server> server, Server::Start(assets.catalog, server_options));
  const std::string stream_address = StreamAddressOf(*server, options.transport);
  DemoGame game(server->address(), assets, options.falls);
  POSECAST_TRY(game.Populate(options.characters));
  const std::span followed = game.characters().first(std::min(options.visible, options.characters));
  POSECAST_ASSIGN(Stream stream, Subscribe(stream_address, {.world = kWorld,
                                                            .interest = {std::vector(followed.begin(), followed.end())},
                                                            .encoding = options.encoding,
                                                            .transport = ConnectorOf(options.transport)}));

  POSECAST_ASSIGN(const graph::Program* program, assets.catalog->Find(assets.graph));
  fmt::print("Serving {} characters of {} joints and {} clips on {}, in world '{}', with {} kernels.\n",
             options.characters, program->rig->skeleton().size(), program->rig->clips.size(), server->address(), kWorld,
             InstructionSet());
  if (options.transport != StreamTransport::kGrpc)
    fmt::print("Streams go over {}, from {}.\n", NameOf(options.transport), stream_address);
  fmt::print("A game drives them, and a client follows {}. {}\n\n", followed.size(),
             options.seconds ? fmt::format("This ends after {:g} s.", *options.seconds) : "Ctrl-C ends this.");
  ChildProcess viewer;
  if (std::vector<std::string> command = options.viewer; !command.empty()) {
    command.insert(command.end(), {stream_address, kWorld});
    POSECAST_TRY(viewer.Start(std::move(command)));
  }
  return RunFrameLoop(game, stream, viewer, options, wait_for_stop);
}

}  // namespace posecast::demo
