#include "player/simulated_game.h"

#include <algorithm>
#include <utility>

#include "support/matchers.h"

namespace posecast::test {
namespace {

int CountEvents(const std::vector<Event>& events, const std::string& name, EventPhase phase) {
  return static_cast<int>(
      std::ranges::count_if(events, [&](const Event& event) { return event.name == name && event.phase == phase; }));
}

}  // namespace

void SimulatedLink::Send(std::string message, double now) {
  if (is_broken) return;
  free_at_ = std::max(free_at_, now) + static_cast<double>(message.size()) / bytes_per_second;
  in_flight_.emplace_back(clock_.ArrivalOf(free_at_), std::move(message));
}

void SimulatedLink::Deliver(double now, const std::function<void(const std::string&)>& receive) {
  for (; !in_flight_.empty() && in_flight_.front().first <= now; in_flight_.pop_front())
    receive(in_flight_.front().second);
}

SimulatedGame::SimulatedGame(World served, const NetworkConditions& conditions, const PlayerOptions& options)
    : world(std::move(served)),
      broadcast(world, clips, [this] { return now; }),
      relay(broadcast, "ann"),
      player(options),
      to_server(conditions, 1),
      to_client(conditions, 2),
      input_clock_(conditions, 3) {}

CharacterId SimulatedGame::SpawnOwned(const NewCharacter& character) {
  owned_ = world.Spawn(character).value();
  EXPECT_THAT(broadcast.SetView("ann", ViewRule{.owned = {owned_}}), IsOk());
  return owned_;
}

void SimulatedGame::SendInput(CharacterId character, std::vector<Command> commands, uint64_t tick) {
  commands.emplace_back(MarkInput{tick});
  inputs_.emplace_back(input_clock_.ArrivalOf(now) + input_delay,
                       CharacterCommands{character, std::move(commands), tick});
}

void SimulatedGame::RunServer() {
  to_server.Deliver(now, [this](const std::string& message) { relay.Receive(message); });
  for (; !inputs_.empty() && inputs_.front().first <= now; inputs_.pop_front()) {
    const auto& [character, commands, tick] = inputs_.front().second;
    world.Send(character, commands, tick).IgnoreError();
  }
  if (now >= next_tick_at_) {
    next_tick_at_ += 1 / world.tick_rate();
    world.Step();
    broadcast.Publish();
    for (const WorldEvent& event : world.events()) server_events.push_back(event.ToEvent(world.tick()));
    hashes[world.tick()] = world.Hash(owned_).value_or(0);
  }
  while (std::optional<std::string> message = relay.TakeMessage()) to_client.Send(*std::move(message), now);
}

const Scene& SimulatedGame::Draw(int pictures) {
  constexpr int kServerRunsAPicture = 4;
  for (int run = 0; run < pictures * kServerRunsAPicture; ++run) {
    now += kPictureSeconds / kServerRunsAPicture;
    RunServer();
  }
  if (const ConnectionAction action = player.Poll(); action != ConnectionAction::kNone)
    actions.emplace_back(now, action);
  to_client.Deliver(now, [this](const std::string& message) { player.Receive(message); });
  const Scene& scene = player.Advance(pictures * kPictureSeconds);
  scene_events.insert(scene_events.end(), scene.events().begin(), scene.events().end());
  retracted.insert(retracted.end(), scene.retracted().begin(), scene.retracted().end());
  while (std::optional<std::string> message = player.TakeMessage()) to_server.Send(*std::move(message), now);
  return scene;
}

const Scene& SimulatedGame::Play(double seconds) {
  for (const double end = now + seconds - kPictureSeconds; now < end;) Draw();
  return Draw();
}

int SimulatedGame::ServerCount(const std::string& name, EventPhase phase) const {
  return CountEvents(server_events, name, phase);
}

int SimulatedGame::SceneCount(const std::string& name, EventPhase phase) const {
  return CountEvents(scene_events, name, phase);
}

}  // namespace posecast::test
