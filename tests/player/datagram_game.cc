#include "player/datagram_game.h"

#include <utility>

#include "harness/worlds.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

const demo::CharacterAssets& HeroAssets() {
  Diagnostics diagnostics;
  static const demo::CharacterAssets assets = demo::LoadMannequin(diagnostics).value_or(demo::CharacterAssets());
  return assets;
}

class Onlooker final : public FrameSink {
 public:
  void Send(std::string /*frame*/) override {}
  void Close(absl::Status why) override { ADD_FAILURE() << why; }
  size_t unsent() const override { return 0; }
};

PlayerOptions InDatagrams(PlayerOptions options) {
  options.delivery = Delivery::kDatagrams;
  return options;
}

}  // namespace

DatagramGame::DatagramGame(int heroes, const LossyConditions& link, uint32_t seed, PlayerOptions options,
                           const WorldOptions& world_options)
    : world(NewWorld(HeroAssets().catalog, world_options)),
      broadcast(world, clips, [this] { return now; }),
      relay(broadcast, "ann", Delivery::kDatagrams),
      player(InDatagrams(std::move(options))),
      to_server(link, 2 * seed),
      to_client(link, 2 * seed + 1) {
  for (int i = 0; i < heroes; ++i) SpawnHero();
}

CharacterId DatagramGame::SpawnHero() {
  const CharacterId id = world.Spawn({HeroAssets().graph}).value();
  heroes_.try_emplace(id, HeroAssets(), static_cast<uint32_t>(id));
  return id;
}

void DatagramGame::Despawn(CharacterId id) {
  EXPECT_THAT(world.Despawn(id), IsOk());
  heroes_.erase(id);
}

void DatagramGame::AddOnlookers() {
  for (uint32_t tier = 0; tier < DefaultTiers().size(); ++tier)
    broadcast.Add(onlookers_.emplace_back(std::make_shared<Onlooker>()), {.interest = {.finest_tier = tier}});
}

void DatagramGame::RunServer() {
  while (const std::optional<std::string> datagram = to_server.Take(now)) relay.Receive(*datagram);
  if (now >= static_cast<double>(world.tick() + 1) / 30) {
    for (auto& [id, hero] : heroes_) EXPECT_THAT(world.Send(id, hero.Next()), IsOk());
    world.Step();
    broadcast.Publish();
    for (const std::shared_ptr<FrameSink>& onlooker : onlookers_) broadcast.Acknowledge(*onlooker, world.tick());
    if (after_tick) after_tick();
  }
  while (const std::optional<std::string> datagram = relay.TakeMessage()) to_client.Send(*datagram, now);
}

void DatagramGame::Play(double seconds, const std::function<void(const Scene&)>& on_picture) {
  for (const double end = now + seconds; now < end;) {
    now += 0.002;
    RunServer();
    player.SetTime(now);
    player.Poll();
    while (const std::optional<std::string> datagram = to_client.Take(now)) player.Receive(*datagram);
    if (now >= static_cast<double>(pictures_ + 1) / 60) {
      ++pictures_;
      const Scene& scene = player.Advance(1.0 / 60);
      if (on_picture) on_picture(scene);
    }
    while (const std::optional<std::string> datagram = player.TakeMessage()) to_server.Send(*datagram, now);
  }
}

}  // namespace posecast::test
