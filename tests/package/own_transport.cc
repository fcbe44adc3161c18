// own_transport ASSETS: uses the installed stream and playback libraries to pass a frame to a client without gRPC.
#include <iostream>

#include <posecast/folder/graph_folder.h>
#include <posecast/playback/playback.h>
#include <posecast/stream/broadcast.h>

struct Client final : posecast::FrameSink {
  void Send(std::string frame) override { playback.Add(decoder.Decode(frame).value()); }
  void Close(absl::Status /*why*/) override {}
  size_t unsent() const override { return 0; }

  posecast::FrameDecoder decoder;
  posecast::Playback playback;
};

int main(int /*argc*/, char** argv) {
  auto world = posecast::World::Create(posecast::GraphFolder::Load(argv[1]).value()->catalog()).value();
  world.Spawn({"mannequin"}).IgnoreError();
  world.Step();

  posecast::ClipStore clips;
  posecast::Broadcast broadcast(world, clips);
  const auto client = std::make_shared<Client>();
  broadcast.Add(client, {});
  std::cout << client->playback.SkipToNewest().characters()[0].joint_matrices().size() << " joints\n";
}
