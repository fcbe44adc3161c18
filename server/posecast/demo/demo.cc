#include "posecast/demo/demo.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <utility>

#include <fmt/core.h>

#include "posecast/base/status_macros.h"
#include "posecast/client/control.h"
#include "posecast/client/stream.h"
#include "posecast/demo/child_process.h"
#include "posecast/demo/crowd.h"
#include "posecast/demo/progress_table.h"
#include "posecast/pose/batch.h"
#include "posecast/service/server.h"

namespace posecast::demo {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

constexpr const char* kWorld = "demo";
constexpr int kFramesASecond = 60;
// The game steers half of its characters in each frame, and so each of them once a tick, but no more than this many.
constexpr size_t kMostSteeredInAFrame = 1000;

// The demo's game server, which spawns a crowd and carries out its commands.
class DemoGame {
 public:
  DemoGame(const std::string& address, const CharacterAssets& assets, const Options& options)
      : control_(address),
        prop_(assets.prop),
        other_body_(assets.other_body),
        dwarves_(options.dwarves),
        crowd_(assets, options.characters, options.falls) {}

  std::span<const CharacterId> characters() const { return characters_; }

  // Creates the world, spawns the characters, and gives every third one the prop.
  absl::Status Populate() {
    POSECAST_TRY(control_.CreateWorld(kWorld));
    std::vector<NewCharacter> spawns = crowd_.Spawns();
    // The other body type is spread evenly through the crowd.
    for (size_t i = 0; i < spawns.size(); ++i) {
      if (std::floor(static_cast<double>(i + 1) * dwarves_) > std::floor(static_cast<double>(i) * dwarves_))
        spawns[i].variation = other_body_;
    }
    POSECAST_ASSIGN(const auto spawned, control_.Spawn(kWorld, spawns));
    std::vector<CharacterCommands> props;
    for (const absl::StatusOr<CharacterId>& id : spawned) {
      POSECAST_ASSIGN(characters_.emplace_back(), id);
      if (prop_ && *id % 3 == 0) props.push_back({*id, {*prop_}});
    }
    return Send(props);
  }

  // Steers the characters whose turn falls on this frame, which is `seconds` after the first.
  absl::Status Play(size_t frame, double seconds) {
    const size_t turns = std::max<size_t>(2, (characters_.size() + kMostSteeredInAFrame - 1) / kMostSteeredInAFrame);
    std::vector<LocateQuery> queries;
    for (size_t i = frame % turns; i < characters_.size(); i += turns) queries.push_back({characters_[i]});
    POSECAST_ASSIGN(const std::vector<absl::StatusOr<Location>> located, control_.Locate(kWorld, queries));

    std::vector<CharacterCommands> batch;
    for (size_t i = 0; i < located.size(); ++i) {
      // A character cannot be located before its first tick, nor once a busy server has run out of time for queries.
      if (!located[i].ok()) continue;
      std::vector<Command> commands = crowd_.Steer(frame % turns + i * turns, located[i]->placement, seconds);
      if (!commands.empty()) batch.push_back({queries[i].character, std::move(commands)});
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
  // Sends the commands, and returns the first error if the server rejects any.
  absl::Status Send(std::span<const CharacterCommands> batch) const {
    POSECAST_ASSIGN(const std::vector<absl::Status> results, control_.Send(kWorld, batch));
    for (const absl::Status& result : results) POSECAST_TRY(result);
    return absl::OkStatus();
  }

  ControlClient control_;
  std::optional<Attach> prop_;
  std::string other_body_;
  double dwarves_;
  Crowd crowd_;
  std::vector<CharacterId> characters_;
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
    POSECAST_TRY(game.Play(frame, seconds_now()));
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
  if (options.udp_port) server_options.udp = Address{.port = *options.udp_port};
  if (options.websocket_port) server_options.websocket = Address{.port = *options.websocket_port};
  POSECAST_ASSIGN(const std::unique_ptr<Server> server, Server::Start(assets.catalog, server_options));
  const std::string stream_address = StreamAddressOf(*server, FirstTransportOf(options.transport));
  DemoGame game(server->address(), assets, options);
  POSECAST_TRY(game.Populate());
  const std::span followed = game.characters().first(std::min(options.visible, options.characters));
  const StreamOptions watching{kWorld, {std::vector(followed.begin(), followed.end())}, options.encoding};
  POSECAST_ASSIGN(Stream stream, Subscribe(stream_address, WithTransport(options.transport, watching)));

  POSECAST_ASSIGN(const graph::Program* program, assets.catalog->Find(assets.graph));
  fmt::print("Serving {} characters of {} joints and {} clips on {}, in world '{}', with {} kernels.\n",
             options.characters, program->rig->skeleton().size(), program->rig->clips.size(), server->address(), kWorld,
             InstructionSet());
  if (options.transport != StreamTransport::kGrpc)
    fmt::print("Streams go over {}, from {}.\n", NameOf(options.transport),
               StreamAddressOf(*server, options.transport));
  if (options.websocket_port) fmt::print("WebSockets on ws://{}\n", server->websocket_address());
  if (options.udp_port) fmt::print("UDP on {}\n", server->udp_address());
  fmt::print("A game drives them, and a client follows {}. {}\n\n", followed.size(),
             options.seconds ? fmt::format("This ends after {:g} s.", *options.seconds) : "Ctrl-C ends this.");
  std::fflush(stdout);  // A script that waits for the addresses may be reading them from a pipe.
  ChildProcess viewer;
  if (std::vector<std::string> command = options.viewer; !command.empty()) {
    command.insert(command.end(), {stream_address, kWorld});
    POSECAST_TRY(viewer.Start(std::move(command)));
  }
  return RunFrameLoop(game, stream, viewer, options, wait_for_stop);
}

}  // namespace posecast::demo
