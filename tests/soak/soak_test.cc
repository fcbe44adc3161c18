// The long tests of `./dev soak`, against a server of their own on loopback.
#include <csignal>
#include <numeric>
#include <random>
#include <thread>

#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "harness/worlds.h"
#include "posecast/base/files.h"
#include "posecast/demo/character_assets.h"
#include "posecast/folder/edition_packs.h"
#include "posecast/folder/graph_folder.h"
#include "support/graphs/pinned.h"
#include "support/matchers.h"
#include "support/process.h"
#include "support/servers/beat_watcher.h"
#include "support/servers/network.h"

namespace posecast::test {
namespace {

using std::chrono::milliseconds;

// Knocks over some characters of every world, and stands others up.
size_t Topple(const ControlClient& control, const std::string& address, std::mt19937& random) {
  size_t falls = 0;
  for (const WorldInfo& world : control.ListWorlds().value_or(std::vector<WorldInfo>())) {
    absl::StatusOr<Stream> stream = Subscribe(address, {.world = world.name, .reconnect_seconds = 0});
    const Scene* scene = stream.ok() ? stream->WaitForTick(0).value_or(nullptr) : nullptr;
    if (scene == nullptr) continue;  // The world has just ended.
    for (const Character& character : scene->characters()) {
      const bool falls_now = random() % 20 == 0;
      const Command command = falls_now ? Command(StartRagdoll{{0, 0, 100}}) : StopRagdoll{};
      if (control.Send(world.name, character.id(), {command}).ok() && falls_now) ++falls;
    }
  }
  return falls;
}

Process LoadTest(const std::string& address, int seconds, int worlds, const std::string& via, int seed) {
  return Process({"posecast",
                  "loadtest",
                  "--target",
                  address,
                  "--graph=mannequin",
                  "--characters=60",
                  "--subscribers=3",
                  "--visible=30",
                  "--churn=3",
                  "--disconnects=0.3",
                  "--hit-rate=10",
                  "--slow-readers=0.3",
                  "--warm-up=0",
                  "--via",
                  via,
                  fmt::format("--seconds={}", seconds),
                  fmt::format("--worlds={}", worlds),
                  fmt::format("--seed={}", seed),
                  "--threshold=checked_events>0",
                  "--json"});
}

// The load test fails on any event that is lost, repeated or changed, any pose that is off, and any call that fails.
double CheckedEvents(Process& load_test) {
  EXPECT_EQ(load_test.Wait(), 0) << load_test.out() << load_test.err();
  return nlohmann::json::parse(load_test.out()).at("metrics").at("checked_events");
}

TEST(Soak, ChurnLosesNoEventAndLeavesMemoryFlat) {
  constexpr int kRoundSeconds = 15;
  const char* minutes = std::getenv("POSECAST_SOAK_MINUTES");  // NOLINT(concurrency-mt-unsafe): nothing sets any.
  const int rounds = std::max(minutes != nullptr ? std::stoi(minutes) : 30, 1) * 60 / kRoundSeconds;
  const TempFolder assets;
  const TempFolder state;
  std::filesystem::copy(demo::MannequinFolder(), assets.path());
  const std::string graph = ReadWhole(assets.path() / "locomotion.graph.json").value();
  const std::string rig = ReadWhole(assets.path() / "mannequin.rig.json").value();
  Process server({"posecast", "serve", assets.path(), "--port=0", "--state", state.path(), "--log-level=warning"});
  const std::string address = server.WaitForLine("listening on ");
  const ControlClient control(address);

  size_t falls = 0;
  size_t reloads = 0;
  size_t most_packs = 0;
  std::jthread mischief([&](const std::stop_token& stop) {
    // Every version differs from all before it, in its graph and in its rig.
    for (std::mt19937 random(1); !stop.stop_requested(); std::this_thread::sleep_for(milliseconds(3000))) {
      falls += Topple(control, address, random);
      assets.Write("locomotion.graph.json",
                   absl::StrReplaceAll(graph, {{"0.25", fmt::format("0.25{:05}", ++reloads)}}));
      assets.Write("mannequin.rig.json",
                   absl::StrReplaceAll(rig, {{"\"radius\": 0.09,", fmt::format("\"radius\": 0.09{:05},", reloads)}}));
      EXPECT_THAT(control.ReloadAssets().value().rigs, SizeIs(1));
      most_packs = std::max(most_packs, EditionPacks::List(state.path() / "assets").size());
    }
  });
  Process lasting = LoadTest(address, rounds * kRoundSeconds, 1, "poses", 0);
  std::jthread reader([&] { lasting.Wait(std::chrono::seconds(2 * rounds * kRoundSeconds)); });
  double events = 0;
  std::vector<double> megabytes;
  for (int round = 0; round < rounds; ++round) {
    Process brief = LoadTest(address, kRoundSeconds, 2, std::array{"plain", "poses", "recipes"}[round % 3], round);
    events += CheckedEvents(brief);
    megabytes.push_back(static_cast<double>(control.GetStatus().value().memory_bytes) / 1e6);
  }
  reader.join();
  events += CheckedEvents(lasting);
  mischief = {};

  const auto quarter = [&](int which) {
    const auto first = megabytes.begin() + which * rounds / 4;
    const auto last = megabytes.begin() + (which + 1) * rounds / 4;
    return std::reduce(first, last) / static_cast<double>(last - first);
  };
  fmt::print(
      "{} worlds, {} reloads, {} ragdolls, {:.0f} events checked; by quarters, {:.1f}, {:.1f}, {:.1f} and {:.1f} MB\n",
      2 * rounds + 1, reloads, falls, events, quarter(0), quarter(1), quarter(2), quarter(3));
  fmt::print("the state folder had at most {} packs\n", most_packs);
  EXPECT_GT(falls, 0);
  // A version is needed for 42 s after the next has come, and a reload comes every 3 s.
  EXPECT_LE(most_packs, 20);
  EXPECT_LT(quarter(3), 1.05 * quarter(1));
}

// Steps a world on a server, and an identical world in this process to compare it with.
void PlayAlong(const std::stop_token& stop, const ControlClient& control, World& twin) {
  ASSERT_THAT(control.Step("stepped", {.spawns = {{"pinned/main"}}}), IsOk());
  ASSERT_THAT(twin.Spawn({"pinned/main"}), IsOk());
  twin.Step();
  while (!stop.stop_requested()) {
    std::vector<Command> commands = PinnedInput(twin.tick() + 1);
    for (Command& command : commands) {
      if (auto* attach = std::get_if<Attach>(&command)) attach->graph = "pinned/held";
    }
    ASSERT_THAT(control.Step("stepped", {.commands = {{1, commands}}}), IsOk());
    ASSERT_THAT(twin.Send(1, commands), IsOk());
    twin.Step();
    const ControlClient::StateHash hash = control.Hash("stepped").value();
    ASSERT_EQ(hash.tick, twin.tick());
    ASSERT_EQ(hash.hash, twin.Hash()) << "on tick " << hash.tick;
  }
}

TEST(Soak, FiftyKillsLoseAndRepeatNothing) {
  const BeatFolder assets;
  const TempFolder state;
  std::filesystem::copy(PinnedFolder().path(), assets.path() / "pinned");
  const std::string address = FreeAddress();
  const std::vector<std::string> serve = {"posecast", "serve",   assets.path(), "--listen",
                                          address,    "--state", state.path(),  "--checkpoint-seconds=0.1"};
  std::optional<Process> server(serve);
  server->WaitForLine("listening on ");
  BeatWatcher timed(address, "timed");
  ASSERT_THAT(timed.control.CreateWorld("stepped", {.stepped = true}), IsOk());
  World twin = NewWorld(assets.Load(), 30);
  std::jthread game(PlayAlong, timed.control, std::ref(twin));

  std::mt19937 random(1);
  const auto kill_within = [&](int most) {
    std::this_thread::sleep_for(milliseconds(random() % most));
    server->Signal(SIGKILL);
    EXPECT_EQ(server->Wait(), 128 + SIGKILL);
    server.emplace(serve);
  };
  for (int kill = 0; kill < 50; ++kill) {
    kill_within(400);
    if (kill % 4 == 0) kill_within(80);  // This kill comes while the server is recovering.
    server->WaitForLine("listening on ");
    EXPECT_THAT(server->err(), testing::Not(HasSubstr("[warning]")));
    timed.WaitForBeats(2);
    timed.ExpectEveryEventOnce();
  }
  game = {};
  fmt::print("{} ticks had the hash of a world that was never stopped\n", twin.tick());
  EXPECT_GT(twin.tick(), 50);
}

}  // namespace
}  // namespace posecast::test
