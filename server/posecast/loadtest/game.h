#pragma once

#include <atomic>
#include <random>
#include <vector>

#include <absl/functional/function_ref.h>

#include "posecast/demo/improviser.h"
#include "posecast/loadtest/site.h"
#include "posecast/wire/frame.h"

namespace posecast::loadtest {

// Stands in for one world's game server: it spawns characters, steers them, and shoots at them.
//
// Each batch also moves a probe, far from the rest, to a height that is the batch's number. So a client can tell from
// a frame of any graph which commands it shows.
class Game {
 public:
  Game(const Site& site, const GraphInfo& graph);

  // Spawns what the ramp starts with, and begins.
  absl::Status Start();
  void Halt();
  void Stop();

  // These are for any thread, once it has started.
  CharacterId probe() const { return probe_; }
  // The number of the last batch that a frame shows.
  std::optional<uint64_t> BatchIn(const Frame& frame) const;
  double DueOf(uint64_t batch) const { return commands_.DueOf(batch); }
  // The calls that are unanswered, and those that wait for them.
  void CountOverdue() const;
  size_t size() const { return size_; }

 private:
  struct Stick {
    std::string name;
    double value = 0;
    double goal = 0;
  };

  struct Player {
    CharacterId id = 0;
    double decides_at = 0;
    std::vector<Stick> sticks;
  };

  absl::Status Spawn(std::span<const size_t> places);
  absl::Status Despawn(std::span<const CharacterId> ids) const;
  absl::Status Resize();
  absl::Status Churn(size_t count);
  void Steer(size_t place, double now, CharacterCommands& out);
  void SendBatch(const Beat::Turn& turn);
  void Shoot(const Beat::Turn& turn);
  // Times a call that has been prepared.
  void Time(const Beat::Turn& turn, Measure measure, absl::FunctionRef<absl::Status()> call);

  const Site& site_;
  const std::string graph_;
  const double batch_rate_;
  CharacterId probe_ = 0;
  std::atomic<size_t> size_ = 0;

  demo::Improviser improviser_;
  std::vector<Player> players_;
  std::vector<CharacterCommands> batch_;
  size_t next_steered_ = 0;
  size_t next_replaced_ = 0;
  Drip steering_;
  Drip churn_;

  std::mt19937 aim_;
  Drip shots_;

  // When the call that is under way was due; else 0.
  std::atomic<double> command_due_ = 0;
  std::atomic<double> hit_due_ = 0;
  Beat commands_;
  Beat hits_;
};

}  // namespace posecast::loadtest
