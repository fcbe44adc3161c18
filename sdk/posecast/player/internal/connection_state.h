// Decides when a player connects, when it gives a connection up, and when it tries again.
#pragma once

#include <cstdint>
#include <optional>
#include <random>

#include <absl/status/status.h>

#include "posecast/player/player.h"

namespace posecast::internal {

// The life of a player's connections. Each connection is one *attempt* to subscribe. Times are in seconds on the
// player's clock. It is not thread-safe.
class ConnectionState {
 public:
  explicit ConnectionState(double reconnect_seconds) : reconnect_seconds_(reconnect_seconds) {}

  // Runs the timers, and returns what the player's owner must do. An attempt after the first begins with kConnect.
  ConnectionAction Poll(double now);
  // Notes that the present attempt has had its first frame.
  void GoLive() { phase_ = Phase::kLive; }
  // Replaces an attempt that is under way by another, on a connection that the owner has opened unasked.
  void Move(double now);
  // Ends the present attempt, and schedules another if `why` may pass. It does nothing between attempts.
  void Fail(const absl::Status& why, double now);

  // Returns the number of the present attempt, or of the last. The first is 1.
  uint32_t attempt() const { return attempt_; }
  // Returns whether an attempt is under way, and whether it has had a frame.
  bool is_open() const { return phase_ == Phase::kOpening || phase_ == Phase::kLive; }
  bool is_live() const { return phase_ == Phase::kLive; }
  // Returns whether the present attempt has replaced a live one by Move(), and has not had a frame yet.
  bool is_moving() const { return has_moved_ && !is_live(); }
  // Returns when the next attempt begins, if the player is waiting for that.
  std::optional<double> retry_at() const { return phase_ == Phase::kWaiting ? std::optional(due_at_) : std::nullopt; }
  // Returns why the stream has ended for good, or OK.
  const absl::Status& status() const { return status_; }

 private:
  enum class Phase : uint8_t { kOpening, kLive, kWaiting, kEnded };

  const double reconnect_seconds_;
  Phase phase_ = Phase::kOpening;
  uint32_t attempt_ = 1;
  bool has_moved_ = false;                                // Whether the present attempt has replaced a live one.
  ConnectionAction action_ = ConnectionAction::kConnect;  // What the next Poll() returns.
  double due_at_ = 0;  // When an attempt that is opening times out, or when the next one begins.
  // When to stop retrying. It is empty until a live connection breaks, since the first attempt is not retried.
  std::optional<double> give_up_at_;
  double backoff_ = 0;  // The longest wait before the next attempt.
  std::minstd_rand random_{std::random_device()()};
  absl::Status status_;
};

}  // namespace posecast::internal
