// relay ASSETS: uses the installed libraries to relay a stream to a player, which predicts its own character.
#include <iostream>

#include <posecast/folder/graph_folder.h>
#include <posecast/player/player.h>
#include <posecast/prediction/prediction.h>
#include <posecast/skeleton/skeleton_mapper.h>
#include <posecast/stream/relay.h>

int main(int /*argc*/, char** argv) {
  auto world = posecast::World::Create(posecast::GraphFolder::Load(argv[1]).value()->catalog()).value();
  const posecast::CharacterId hero = world.Spawn({"mannequin"}).value();
  posecast::ClipStore clips;
  posecast::Broadcast broadcast(world, clips);
  broadcast.SetView("ann", posecast::ViewRule{.owned = {hero}}).IgnoreError();
  posecast::Relay relay(broadcast, "ann");

  posecast::Player player({});
  const posecast::Prediction prediction(player);
  for (int tick = 0; tick < 300; ++tick) {
    while (const auto message = player.TakeMessage()) relay.Receive(*message);
    world.Step();
    broadcast.Publish();
    while (const auto message = relay.TakeMessage()) player.Receive(*message);
    const posecast::Character* me = player.Advance(1.0 / 30).Find(hero);
    if (me == nullptr || !me->is_predicted()) continue;
    std::cout << me->joint_matrices().size() << " joints are predicted\n";
    return 0;
  }
  return 1;
}
