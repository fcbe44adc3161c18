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
  // Sets the address that the present connection has named. It is empty if there is none to move to.
  void SetAddress(std::string address) { address_ = std::move(address); }

  // Notes that a frame has come in datagrams. Once they have worked for a while, a break is no reason to wait.
  void NoteDatagrams(double now) {
    if (now >= due_at_) pause_ = kFirstPause;
  }

  // Returns the address if it is time to try it.
  std::optional<std::string> Take(double now) {
    if (address_.empty() || now < due_at_) return std::nullopt;
    due_at_ = now + std::exchange(pause_, std::min(2 * pause_, kLongestPause));
    return address_;
  }

 private:
  static constexpr double kFirstPause = 10;
  static constexpr double kLongestPause = 300;

  std::string address_;
  double due_at_ = 0;
  double pause_ = kFirstPause;
};

}  // namespace posecast::internal
