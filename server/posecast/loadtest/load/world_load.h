// The whole load on one world of a load test.
#pragma once

#include <memory>
#include <random>
#include <vector>

#include "posecast/loadtest/load/misbehaving_viewer.h"
#include "posecast/loadtest/load/simulated_client.h"

namespace posecast::loadtest {

// Creates one world, and runs its simulated game server, its clients and its verifier. The destructor stops them all,
// and deletes the world if Finish has not.
class WorldLoad {
 public:
  WorldLoad(WorldContext context, const GraphInfo& graph);
  ~WorldLoad();

  // Creates the world, and starts the load that the ramp begins with. `misbehaviour` must outlive this object.
  absl::Status Start(CallTotals& misbehaviour);
  // Asks the threads to stop, and returns at once, so that the load on all worlds can end together.
  void RequestStop();
  // Records latencies for the responses, ticks and frames that are overdue, as if they arrived now. A server that hangs
  // until the test's end would otherwise look healthy.
  void RecordOverdue();
  // Waits for the threads, makes the last checks, and deletes the world.
  void Finish();

  size_t characters() const { return game_.size(); }
  size_t subscribers() const { return subscribers_; }
  WorldVerifier::Usage usage() const { return verifier_.usage(); }

 private:
  // Advances the clients, and adds or removes some until there are as many as the ramp calls for.
  absl::Status UpdateClients();

  const WorldContext context_;
  bool is_created_ = false;
  WorldVerifier verifier_{context_};
  SimulatedGame game_;

  std::vector<std::unique_ptr<SimulatedClient>> clients_;
  std::vector<std::unique_ptr<MisbehavingViewer>> misbehaving_;
  std::atomic<size_t> subscribers_ = 0;
  std::mt19937 random_{context_.seed};
  FractionalCounter disconnects_;  // Gives the number of clients to disconnect in each update.
  PeriodicThread client_thread_;   // Calls UpdateClients, as a renderer's loop would advance a stream.
};

}  // namespace posecast::loadtest
