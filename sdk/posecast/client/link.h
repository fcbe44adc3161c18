// The interface between a Stream and whatever carries its messages.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include <absl/status/statusor.h>

#include "posecast/client/credentials.h"
#include "posecast/wire/delivery.h"

namespace posecast {

// One connection to a server, which carries whole messages. Destroying it closes it. One thread uses a link, but any
// thread may call Wake().
class Link {
 public:
  virtual ~Link() = default;

  // Queues a message. It never blocks, even while the link is still connecting.
  virtual void Send(std::string message) = 0;
  // Returns whether an earlier message is still waiting to go out. A link of datagrams returns true until it has
  // connected, and drops any that it is given meanwhile.
  virtual bool is_sending() const = 0;
  // Returns the next message from the server, and waits up to `seconds` for one. Returns nothing if none came, which it
  // may do early, as when Wake() is called or when sending has finished. Once the link has closed and all its messages
  // have been taken, returns why.
  virtual absl::StatusOr<std::optional<std::string>> Receive(double seconds) = 0;
  // Makes the present call of Receive(), or else the next, return without waiting.
  virtual void Wake() = 0;
  // Returns what the link promises about its messages.
  virtual Delivery delivery() const { return Delivery::kReliable; }
};

// Starts to connect to the stream of `world` at `address`, without waiting. Fails if the credentials cannot be used.
using Connector = std::function<absl::StatusOr<std::unique_ptr<Link>>(
    const std::string& address, const std::string& world, const Credentials& credentials)>;

// The Connector for gRPC, which is a Stream's default.
absl::StatusOr<std::unique_ptr<Link>> ConnectGrpc(const std::string& address, const std::string& world,
                                                  const Credentials& credentials);

}  // namespace posecast
