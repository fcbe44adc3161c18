#pragma once

#include <memory>
#include <random>
#include <vector>

#include "posecast/loadtest/client.h"
#include "posecast/loadtest/misbehaving_viewer.h"

namespace posecast::loadtest {

// One world of a test, with its game server and its clients. It deletes the world when it goes.
class WorldLoad {
 public:
  WorldLoad(Site site, const GraphInfo& graph);
  ~WorldLoad();

  // `misbehaviour` must outlive this.
  absl::Status Start(MisbehavingViewer::Totals& misbehaviour);
  // The first returns at once, so that all worlds end together.
  void Halt();
  // What the server still owes counts as if it had come now.
  void CountOverdue();
  // Also deletes the world.
  void Finish();

  size_t characters() const { return game_.size(); }
  size_t subscribers() const { return subscribers_; }
  Inspector::Usage usage() const { return inspector_.usage(); }

 private:
  // Advances them, and has them come and go as the ramp says.
  absl::Status TendClients();

  const Site site_;
  bool is_created_ = false;
  Inspector inspector_{site_};
  Game game_;

  std::vector<std::unique_ptr<Client>> clients_;
  std::vector<std::unique_ptr<MisbehavingViewer>> misbehaving_;
  std::atomic<size_t> subscribers_ = 0;
  std::mt19937 random_{site_.seed};
  Drip disconnects_;
  Beat pictures_;
};

}  // namespace posecast::loadtest
