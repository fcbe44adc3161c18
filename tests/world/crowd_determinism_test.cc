// A crowd gives the same hashes, events and reports on every tick, however its chunks are shared out among threads.
#include <algorithm>
#include <filesystem>
#include <numeric>
#include <random>
#include <thread>

#include <fmt/core.h>

#include "harness/worlds.h"
#include "posecast/folder/graph_folder.h"
#include "posecast/messages/converters.h"
#include "posecast/v1/tick.pb.h"
#include "posecast/world/chunks.h"
#include "support/graphs/random_graph.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

constexpr int kCrowdGraphs = 6;
constexpr size_t kCrowdSize = 6 * kChunkSize - 20;
constexpr int kCrowdTicks = 60;

// Returns a catalog of random graphs `extra0`, `extra1` and so on, and a `fencer` whose trigger swings a blade.
std::shared_ptr<const graph::Catalog> LoadCrowdGraphs() {
  RandomGraphs random(3);
  const PuppetFolder files(R"("pose": "A")", R"(
      "hitboxes": {"torso": {"joint": "spine", "position": [0, 0.4, 0], "radius": 0.4}}, )" +
                                                 random.Rig());
  for (int i = 0; i < kCrowdGraphs; ++i) {
    random.WriteGraphs(files);
    std::filesystem::copy_file(files.path() / "main.graph.json", files.path() / fmt::format("extra{}.graph.json", i));
  }
  files.AddGraph("fencer", R"(
      "parameters": {"x": {"type": "float"}, "on": {"type": "bool"}, "go": {"type": "trigger"}, "aim": {"type": "target"}},
      "pose": {"machine": {"initial": "idle",
        "states": {"idle": {"pose": "A"}, "slash": {"pose": {"clip": {"name": "Twist", "speed": 2}}, "tags": ["edge"]}},
        "transitions": [{"from": "idle", "to": "slash", "when": "go || on"},
                        {"from": "slash", "to": "idle", "exit_time": 0.9}]}})");
  return GraphFolder::Load(files.path()).value()->catalog();
}

// All that a game can see of one tick.
struct SeenTick {
  std::vector<absl::Status> answers;  // The result of each call before the tick.
  uint64_t hash = 0;
  std::vector<Event> events;
  v1::TickReport report;
  std::vector<std::pair<CharacterId, double>> hits;  // The victims of a ray into the history, and their distances.
};

// Plays a world of several chunks of characters under seeded input, with spawns, despawns, followers, weapons,
// corrections and a rollback. The input depends only on the seed and on which characters exist.
class SeededCrowd {
 public:
  explicit SeededCrowd(Threads threads) : world_(NewWorld(Graphs(), {.tick_rate = 20}, {std::move(threads)})) {}

  std::vector<SeenTick> Play() {
    std::vector<SeenTick> ticks(kCrowdTicks);
    SavedWorld saved;
    for (int i = 0; i < kCrowdTicks; ++i) {
      if (i == 40 || i == 45) {
        EXPECT_THAT(i == 40 ? world_.Save(saved) : world_.Restore(saved), IsOk());
      }
      MakeCalls(ticks[i].answers);
      RunTick(ticks[i]);
    }
    return ticks;
  }

 private:
  static std::shared_ptr<const graph::Catalog> Graphs() {
    static const auto catalog = LoadCrowdGraphs();
    return catalog;
  }

  CharacterId Anyone() { return world_.characters()[random_.Below(static_cast<int>(world_.characters().size()))]; }
  Placement Anywhere() { return {{random_.Between(-45, 45), 0, random_.Between(-45, 45)}}; }

  void Spawn(std::vector<absl::Status>& answers) {
    const bool is_fencer = random_.Below(30) == 0;
    const std::string graph = is_fencer ? "fencer" : fmt::format("extra{}", random_.Below(kCrowdGraphs));
    const CharacterId id = world_.Spawn({.graph = graph, .placement = Anywhere()}).value();
    if (is_fencer) answers.push_back(world_.Send(id, {{Wield{"sword", "edge", "grip", "tip", 0.2}}}));
  }

  void MakeCalls(std::vector<absl::Status>& answers) {
    for (size_t spawns = world_.tick() == 0 ? kCrowdSize : random_.Below(8); spawns > 0; --spawns) Spawn(answers);
    for (const CharacterId id : world_.characters()) {
      if (random_.Below(3) == 0) answers.push_back(world_.Send(id, {{random_.Input()}}));
      if (random_.Below(40) == 0) answers.push_back(world_.Send(id, {{random_.Interruption()}}));
      if (random_.Below(200) == 0) answers.push_back(world_.Send(id, {{random_.Interruption()}}, world_.tick() + 3));
      if (random_.Below(400) == 0) answers.push_back(world_.Send(id, {{Follow{Anyone(), "grip"}}}));
      if (random_.Below(250) == 0) answers.push_back(world_.Despawn(id));
    }
  }

