// The growth benchmark's jobs for worlds and their subscribers.

#include "bench/growth/growth.h"
#include "harness/streamed_world.h"
#include "posecast/ragdoll/physics.h"

namespace posecast::bench {
namespace {

constexpr int kGridWidth = 1000;

// Returns the position with that index on a 3 m grid.
glm::dvec3 GridPosition(int64_t index) { return {3 * (index % kGridWidth), 0, 3 * (index / kGridWidth)}; }

// A world of characters on a 3 m grid, which have had their first tick.
struct GridWorld : test::StreamedWorld {
  GridWorld(const JobRun& run, int characters, const WorldOptions& options = {.history_seconds = 0.1})
      : StreamedWorld(test::NewWorld(run.Load(kRig, kGraph)->catalog(), options, {CallersThread, MakePhysics()})) {
    Fill(characters);
  }

  void Fill(int characters) {
    for (int i = 0; i < characters; ++i) Spawn(GridPosition(i));
    Tick();
  }

  static constexpr const char* kRig = R"(
      "sockets": {"grip": {"joint": "chest"}, "tip": {"joint": "joint5"}},
      "hitboxes": {"body": {"joint": "chest", "radius": 0.3}},
      "ragdoll": {"bodies": {"joint0": {"radius": 0.05}, "chest": {"radius": 0.05}}},
      "clips": {"clip0": {"tracks": [{"events": [{"time": 0, "end": 0.9, "cue": "edge"}]}]}})";
  static constexpr const char* kGraph = R"(
      "parameters": {"n": {"type": "int"}},
      "pose": {"machine": {"initial": "a", "states": {"a": {"pose": "clip0"}, "b": {"pose": "clip1"}}}})";
};

void ManyCharacters(JobRun& run) {
  GridWorld grid(run, 0);
  run.Measure([&] {
    grid.Fill(run.size);
    grid.Tick(3);
    for (int id = 1; id <= run.size; ++id) Require(grid.world.Despawn(id));
    grid.Tick();
  });
}

void LargeSnapshot(JobRun& run) {
  GridWorld grid(run, run.size);
  run.Measure([&] { Require(grid.world.LoadSnapshot(grid.world.SaveSnapshot().value())); });
}

void LongHistory(JobRun& run) {
  GridWorld grid(run, 100, {.history_seconds = run.size / 30.0});
  run.Measure([&] { grid.Tick(run.size); });
}

void ManyWaitingCommands(JobRun& run) {
  GridWorld grid(run, 1);
  std::vector<Command> commands(run.size, SetParameter{"n", 1});
  for (size_t i = 0; i < commands.size(); i += 2) commands[i] = Play{.state = i % 4 == 0 ? "b" : "a"};
  run.Measure([&] {
    Require(grid.world.Send(1, commands));
    grid.Tick();
  });
}

// A call of Play is tried out on a copy of the character, after all the commands that are already waiting for the tick.
void ManyWaitingCalls(JobRun& run) {
  GridWorld grid(run, 1);
  run.Measure([&] {
    for (int i = 0; i < run.size; ++i) grid.Send(1, Play{.state = i % 2 == 0 ? "b" : "a"});
    grid.Tick();
  });
}

void ManyScheduled(JobRun& run) {
  GridWorld grid(run, 1000);
  run.Measure([&] {
    for (int i = 0; i < run.size; ++i) Require(grid.world.Send(1 + i % 1000, {{SetRate{}}}, 3 + i / 1000));
    grid.Tick(2 + run.size / 1000);
  });
}

void ManyBlackboards(JobRun& run) {
  GridWorld grid(run, run.size);
  run.Measure([&] {
    for (int id = 1; id <= run.size; ++id) {
      Require(grid.world.WriteBlackboard(std::to_string(id), {{SetParameter{"n", id}}}));
      grid.Send(id, Bind{std::to_string(id)});
    }
    grid.Tick();
    for (int id = 1; id <= run.size; ++id) Require(grid.world.DeleteBlackboard(std::to_string(id)));
  });
}

void OneCrowdedBlackboard(JobRun& run) {
  GridWorld grid(run, run.size);
  Require(grid.world.WriteBlackboard("all", {}));
  run.Measure([&] {
    for (int id = 1; id <= run.size; ++id) grid.Send(id, Bind{"all"});
    Require(grid.world.WriteBlackboard("all", {{SetParameter{"n", 1}}}));
    grid.Tick();
    for (int id = 1; id <= run.size; ++id) Require(grid.world.Despawn(id));
    grid.Tick();
  });
}

void ManyQueries(JobRun& run) {
  GridWorld grid(run, run.size);
  run.Measure([&] {
    for (int i = 0; i < run.size; ++i)
      Require(grid.world.FindHits({Ray{GridPosition(i) + glm::dvec3(0, 3, 0), {0, -1, 0}, 3}}).status());
  });
}

