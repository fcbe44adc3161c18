// Decides when a player's owner should try to move the stream to the server's UDP port.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

namespace posecast::internal {

// Offers the address at once, and then again after pauses that grow, since a network that blocks UDP seldom stops.
// Times are in seconds on the player's clock. It is not thread-safe.
class UdpOffer {
 public:
  // Notes that a reliable connection has named `address`, which is empty if there is none to move to. The pauses start
  // afresh, since the network may be another now, unless the stream has come back because UDP failed.
  void Open(std::string address, double now) {
    address_ = std::move(address);
    if (!std::exchange(has_failed_, false)) pause_ = 0;
    due_at_ = now + pause_;
  }
  // Notes that the connection which named the address has ended.
  void Close() { address_.clear(); }

  // Notes that UDP has refused the stream or fallen silent. If it had worked for a while, that is no reason to wait.
  void NoteFailure(double now) { has_failed_ = now < taken_at_ + kTrialSeconds; }

  // Returns the address if it is time to try it.
  std::optional<std::string> Take(double now) {
    if (address_.empty() || now < due_at_) return std::nullopt;
    pause_ = std::clamp(2 * pause_, kFirstPause, kLongestPause);
    taken_at_ = now;
    due_at_ = now + pause_;
    return address_;
  }

 private:
  static constexpr double kFirstPause = 10;
  static constexpr double kLongestPause = 300;
  static constexpr double kTrialSeconds = 20;

  std::string address_;
  double taken_at_ = 0;
  double due_at_ = 0;
  double pause_ = 0;
  bool has_failed_ = false;
};

}  // namespace posecast::internal
