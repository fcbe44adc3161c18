// The viewer's link to a world's control API, for what no stream carries: shots, obstacles, and the state of a replay.
#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "posecast/client/control.h"

namespace viewer {

// What the inspector has last heard from the server.
struct Inspection {
  posecast::RecentShots recent;
  std::optional<posecast::ReplayState> replay;  // This is set only if the world is a replay.
  std::string error;                            // Says why the last call failed, or is empty.
};

// Polls a world on a thread of its own, so that a slow server never holds up a frame.
class Inspector {
 public:
  Inspector(const std::string& address, const posecast::Credentials& credentials, std::string world);

  Inspection Read() const;
  // Sends this to the replay soon, in place of any control that is still waiting.
  void Send(const posecast::ReplayControl& control);

 private:
  void Run(const std::stop_token& stop);
  // Makes one round of calls, and brings `seen` up to date.
  absl::Status Poll(const posecast::ReplayControl& control, bool wants_obstacles, Inspection& seen);

  posecast::ControlClient client_;
  std::string world_;
  uint64_t last_number_ = 0;  // That of the newest shot so far. This and the next belong to the thread.
  bool may_be_replay_ = true;

  mutable std::mutex mutex_;
  std::condition_variable_any wake_;
  Inspection seen_;
  std::optional<posecast::ReplayControl> waiting_;
  std::jthread thread_;
};

}  // namespace viewer
