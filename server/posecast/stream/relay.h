// Serves a Player through a game's own netcode, from a world in the game's process. docs/player.md shows how.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "posecast/stream/broadcast.h"
#include "posecast/wire/delivery.h"

namespace posecast {
namespace wire {
class DatagramResponder;
}

// The server's end of one Player's connection. The game passes it the player's messages, and sends those that it gives
// back.
//
// The player is not trusted. It has the limits of a viewer, and needs no token, since the game has identified it. Only
// the world's thread may use a relay.
class Relay {
 public:
  // `name` is the subscriber's name, which view rules go by. The player cannot choose another. `broadcast` must outlive
  // the relay. `delivery` says what the game's channel promises, and must be the same as the player's.
  Relay(Broadcast& broadcast, std::string name, Delivery delivery = Delivery::kReliable);
  Relay(Relay&& other) noexcept;
  Relay& operator=(Relay&& other) noexcept;
  // Unsubscribes the player.
  ~Relay();

  // Takes one whole message from the player. A bad one ends the stream, and the player is told why.
  void Receive(std::string_view message);
  // Returns the next message for the player, if there is one. Take them all after each Broadcast::Publish(), but only
  // as fast as the connection sends them: while messages wait here, the broadcast leaves frames out. With
  // datagrams, take them all at least once a tick, even while the world is not ticking.
  std::optional<std::string> TakeMessage();

 private:
  class Channel;
  std::unique_ptr<Channel> channel_;
  std::unique_ptr<wire::DatagramResponder> datagrams_;  // Null on a reliable connection.
};

}  // namespace posecast