  void RunTick(SeenTick& seen) {
    world_.BeginTick();
    for (int i = 0; i < 3; ++i) {
      const CharacterId id = Anyone();
      Placement nudged = world_.placement(id);
      nudged.position.x += random_.Between(-0.2, 0.2);
      EXPECT_THAT(world_.Correct({id, {nudged}}), IsOk());
    }
    world_.EndTick();

    seen.hash = world_.Hash();
    for (const WorldEvent& event : world_.events()) seen.events.push_back(event.ToEvent(world_.tick()));
    wire::Write(world_.Report(), seen.report);
    const Ray across{.origin = {-50, 1.4, random_.Between(-45, 45)}, .direction = {1, 0, 0}, .pierces = true};
    const std::vector<Hit> hits = world_.FindHits({across, SecondsAgo{0.02}}).value();
    for (const Hit& hit : hits) seen.hits.emplace_back(hit.character, hit.distance);
  }

  RandomGraphs random_{11};
  World world_;
};

const std::vector<SeenTick>& CrowdOnOneThread() {
  static const std::vector<SeenTick> ticks = SeededCrowd(CallersThread).Play();
  return ticks;
}

// Plays the crowd on those threads. Returns the first thing that differs from one thread's run, or "" if nothing does.
std::string FirstDifferenceOn(Threads threads) {
  const std::vector<SeenTick> ticks = SeededCrowd(std::move(threads)).Play();
  for (size_t i = 0; i < ticks.size(); ++i) {
    const SeenTick& expected = CrowdOnOneThread()[i];
    const auto differs = [&](std::string_view what) { return fmt::format("{} of step {}", what, i + 1); };
    if (ticks[i].answers != expected.answers) return differs("the answers");
    if (ticks[i].hash != expected.hash) return differs("the hash");
    if (ticks[i].events != expected.events) return differs("the events");
    if (ticks[i].report.SerializeAsString() != expected.report.SerializeAsString()) return differs("the report");
    if (ticks[i].hits != expected.hits) return differs("the hits");
  }
  return "";
}

// The comparisons below mean something only while the crowd does all of this.
TEST(CrowdDeterminism, TheCrowdIsLargeAndBusy) {
  size_t events = 0;
  size_t follower_events = 0;
  size_t state_changes = 0;
  size_t strikes = 0;
  size_t failures = 0;
  size_t retracted = 0;
  size_t hits = 0;
  for (const SeenTick& tick : CrowdOnOneThread()) {
    EXPECT_GE(ChunksFor(tick.report.movements_size()), 5);
    events += tick.events.size();
    follower_events += std::ranges::count_if(tick.events, [](const Event& event) { return event.parent != 0; });
    state_changes += tick.report.state_changes_size();
    strikes += tick.report.strikes_size();
    failures += tick.report.failures_size();
    retracted += tick.report.retracted_size();
    hits += tick.hits.size();
  }
  EXPECT_GT(events, 2000);
  EXPECT_GT(state_changes, 2000);
  EXPECT_THAT((std::vector{follower_events, strikes, failures, retracted, hits}), testing::Each(testing::Gt(10)));
}

TEST(CrowdDeterminism, IsTheSameOnOneTbbsThreads) { EXPECT_EQ(FirstDifferenceOn(AllCores), ""); }

// Each loop gets new threads, so no thread's scratch memory carries over from one tick to the next.
TEST(CrowdDeterminism, IsTheSameWithAThreadForEachChunk) {
  const auto thread_for_each = [](size_t count, absl::FunctionRef<void(size_t)> work) {
    std::vector<std::thread> threads;
    threads.reserve(count);
    for (size_t i = 0; i < count; ++i) threads.emplace_back(work, i);
    for (std::thread& thread : threads) thread.join();
  };
  EXPECT_EQ(FirstDifferenceOn(thread_for_each), "");
}

// Real threads may happen to run in order. This never does, and is the same on every run.
TEST(CrowdDeterminism, IsTheSameWithChunksInAShuffledOrder) {
  std::mt19937 random(5);
  const auto shuffled = [&](size_t count, absl::FunctionRef<void(size_t)> work) {
    std::vector<size_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, random);
    for (const size_t i : order) work(i);
  };
  EXPECT_EQ(FirstDifferenceOn(shuffled), "");
}

TEST(CrowdDeterminism, NoticesAJobSystemThatRunsOneChunkTwice) {
  int loops = 0;
  const auto faulty = [&](size_t count, absl::FunctionRef<void(size_t)> work) {
    CallersThread(count, work);
    // A tick has two loops: one advances the graphs, and one records the corrections. So this is in the tenth tick.
    if (++loops == 19) work(count / 2);
  };
  EXPECT_EQ(FirstDifferenceOn(faulty), "the hash of step 10");
}

}  // namespace
}  // namespace posecast::test
