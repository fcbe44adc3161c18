// When a player moves to UDP and back, on a simulated clock.
#include "harness/worlds.h"
#include "posecast/player/player.h"
#include "posecast/stream/relay.h"
#include "posecast/v1/stream.pb.h"
#include "support/graphs/streams.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

using testing::DoubleNear;

// A player whose owner takes up every offer, and a server that has a relay for each kind of connection.
class UdpOffers : public testing::Test {
 protected:
  UdpOffers() {
    for (int i = 0; i < 20; ++i) world.Spawn({"main"}).value();
  }

  void Play(double seconds) {
    for (const double end = now + seconds; now < end;) {
      player.SetTime(now += 0.02);
      world.Step();
      broadcast.Publish();
      if (const ConnectionAction action = player.Poll(); action == ConnectionAction::kConnect) {
        Connect(Delivery::kReliable);
      } else if (action == ConnectionAction::kClose) {
        relay.reset();
        closings.push_back(now);
      }
      if (player.TakeUdpOffer()) {
        moves.push_back(now);
        Connect(Delivery::kDatagrams);
      }
      if (relay != nullptr) Carry();
      player.Advance(0.02);
    }
  }

  void Connect(Delivery delivery) {
    relay = std::make_unique<Relay>(broadcast, "ann", delivery);
    player.ChangeConnection(delivery);
    if (now < full_until) player.Disconnected(absl::ResourceExhaustedError("the server is full"));
  }

  void Carry() {
    while (const std::optional<std::string> message = player.TakeMessage()) relay->Receive(*message);
    while (const std::optional<std::string> message = relay->TakeMessage()) {
      if (player.statistics().delivery == Delivery::kDatagrams) {
        if (message->size() <= largest_that_passes) player.Receive(*message);
        continue;
      }
      v1::SubscribeResponse response;
      ASSERT_TRUE(response.ParseFromString(*message));
      if (response.has_welcome()) response.mutable_welcome()->set_udp_address(":7423");
      player.Receive(response.SerializeAsString());
    }
  }

  double now = 0;
  size_t largest_that_passes = 1200;
  double full_until = 0;  // The server refuses every stream until this time.
  std::vector<double> moves;
  std::vector<double> closings;
  ClipStore clips;
  World world = NewWorld(StreamTestCatalog(), 50);
  Broadcast broadcast{world, clips, [this] { return now; }};
  std::unique_ptr<Relay> relay;
  Player player{{}};
};

TEST_F(UdpOffers, ALinkThatPassesOnlySmallDatagramsIsLeftAfterTwoSecondsAndTriedAtDoublingWaits) {
  largest_that_passes = 100;
  Play(40);
  EXPECT_THAT(moves, ElementsAre(DoubleNear(0, 0.5), DoubleNear(12, 0.5), DoubleNear(34, 0.5)));
  EXPECT_THAT(closings, ElementsAre(DoubleNear(2, 0.5), DoubleNear(14, 0.5), DoubleNear(36, 0.5)));

  // After a reconnection of any other kind, the network may be a better one.
  largest_that_passes = 1200;
  player.Reconnect();
  Play(0.5);
  EXPECT_EQ(player.statistics().delivery, Delivery::kDatagrams);
}

TEST_F(UdpOffers, ALinkThatBreaksAfterWorkingForAWhileIsTriedAgainAtOnce) {
  Play(25);
  largest_that_passes = 0;
  Play(3);
  EXPECT_THAT(moves, ElementsAre(DoubleNear(0, 0.5), DoubleNear(27, 0.5)));
}

TEST_F(UdpOffers, AServerThatIsFullBecauseItStillCountsTheOldConnectionIsWaitedFor) {
  Play(1);
  full_until = 16;
  largest_that_passes = 0;
  Play(20);
  EXPECT_THAT(player.status(), IsOk());
  EXPECT_TRUE(player.statistics().is_connected);
}

}  // namespace
}  // namespace posecast::test