void ManyFollowers(JobRun& run) {
  GridWorld grid(run, run.size);
  run.Measure([&] {
    for (int id = 2; id <= run.size; id += 2) grid.Send(id, Follow{static_cast<CharacterId>(id - 1), "grip"});
    grid.Tick(3);
    for (int id = 1; id <= run.size; id += 2) Require(grid.world.Despawn(id));
    grid.Tick();
  });
}

void ManyWielders(JobRun& run) {
  GridWorld grid(run, run.size);
  run.Measure([&] {
    for (int id = 1; id <= run.size; ++id) grid.Send(id, Wield{"sword", "edge", "grip", "tip"});
    grid.Tick(3);
  });
}

void MeasureObstacles(JobRun& run, const std::vector<Obstacle>& obstacles) {
  GridWorld grid(run, 1);
  std::vector<std::string> names(obstacles.size());
  std::ranges::transform(obstacles, names.begin(), &Obstacle::name);
  run.Measure([&] {
    Require(grid.world.SetObstacles(obstacles));
    grid.Send(1, StartRagdoll{});
    grid.Tick(3);
    Require(grid.world.SetObstacles({}, names));
    grid.Tick();
  });
}

void ManyObstacles(JobRun& run) {
  std::vector<Obstacle> obstacles(run.size);
  for (int i = 0; i < run.size; ++i) obstacles[i] = {std::to_string(i), {GridPosition(i)}, glm::dvec3(0.5)};
  MeasureObstacles(run, obstacles);
}

void ManyTriangles(JobRun& run) {
  Obstacle terrain{"terrain"};
  for (int i = 0; i < run.size; ++i) {
    for (const glm::dvec3 corner : {glm::dvec3(0, 0, 0), glm::dvec3(0, 0, 2), glm::dvec3(2, 0, 0)}) {
      terrain.indices.push_back(static_cast<uint32_t>(terrain.vertices.size()));
      terrain.vertices.emplace_back(GridPosition(i) + corner);
    }
  }
  MeasureObstacles(run, {terrain});
}

// Each subscriber has a character of its own in view.
void ManySubscribers(JobRun& run) {
  GridWorld grid(run, run.size);
  run.Measure([&] {
    for (int id = 1; id <= run.size; ++id) {
      Require(grid.broadcast.SetView(std::to_string(id), ViewRule{.only = {{static_cast<CharacterId>(id)}}}));
      grid.Join({.name = std::to_string(id)});
    }
    grid.Tick(3);
    for (int id = 1; id <= run.size; ++id) Require(grid.broadcast.Eject(std::to_string(id), "done", 0));
  });
}

void ManyRules(JobRun& run) {
  GridWorld grid(run, 1);
  run.Measure([&] {
    for (int i = 1; i < run.size; ++i) Require(grid.broadcast.SetView(std::to_string(i), ViewRule{}));
    for (int i = 0; i < 2 * run.size; ++i) Require(grid.broadcast.Eject(std::to_string(i), "done", i));
  });
}

// One subscriber decodes all the characters, except for the half that a rule hides.
void LargeView(JobRun& run) {
  GridWorld grid(run, run.size);
  ViewRule rule;
  for (int id = 1; id <= run.size; id += 2) rule.hidden.push_back(id);
  run.Measure([&] {
    Require(grid.broadcast.SetView("", rule));
    test::TestSubscriber& watcher = grid.Join();
    grid.Tick(3);
    watcher.TakeLast();
  });
}

}  // namespace

std::vector<Job> WorldJobs() {
  return {
      {"characters", 1'000'000, "characters that come, tick and go", ManyCharacters},
      {"snapshot", 100'000, "characters saved and loaded", LargeSnapshot},
      {"history", 300, "ticks of history", LongHistory},
      {"commands", 4096, "commands for one character, in one call", ManyWaitingCommands},
      {"calls", 4096, "calls of Play for one character and tick", ManyWaitingCalls},
      {"scheduled", 1'000'000, "scheduled commands", ManyScheduled},
      {"blackboards", 100'000, "blackboards", ManyBlackboards},
      {"bound", 100'000, "characters on one blackboard", OneCrowdedBlackboard},
      {"queries", 100'000, "rays among as many characters", ManyQueries},
      {"followers", 100'000, "followers and their parents", ManyFollowers},
      {"wielders", 100'000, "swinging weapons", ManyWielders},
      {"obstacles", 100'000, "obstacles", ManyObstacles},
      {"triangles", 1'000'000, "triangles", ManyTriangles},
      {"subscribers", 10'000, "subscribers among as many characters", ManySubscribers},
      {"rules", 100'000, "rules, and twice as many ejections", ManyRules},
      {"view", 100'000, "characters, half of them in one view", LargeView},
  };
}

}  // namespace posecast::bench
