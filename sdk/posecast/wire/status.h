// How a server and its worlds are doing. Counts are since the server started.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "posecast/wire/query.h"

namespace posecast {

// The timing of one tick.
struct TickTime {
  uint64_t tick = 0;
  double due_seconds = 0;   // When it was due, or was stepped, on the clock of ServerStatus::uptime_seconds.
  double busy_seconds = 0;  // The time that its logic, saving and frames took together.
  bool is_late = false;
  bool is_shed = false;  // True if its frames had less detail than was asked for, to save time.
};

// The figures of one subscriber's stream.
struct SubscriberStatus {
  std::string name;
  uint32_t characters = 0;
  uint64_t frames = 0;
  uint64_t bytes = 0;
  double behind_seconds = 0;  // The time from the last frame that it acknowledged to the world's tick.
  double round_trip_seconds = 0;
  uint32_t penalty = 0;  // The number of tiers by which its detail has been lowered, because it keeps lagging.
};

// All that the server reports of one world.
struct WorldStatus {
  WorldInfo info;
  uint32_t shed_level = 0;  // How much detail its streams have given up, from 0 to 5.
  uint64_t frames = 0;
  uint64_t bytes = 0;
  std::string trouble;     // Why it is not being saved, or is not running.
  bool is_absent = false;  // True if it has moved away, or could not be brought back.
  // The last few seconds' ticks, and the subscribers, are given only for a world that was asked for by name.
  std::vector<TickTime> ticks;
  std::vector<SubscriberStatus> subscribers;

  double held_seconds = 0;  // How long its held tick, if any, has waited for FinishStep.
};

// The server's process, and its worlds.
struct ServerStatus {
  std::string version;
  uint64_t id = 0;  // A random number that changes each time that the server starts.
  double uptime_seconds = 0;
  double cpu_seconds = 0;
  uint64_t memory_bytes = 0;
  uint32_t cores = 0;
  std::vector<WorldStatus> worlds;
};

// The graphs and rigs that a reload found new, changed or gone, and its warnings.
struct ReloadedAssets {
  std::vector<std::string> graphs;
  std::vector<std::string> rigs;
  std::vector<std::string> warnings;
};

}  // namespace posecast
