// A stream over a server's UDP port that bypasses the player, for testing clients that break the rules.
#pragma once

#include <deque>
#include <memory>
#include <string>

#include "posecast/client/link.h"
#include "posecast/datagram/datagram_channel.h"
#include "support/servers/raw_call.h"

namespace posecast::test {

// It has no thread. It acknowledges the server's datagrams only while the test reads from it.
class RawUdp final : public RawStream {
 public:
  // Shakes hands. `token` is added to the first message.
  RawUdp(const std::string& address, const std::string& token);

  bool WriteRepeated(const std::string& part, size_t times) override;
  std::optional<std::string> Read() override;
  absl::Status Finish() override;

 private:
  // Sends what is due, and takes the datagrams that come within `seconds`. Unless `reads`, it takes only their reports.
  void Exchange(double seconds, bool reads);

  std::unique_ptr<Link> link_;
  wire::DatagramChannel channel_{wire::DatagramChannel::End::kClient, 1};
  std::string prefix_;
  std::deque<std::string> unread_;  // The datagrams that came while it was not reading.
  std::deque<std::string> responses_;
  absl::Status closed_;
  absl::Status ending_;
};

}  // namespace posecast::test
