// The `service` benchmark: a server on its own clock, a game server that commands every hero on every tick, and SDK
// clients. All run in one process, and talk over loopback.

#include <atomic>
#include <chrono>
#include <ctime>
#include <future>
#include <thread>
#include <utility>

#include "bench/bench.h"
#include "bench/workloads.h"
#include "posecast/base/prefetch.h"
#include "posecast/base/status_macros.h"
#include "posecast/client/control.h"
#include "posecast/client/stream.h"
#include "posecast/service/server.h"

namespace posecast::bench {
namespace {

constexpr uint32_t kNearest = 100;
constexpr double kViewMetres = 50;
constexpr int kWarmUpSeconds = 3;
// How many times a second the clients advance their scenes. They decode every pose but draw nothing, since a real
// client has its own machine for that.
constexpr double kPictureRate = 10;

// A thread that calls `work` `rate` times a second, until that fails or is stopped. It skips the calls that it is too
// slow for.
class RepeatingTask {
 public:
  RepeatingTask(double rate, std::function<absl::Status()> work)
      : status_(std::async(std::launch::async, [this, rate, own = std::move(work)] { return Run(rate, own); })) {}
  ~RepeatingTask() { is_stopping_ = true; }

  int64_t calls() const { return calls_; }
  absl::Status Stop() {
    is_stopping_ = true;
    return status_.get();
  }

 private:
  absl::Status Run(double rate, const std::function<absl::Status()>& work) {
    using Time = std::chrono::time_point<std::chrono::steady_clock, std::chrono::duration<double>>;
    const std::chrono::duration<double> period(1 / rate);
    for (Time due = std::chrono::steady_clock::now(); !is_stopping_; ++calls_) {
      POSECAST_TRY(work());
      due = std::max<Time>(due + period, std::chrono::steady_clock::now() - period);
      std::this_thread::sleep_until(due);
    }
    return absl::OkStatus();
  }

  std::atomic<bool> is_stopping_ = false;
  std::atomic<int64_t> calls_ = 0;
  std::future<absl::Status> status_;
};

// The running totals of the server, the game server and the clients at one moment.
struct Totals {
  WorldInfo world;
  double processor_seconds = static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
  int64_t batches = 0;
  uint64_t frames = 0;
  uint64_t poses = 0;
};

std::vector<Figure> FiguresOf(const Totals& from, const Totals& to, const Options& options) {
  const auto ticks = static_cast<double>(to.world.tick - from.world.tick);
  const auto late = static_cast<double>(to.world.late_ticks - from.world.late_ticks);
  const auto frames = static_cast<double>(to.frames - from.frames);
  // A tick that was never run counts as not on time.
  const double due = std::max(ticks, options.seconds * kTickRate);
  return {{"service.on_time_percent", 100 * (ticks - late) / due, "% of ticks ended before the next was due"},
          {"service.input_percent", 100 * static_cast<double>(to.batches - from.batches) / due,
           "% of the batches of commands for every hero were sent"},
          {"service.frames_percent", 100 * frames / due / options.clients,
           "% of frames reached their clients, and were decoded"},
          {"service.poses_a_frame", static_cast<double>(to.poses - from.poses) / frames, "poses in each of those"},
          {"service.tick_ms", 1000 * (to.world.busy_seconds - from.world.busy_seconds) / ticks,
           "ms a tick, with its frames"},
          {"service.cores", (to.processor_seconds - from.processor_seconds) / options.seconds,
           "cores in use, by the server, the game server and the clients"}};
}

}  // namespace

Figures Service(const Options& options) {
  POSECAST_ASSIGN(const demo::CharacterAssets assets, LoadHero(options.graph));
  POSECAST_ASSIGN(const std::unique_ptr<Server> server, Server::Start(assets.catalog, 0));
  const ControlClient control(server->address());
  POSECAST_TRY(control.CreateWorld("city", {.tick_rate = kTickRate}));
  POSECAST_ASSIGN(const auto spawned,
                  control.Spawn("city", std::vector<NewCharacter>(options.characters, {assets.graph})));
  std::vector<test::HeroInput> heroes;
  heroes.reserve(spawned.size());
  std::vector<CharacterCommands> batch;
  for (const absl::StatusOr<CharacterId>& id : spawned) {
    POSECAST_TRY(id.status());
    heroes.emplace_back(assets, static_cast<uint32_t>(*id));
    batch.push_back({*id});
  }
  RepeatingTask game(kTickRate, [&] {
    for (size_t i = 0; i < heroes.size(); ++i) {
      Prefetch<4, Command>(batch[(i + 4) % batch.size()].commands, 4);
      heroes[i].Next(batch[i].commands);
    }
    POSECAST_ASSIGN(const std::vector<absl::Status> results, control.Send("city", batch));
    for (const absl::Status& result : results) POSECAST_TRY(result);
    return absl::OkStatus();
  });

  std::vector<Stream> streams;
  for (int i = 0; i < options.clients; ++i) {
    const Interest interest{.radius = kViewMetres, .nearest = kNearest, .around = *spawned[i % spawned.size()]};
    POSECAST_ASSIGN(Stream stream, Subscribe(server->address(), {"city", interest}));
    streams.push_back(std::move(stream));
  }
  auto last_picture = std::chrono::steady_clock::now();
  const auto play_for = [&](int seconds) -> absl::StatusOr<Totals> {
    RepeatingTask pictures(kPictureRate, [&] {
      const auto now = std::chrono::steady_clock::now();
      const std::chrono::duration<double> passed = now - std::exchange(last_picture, now);
      for (Stream& stream : streams) {
        stream.Advance(passed.count());
        POSECAST_TRY(stream.status());
      }
      return absl::OkStatus();
    });
    std::this_thread::sleep_for(std::chrono::seconds(seconds));
    POSECAST_TRY(pictures.Stop());
    POSECAST_ASSIGN(const std::vector<WorldInfo> worlds, control.ListWorlds());
    Totals totals{.world = worlds.front(), .batches = game.calls()};
    for (const Stream& stream : streams) {
      totals.frames += stream.statistics().frames;
      totals.poses += stream.statistics().poses;
    }
    return totals;
  };
  POSECAST_ASSIGN(const Totals from, play_for(kWarmUpSeconds));
  POSECAST_ASSIGN(const Totals to, play_for(options.seconds));
  POSECAST_TRY(game.Stop());
  return FiguresOf(from, to, options);
}

}  // namespace posecast::bench
