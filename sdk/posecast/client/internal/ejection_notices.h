// Passes each ejection that this process asks for to the relays that it has open.
//
// The server bars ejected relays too. But it knows a relay's age only to within the network's delay, so it would take
// one that was opened just before an ejection, and had not yet connected, for a new one.
#pragma once

#include <atomic>
#include <compare>
#include <memory>
#include <string>

#include <absl/status/status.h>

namespace posecast::internal {

// Names a subscriber of one server's world.
struct RemoteSubscriber {
  auto operator<=>(const RemoteSubscriber&) const = default;

  std::string address;
  std::string world;
  std::string name;
};

// Hears of the subscriber's next ejection, for as long as it exists.
class EjectionNotice {
 public:
  // Returns the notice that the subscriber's open relays share. Any thread may call this and Announce.
  static std::shared_ptr<const EjectionNotice> Await(const RemoteSubscriber& subscriber);
  // Tells the subscriber's present notice, if it has one. A later Await gives a new notice.
  static void Announce(const RemoteSubscriber& subscriber, const std::string& reason);

  // Returns OK until the ejection, and then the error that the player is to get.
  absl::Status status() const { return has_come_ ? why_ : absl::OkStatus(); }

 private:
  absl::Status why_;  // This is written once, before `has_come_` is set.
  std::atomic<bool> has_come_ = false;
};

}  // namespace posecast::internal
