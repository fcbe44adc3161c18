// A game server and one client in one process, joined by a simulated link of datagrams and a simulated clock.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "harness/hero.h"
#include "harness/lossy_link.h"
#include "posecast/player/player.h"
#include "posecast/stream/relay.h"

namespace posecast::test {

// Runs a world of heroes at 30 Hz, and a relayed Player called "ann" that draws at 60 Hz. Both read their datagrams
// every 2 ms.
class DatagramGame {
 public:
  DatagramGame(int heroes, const LossyConditions& link, uint32_t seed = 1, PlayerOptions options = {},
               const WorldOptions& world_options = {});

  CharacterId SpawnHero();
  void Despawn(CharacterId id);
  // Adds a subscriber on a perfect link for each tier. The updates that the player misses then exist, and must be sent.
  void AddOnlookers();
  void SetLink(const LossyConditions& link) { to_server.conditions = to_client.conditions = link; }
  // Runs both for `seconds`, and calls `on_picture` with each scene that the player draws.
  void Play(double seconds, const std::function<void(const Scene&)>& on_picture = nullptr);
  // Returns by how many seconds the scene is behind the server.
  double Behind(const Scene& scene) const { return now - scene.moment().tick() / 30; }
  // Returns the bytes that have been sent in both directions.
  uint64_t bytes() const { return to_server.sent_bytes + to_client.sent_bytes; }

  double now = 0;
  ClipStore clips;
  World world;
  Broadcast broadcast;
  Relay relay;
  Player player;
  LossyLink to_server;
  LossyLink to_client;
  std::function<void()> after_tick;  // This runs after each tick has been published.

 private:
  void RunServer();

  std::map<CharacterId, HeroInput> heroes_;
  std::vector<std::shared_ptr<FrameSink>> onlookers_;
  uint64_t pictures_ = 0;
};

}  // namespace posecast::test
