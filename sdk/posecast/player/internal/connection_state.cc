#include "posecast/player/internal/connection_state.h"

#include <algorithm>
#include <utility>

namespace posecast::internal {
namespace {

// The wait before reconnecting starts at kFirstBackoff seconds, and doubles after each failure up to kLongestBackoff.
constexpr double kFirstBackoff = 0.05;
constexpr double kLongestBackoff = 2;
constexpr double kFirstFrameSeconds = 30;  // How long an attempt may take to bring its first frame.

}  // namespace

ConnectionAction ConnectionState::Poll(double now) {
  if (action_ == ConnectionAction::kNone && now >= due_at_) {
    if (phase_ == Phase::kWaiting) {
      phase_ = Phase::kOpening;
      action_ = ConnectionAction::kConnect;
      ++attempt_;
    } else if (phase_ == Phase::kOpening) {
      Fail({give_up_at_ ? absl::StatusCode::kUnavailable : absl::StatusCode::kDeadlineExceeded,
            "no frame came from the server in time"},
           now);
    }
  }
  if (action_ == ConnectionAction::kConnect) due_at_ = now + kFirstFrameSeconds;
  return std::exchange(action_, ConnectionAction::kNone);
}

void ConnectionState::Move(double now) {
  has_moved_ |= is_live();
  phase_ = Phase::kOpening;
  due_at_ = now + kFirstFrameSeconds;
  ++attempt_;
}

void ConnectionState::Fail(const absl::Status& why, double now) {
  if (!is_open()) return;
  // The connection that was left had worked. So the player goes back to it if the new one breaks, and also if that
  // fails in any other way before its first frame.
  if (std::exchange(has_moved_, false) && (!is_live() || absl::IsUnavailable(why))) {
    give_up_at_ = now + reconnect_seconds_;
    backoff_ = kFirstBackoff;
    due_at_ = now;
    action_ = ConnectionAction::kClose;
    phase_ = Phase::kWaiting;
    return;
  }
  // A server that has just started again may not have been given its world yet, and a full one may still be counting
  // this player's last connection. Any other error, such as a recipe version that is too old, would only recur.
  const bool is_transient =
      absl::IsUnavailable(why) || (!is_live() && (absl::IsNotFound(why) || absl::IsResourceExhausted(why)));
  if (is_live()) give_up_at_ = now + reconnect_seconds_;
  backoff_ = is_live() ? kFirstBackoff : std::min(2 * backoff_, kLongestBackoff);
  // The jitter keeps clients that lost the same server from all reconnecting at once.
  due_at_ = now + backoff_ * std::uniform_real_distribution(0.5, 1.0)(random_);
  action_ = ConnectionAction::kClose;
  phase_ = is_transient && due_at_ <= give_up_at_ ? Phase::kWaiting : Phase::kEnded;
  if (phase_ == Phase::kEnded) status_ = why;
}

}  // namespace posecast::internal
