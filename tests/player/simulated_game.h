// A game server and one client in one process, joined by a simulated network and a simulated clock.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "harness/network_conditions.h"
#include "posecast/player/player.h"
#include "posecast/stream/relay.h"

namespace posecast::test {

// Carries messages one way, in order.
class SimulatedLink {
 public:
  SimulatedLink(const NetworkConditions& conditions, uint32_t seed) : clock_(conditions, seed) {}

  void Send(std::string message, double now);
  // Passes each message that has arrived by `now` to `receive`.
  void Deliver(double now, const std::function<void(const std::string&)>& receive);

  double bytes_per_second = 1e12;
  bool is_broken = false;  // While this is set, messages are lost.

 private:
  ArrivalClock clock_;
  double free_at_ = 0;  // When the link has finished sending all earlier messages.
  std::deque<std::pair<double, std::string>> in_flight_;
};

// Runs a world at its tick rate, and a relayed Player called "ann" at 60 pictures a second.
class SimulatedGame {
 public:
  static constexpr double kPictureSeconds = 1.0 / 60;

  SimulatedGame(World served, const NetworkConditions& conditions, const PlayerOptions& options = {});

  // Spawns a character that the player owns.
  CharacterId SpawnOwned(const NewCharacter& character);
  // Runs the server for the time of `pictures` pictures, advances the player once, and returns its scene. More than one
  // picture stands for a stall of the client.
  const Scene& Draw(int pictures = 1);
  // Draws for `seconds`, and returns the last scene.
  const Scene& Play(double seconds);
  // Sends the game server a predicted input, which it passes to the world when it arrives.
  void SendInput(CharacterId character, std::vector<Command> commands, uint64_t tick);

  // Return how often the server has delivered an event, and how often the scene has.
  int ServerCount(const std::string& name, EventPhase phase = EventPhase::kPoint) const;
  int SceneCount(const std::string& name, EventPhase phase = EventPhase::kPoint) const;

  double now = 0;
  double input_delay = 0;  // How much longer than other messages an input takes.
  ClipStore clips;
  World world;
  Broadcast broadcast;
  Relay relay;
  Player player;
  SimulatedLink to_server;
  SimulatedLink to_client;

  std::vector<std::pair<double, ConnectionAction>> actions;  // What the player has asked for, and when.
  std::vector<Event> server_events;
  std::vector<Event> scene_events;
  std::vector<Event> retracted;
  std::map<uint64_t, uint64_t> hashes;  // The owned character's hash after each of the server's ticks.

 private:
  void RunServer();

  CharacterId owned_ = 0;
  double next_tick_at_ = 0;
  ArrivalClock input_clock_;
  std::deque<std::pair<double, CharacterCommands>> inputs_;
};

}  // namespace posecast::test
