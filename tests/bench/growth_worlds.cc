// Worlds and their subscribers at their limits.

#include "bench/growth.h"
#include "harness/venue.h"
#include "posecast/ragdoll/physics.h"

namespace posecast::bench {
namespace {

constexpr int kStageWidth = 1000;

glm::dvec3 SpotOf(int64_t index) { return {3 * (index % kStageWidth), 0, 3 * (index / kStageWidth)}; }

// Characters on a 3 m grid, which have had their first tick.
struct Stage : test::Venue {
  Stage(const Trial& trial, int characters, const WorldOptions& options = {.history_seconds = 0.1})
      : Venue(test::NewWorld(trial.Load(kRig, kGraph)->catalog(), options, {CallersThread, MakePhysics()})) {
    Fill(characters);
  }

  void Fill(int characters) {
    for (int i = 0; i < characters; ++i) Spawn(SpotOf(i));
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

void ManyCharacters(Trial& trial) {
  Stage stage(trial, 0);
  trial.Measure([&] {
    stage.Fill(trial.size);
    stage.Tick(3);
    for (int id = 1; id <= trial.size; ++id) Require(stage.world.Despawn(id));
    stage.Tick();
  });
}

void LargeSnapshot(Trial& trial) {
  Stage stage(trial, trial.size);
  trial.Measure([&] { Require(stage.world.LoadSnapshot(stage.world.SaveSnapshot().value())); });
}

void LongHistory(Trial& trial) {
  Stage stage(trial, 100, {.history_seconds = trial.size / 30.0});
  trial.Measure([&] { stage.Tick(trial.size); });
}

void ManyWaitingCommands(Trial& trial) {
  Stage stage(trial, 1);
  std::vector<Command> commands(trial.size, SetParameter{"n", 1});
  for (size_t i = 0; i < commands.size(); i += 2) commands[i] = Play{.state = i % 4 == 0 ? "b" : "a"};
  trial.Measure([&] {
    Require(stage.world.Send(1, commands));
    stage.Tick();
  });
}

// Each call that enters a state is tried out after all that are waiting.
void ManyWaitingCalls(Trial& trial) {
  Stage stage(trial, 1);
  trial.Measure([&] {
    for (int i = 0; i < trial.size; ++i) stage.Send(1, Play{.state = i % 2 == 0 ? "b" : "a"});
    stage.Tick();
  });
}

void ManyScheduled(Trial& trial) {
  Stage stage(trial, 1000);
  trial.Measure([&] {
    for (int i = 0; i < trial.size; ++i) Require(stage.world.Send(1 + i % 1000, {{SetRate{}}}, 3 + i / 1000));
    stage.Tick(2 + trial.size / 1000);
  });
}

void ManyBlackboards(Trial& trial) {
  Stage stage(trial, trial.size);
  trial.Measure([&] {
    for (int id = 1; id <= trial.size; ++id) {
      Require(stage.world.WriteBlackboard(std::to_string(id), {{SetParameter{"n", id}}}));
      stage.Send(id, Bind{std::to_string(id)});
    }
    stage.Tick();
    for (int id = 1; id <= trial.size; ++id) Require(stage.world.DeleteBlackboard(std::to_string(id)));
  });
}

void OneCrowdedBlackboard(Trial& trial) {
  Stage stage(trial, trial.size);
  Require(stage.world.WriteBlackboard("all", {}));
  trial.Measure([&] {
    for (int id = 1; id <= trial.size; ++id) stage.Send(id, Bind{"all"});
    Require(stage.world.WriteBlackboard("all", {{SetParameter{"n", 1}}}));
    stage.Tick();
    for (int id = 1; id <= trial.size; ++id) Require(stage.world.Despawn(id));
    stage.Tick();
  });
}

void ManyQueries(Trial& trial) {
  Stage stage(trial, trial.size);
  trial.Measure([&] {
    for (int i = 0; i < trial.size; ++i)
      Require(stage.world.FindHits({Ray{SpotOf(i) + glm::dvec3(0, 3, 0), {0, -1, 0}, 3}}).status());
  });
}

void ManyFollowers(Trial& trial) {
  Stage stage(trial, trial.size);
  trial.Measure([&] {
    for (int id = 2; id <= trial.size; id += 2) stage.Send(id, Follow{static_cast<CharacterId>(id - 1), "grip"});
    stage.Tick(3);
    for (int id = 1; id <= trial.size; id += 2) Require(stage.world.Despawn(id));
    stage.Tick();
  });
}

void ManyWielders(Trial& trial) {
  Stage stage(trial, trial.size);
  trial.Measure([&] {
    for (int id = 1; id <= trial.size; ++id) stage.Send(id, Wield{"sword", "edge", "grip", "tip"});
    stage.Tick(3);
  });
}

void MeasureObstacles(Trial& trial, const std::vector<Obstacle>& obstacles) {
  Stage stage(trial, 1);
  std::vector<std::string> names(obstacles.size());
  std::ranges::transform(obstacles, names.begin(), &Obstacle::name);
  trial.Measure([&] {
    Require(stage.world.SetObstacles(obstacles));
    stage.Send(1, StartRagdoll{});
    stage.Tick(3);
    Require(stage.world.SetObstacles({}, names));
    stage.Tick();
  });
}

void ManyObstacles(Trial& trial) {
  std::vector<Obstacle> obstacles(trial.size);
  for (int i = 0; i < trial.size; ++i) obstacles[i] = {std::to_string(i), {SpotOf(i)}, glm::dvec3(0.5)};
  MeasureObstacles(trial, obstacles);
}

void ManyTriangles(Trial& trial) {
  Obstacle terrain{"terrain"};
  for (int i = 0; i < trial.size; ++i) {
    for (const glm::dvec3 corner : {glm::dvec3(0, 0, 0), glm::dvec3(0, 0, 2), glm::dvec3(2, 0, 0)}) {
      terrain.indices.push_back(static_cast<uint32_t>(terrain.vertices.size()));
      terrain.vertices.emplace_back(SpotOf(i) + corner);
    }
  }
  MeasureObstacles(trial, {terrain});
}

// Each has a character of its own in view.
void ManySubscribers(Trial& trial) {
  Stage stage(trial, trial.size);
  trial.Measure([&] {
    for (int id = 1; id <= trial.size; ++id) {
      Require(stage.broadcast.SetView(std::to_string(id), ViewRule{.only = {{static_cast<CharacterId>(id)}}}));
      stage.Join({.name = std::to_string(id)});
    }
    stage.Tick(3);
    for (int id = 1; id <= trial.size; ++id) Require(stage.broadcast.Eject(std::to_string(id), "done", 0));
  });
}

void ManyRules(Trial& trial) {
  Stage stage(trial, 1);
  trial.Measure([&] {
    for (int i = 1; i < trial.size; ++i) Require(stage.broadcast.SetView(std::to_string(i), ViewRule{}));
    for (int i = 0; i < 2 * trial.size; ++i) Require(stage.broadcast.Eject(std::to_string(i), "done", i));
  });
}

// One subscriber decodes everyone, but for half of them whom a rule hides.
void LargeView(Trial& trial) {
  Stage stage(trial, trial.size);
  ViewRule rule;
  for (int id = 1; id <= trial.size; id += 2) rule.hidden.push_back(id);
  trial.Measure([&] {
    Require(stage.broadcast.SetView("", rule));
    test::Watcher& watcher = stage.Join();
    stage.Tick(3);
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
