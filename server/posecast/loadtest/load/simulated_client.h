// A load test's stand-in for a player's client.
#pragma once

#include <atomic>
#include <optional>
#include <random>
#include <vector>

#include "posecast/client/stream.h"
#include "posecast/loadtest/load/simulated_game.h"
#include "posecast/loadtest/verify/world_verifier.h"

namespace posecast::loadtest {

// One subscriber: the SDK's own stream, on a connection of its own. It decodes and times every frame, passes what it
// got to the verifier, and draws nothing. One thread at a time may call its methods.
class SimulatedClient {
 public:
  // `index` is the client's position among its world's clients. The other arguments must outlive the client.
  SimulatedClient(const WorldContext& context, const SimulatedGame& game, WorldVerifier& verifier, size_t index);

  // Subscribes to the world, and waits for the first frame.
  absl::Status Join();
  // Advances playback to the current time, and samples the bandwidth once a second. Returns false once the stream has
  // ended.
  bool Advance();
  // Drops the connection. The stream reconnects by itself, and the time that takes is measured.
  void Disconnect();

 private:
  // Measures and checks a frame that has just been decoded. This and the three below run on the stream's thread.
  void OnFrame(const Frame& frame);
  // Returns whether this is the first frame after a Disconnect, and if so records how long reconnecting took.
  bool IsFirstSinceDisconnect(double now);
  // Records the time since the previous frame, any dropped frames, and the latency of the commands that `frame` is the
  // first to reflect.
  void TimeFrame(const Frame& frame, double now);
  // Hands a random character's pose to the verifier, unless the last sample was too recent.
  void SamplePose(const Frame& frame, double now);

  const WorldContext& context_;
  const SimulatedGame& game_;
  WorldVerifier& verifier_;
  const size_t index_;
  // Whether the client reads at half speed. A slow client's timings are not recorded, since the test is of its effect
  // on the others.
  const bool is_slow_;
  std::atomic<double> disconnected_at_ = 0;  // When Disconnect was called, or 0 if frames have come since.

  // These belong to the thread that calls Advance.
  double advanced_at_ = Now();        // When Advance was last called.
  double counted_at_ = advanced_at_;  // When the bandwidth was last sampled.
  uint64_t counted_bytes_ = 0;        // How many bytes the stream had received by then.

  // These belong to the stream's thread.
  std::mt19937 random_;
  double next_sample_at_ = 0;  // When SamplePose may next take a pose.

  // These describe the previous frame, and also belong to the stream's thread.
  std::optional<uint64_t> world_id_;
  uint64_t tick_ = 0;
  double decoded_at_ = 0;
  std::optional<uint64_t> batch_;  // The last batch of commands that the frame reflected.
  std::vector<CharacterId> ids_;

  std::optional<Stream> stream_;  // Declared last, so that its thread ends before the other members are destroyed.
};

}  // namespace posecast::loadtest
