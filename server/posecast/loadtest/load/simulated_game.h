// A load test's stand-in for a game server.
#pragma once

#include <atomic>
#include <random>
#include <vector>

#include <absl/functional/function_ref.h>

#include "posecast/demo/random_input.h"
#include "posecast/loadtest/load/world_context.h"
#include "posecast/wire/frame.h"

namespace posecast::loadtest {

// Acts as the game server of one world: it spawns characters, steers them, and shoots rays at them. One thread sends
// the batches of commands, and another sends the hit queries.
//
// Each batch also moves a probe character, far from the rest, to a height that encodes the batch's number. So a client
// can tell which commands a frame shows, whatever the graph.
class SimulatedGame {
 public:
  SimulatedGame(const WorldContext& context, const GraphInfo& graph);

  // Spawns the probe and the characters that the ramp starts with, and starts the threads.
  absl::Status Start();
  // Asks the threads to stop, and returns at once.
  void RequestStop();
  // Stops the threads, and waits for them.
  void Stop();

  // Returns the probe's id. Any thread may call this and the other const methods, once Start has returned.
  CharacterId probe() const { return probe_; }
  // Returns the number of the last batch that the frame shows, or nothing if the probe is not in the frame.
  std::optional<uint64_t> BatchIn(const Frame& frame) const;
  // Returns when batch number `batch` was due to be sent.
  double DueTimeOf(uint64_t batch) const { return command_thread_.DueTimeOf(batch); }
  // Records a latency for each call that is still unanswered, or queued behind one, as if it were answered now.
  void RecordOverdue() const;
  // Returns how many characters there are, without the probe.
  size_t size() const { return size_; }

 private:
  // A float parameter that eases towards a goal, as a gamepad's stick would move it.
  struct EasedParameter {
    std::string name;
    double value = 0;
    double goal = 0;
  };

  // The simulated player that steers one character.
  struct Player {
    CharacterId id = 0;     // The character's id, or 0 if its spawn failed.
    double decides_at = 0;  // When the character next gets new random input.
    std::vector<EasedParameter> parameters;
  };

  // Spawns a new character for each of `indices`, which index `players_`.
  absl::Status Spawn(std::span<const size_t> indices);
  absl::Status Despawn(std::span<const CharacterId> ids) const;
  // Spawns or despawns characters until there are as many as the ramp calls for.
  absl::Status Resize();
  // Replaces the next `count` characters with new ones.
  absl::Status Churn(size_t count);
  // Writes the commands for the player at `index` into `out`.
  void Steer(size_t index, double now, CharacterCommands& out);
  // Sends commands for the next few characters, and then applies the ramp and the churn.
  void SendBatch(const PeriodicThread::Iteration& iteration);
  // Sends a batch of hit queries. Each is a horizontal ray in a random direction from a character's eyes, rewound by up
  // to 0.2 s.
  void Shoot(const PeriodicThread::Iteration& iteration);
  // Runs `call`, and records its latency under `metric`, measured from when `iteration` was due.
  void TimeCall(const PeriodicThread::Iteration& iteration, Metric metric, absl::FunctionRef<absl::Status()> call);

  const WorldContext& context_;
  const std::string graph_;
  const double batch_rate_;  // Batches a second.
  CharacterId probe_ = 0;
  std::atomic<size_t> size_ = 0;

  // These belong to the thread that sends commands.
  demo::RandomInput random_input_;
  std::vector<Player> players_;
  std::vector<CharacterCommands> batch_;  // Scratch space for SendBatch.
  size_t next_steered_ = 0;               // A round-robin cursor into `players_`, for commands.
  size_t next_replaced_ = 0;              // A round-robin cursor into `players_`, for churn.
  FractionalCounter steering_;            // Gives the number of characters to steer in each batch.
  FractionalCounter churn_;               // Gives the number of characters to replace after each batch.

  // These belong to the thread that sends hit queries.
  std::mt19937 aim_;
  FractionalCounter shots_;  // Gives the number of rays in each batch.

  // When each thread's unanswered call was due, or 0 if it has none.
  std::atomic<double> command_due_ = 0;
  std::atomic<double> hit_due_ = 0;
  PeriodicThread command_thread_;
  PeriodicThread hit_thread_;
};

}  // namespace posecast::loadtest
