// Relays a player's stream through a game server whose world is on a Posecast server. docs/player.md shows how.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "posecast/client/link.h"

namespace posecast {
namespace internal {
class EjectionNotice;
}
namespace wire {
class DatagramResponder;
}

// Says whose stream a RemoteRelay carries.
struct RemoteRelayOptions {
  std::string world;
  // The subscriber's name, which the game server's view rules go by. The player cannot choose another.
  std::string name;
  Credentials credentials;                  // The game server's own credentials. The player needs none.
  Delivery delivery = Delivery::kReliable;  // What the channel to the player promises. The player must say the same.
};

// Passes messages between one Player, which the game reaches with its own netcode, and a server. The server holds the
// stream to the limits of a viewer, and an ejection bars the relay for good. No function blocks for long, and one
// thread at a time may use a relay.
class RemoteRelay {
 public:
  // Connects to `address` when the player's first message arrives.
  RemoteRelay(std::string address, RemoteRelayOptions options);
  RemoteRelay(RemoteRelay&& other) noexcept;
  RemoteRelay& operator=(RemoteRelay&& other) noexcept;
  ~RemoteRelay();

  // Takes one whole message from the player.
  void Receive(std::string_view message);
  // Returns the next message for the player, if there is one.
  std::optional<std::string> TakeMessage();
  // Renews the game server's token.
  absl::Status SetToken(const std::string& token);

 private:
  // These two are Receive() and TakeMessage() for whole messages, which datagrams may have carried.
  void ReceiveRequest(std::string_view message);
  std::optional<std::string> TakeResponse();
  // Shuts the relay if this process has ejected its subscriber since the relay was opened.
  void CheckEjection();
  // Closes the link, and arranges to tell the player why.
  void End(const absl::Status& why);

  std::string address_;
  RemoteRelayOptions options_;
  std::shared_ptr<const internal::EjectionNotice> ejection_;
  std::unique_ptr<wire::DatagramResponder> datagrams_;  // Null on a reliable connection.
  uint64_t id_;                                         // A random number by which the server knows this relay again.
  double opened_at_;                                    // In seconds on the steady clock.
  std::unique_ptr<Link> link_;                          // Null between two streams.
  std::optional<std::string> ending_;                   // The message that tells the player why its stream has ended.
  absl::Status ban_;          // Why the player gets no new stream, if it has been ejected or has misbehaved.
  size_t unsent_bytes_ = 0;   // How much has been queued since the link was last idle.
  double next_start_at_ = 0;  // The earliest time of another connection, in seconds on the steady clock.
};

}  // namespace posecast
