#pragma once

#include <atomic>
#include <optional>
#include <random>
#include <vector>

#include "posecast/client/stream.h"
#include "posecast/loadtest/game.h"
#include "posecast/loadtest/inspector.h"

namespace posecast::loadtest {

// One subscriber: the SDK's own stream, on a connection of its own. It decodes every frame, and draws none.
class Client {
 public:
  Client(const Site& site, const Game& game, Inspector& inspector, size_t number);

  absl::Status Join();
  // False once its stream has ended.
  bool Advance();
  void Disconnect();

 private:
  void OnFrame(const Frame& frame);
  bool IsFirstSinceDisconnect(double now);
  void TimeFrame(const Frame& frame, double now);
  void SamplePose(const Frame& frame, double now);

  const Site& site_;
  const Game& game_;
  Inspector& inspector_;
  const size_t number_;
  // Its timings are left out, since the question is whether the others suffer.
  const bool is_slow_;
  std::atomic<double> disconnected_at_ = 0;

  // For the thread that advances it.
  double advanced_at_ = Now();
  double counted_at_ = advanced_at_;
  uint64_t counted_bytes_ = 0;

  // For the stream's thread. All but the first two are of its last frame.
  std::mt19937 random_;
  double samples_at_ = 0;
  std::optional<uint64_t> world_id_;
  uint64_t tick_ = 0;
  double decoded_at_ = 0;
  std::optional<uint64_t> batch_;
  std::vector<CharacterId> ids_;

  std::optional<Stream> stream_;  // Last, so that its thread ends first.
};

}  // namespace posecast::loadtest
