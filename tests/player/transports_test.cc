// Streams and relays against a real server, over each transport.
#include "harness/proxy.h"
#include "player/mannequin.h"
#include "posecast/client/control.h"
#include "posecast/client/remote_relay.h"
#include "posecast/client/stream.h"
#include "posecast/prediction/prediction.h"
#include "support/eventually.h"
#include "support/matchers.h"
#include "support/servers/test_credentials.h"
#include "support/servers/transports.h"

namespace posecast::test {
namespace {

// A server with every transport, and a stepped world "w" whose character 1 exists from tick 1.
class Transports : public testing::TestWithParam<StreamTransport> {
 protected:
  Transports() {
    EXPECT_THAT(control.CreateWorld("w", {.stepped = true}), IsOk());
    EXPECT_THAT(control.Step("w", {.spawns = {{"mannequin"}}}), IsOk());
  }

  std::string address() const { return StreamAddressOf(*server, GetParam()); }
  static Stream Watch(const std::string& at, StreamOptions options) {
    options.transport = ConnectorOf(GetParam());
    return Subscribe(at, options).value();
  }
  static const Mesh& TrueMesh() { return MannequinCatalog()->Find("mannequin").value()->rig->mesh; }

  std::unique_ptr<Server> server =
      Server::Start(MannequinCatalog(), {.listen = Address(), .websocket = Address(), .udp = Address()}).value();
  ControlClient control{server->address()};
};
INSTANTIATE_TEST_SUITE_P(, Transports, EachTransport(), TransportName);

// The tests that put a TCP proxy in between.
class TcpTransports : public Transports {};
INSTANTIATE_TEST_SUITE_P(, TcpTransports, testing::Values(StreamTransport::kGrpc, StreamTransport::kWebSocket),
                         TransportName);

TEST_P(TcpTransports, AStreamResumesAfterItsConnectionIsCut) {
  Proxy proxy(address());
  Stream stream = Watch(proxy.address(), {.world = "w", .encoding = Encoding::kRecipes});
  EXPECT_THAT(stream.WaitForTick(1).value()->characters(), SizeIs(1));
  proxy.Freeze(true);
  ASSERT_THAT(control.Step("w", {.commands = {{1, {SetParameter{"hit", true}}}}}), IsOk());
  proxy.Cut();
  const uint64_t tick = control.Step("w").value();
  proxy.Freeze(false);
  EXPECT_THAT(stream.WaitForTick(tick).value()->events(), ElementsAre(testing::Field(&Event::name, "ouch")));
  EXPECT_EQ(stream.statistics().reconnections, 1);
}

TEST_P(Transports, AStreamSaysWhyItCannotStartOrHasEnded) {
  EXPECT_THAT(Subscribe(address(), {.world = "x", .transport = ConnectorOf(GetParam())}),
              Fails(absl::StatusCode::kNotFound, "'x'"));
  Stream stream = Watch(address(), {.world = "w", .name = "ann"});
  ASSERT_THAT(control.Eject("w", "ann", "bye"), IsOk());
  EXPECT_THAT(stream.WaitForTick(2), Fails(absl::StatusCode::kPermissionDenied, "bye"));
}

TEST_P(Transports, AMeshCanBeFetchedFromAnyThreadEvenTheStreamsOwn) {
  std::optional<Stream> stream;
  std::atomic<int> right = 0;
  const auto fetch = [&](const RigInfo& rig) { right += stream->FetchMesh(rig).value() == TrueMesh() ? 1 : 0; };
  const auto on_frame = [&](const Frame& frame) {
    if (frame.tick == 2) fetch(*frame.characters[0]->rig);
  };
  stream = Watch(address(), {.world = "w", .on_frame = on_frame});
  const RigInfo rig = stream->WaitForTick(1).value()->Find(1)->rig();
  std::thread other([&] { fetch(rig); });
  fetch(rig);
  other.join();
  ASSERT_THAT(control.Step("w"), IsOk());
  ASSERT_THAT(stream->WaitForTick(control.Step("w").value()), IsOk());
  EXPECT_EQ(right, 3);
  EXPECT_EQ(stream->statistics().frames, 3);
}

TEST_P(TcpTransports, AStreamPredictsThroughLatency) {
  ASSERT_THAT(control.SetView("w", "ann", ViewRule{.owned = {1}}), IsOk());
  const Proxy proxy(address(), {.round_trip = 0.15});
  Stream stream = Watch(proxy.address(), {.world = "w", .name = "ann"});
  Prediction prediction(stream.player());
  ASSERT_TRUE(Eventually([&] { return stream.Advance(0).Find(1)->is_predicted(); }));
  // The character slides to where it is predicted to be, which is where it stands.
  ASSERT_EQ(stream.Advance(0.01).Find(1)->placement().position.z, 0);

  const uint64_t tick = prediction.Send(1, {SetParameter{"roll", true}}).value();
  EXPECT_GT(tick, 1 + 0.15 * 30);
  EXPECT_GT(stream.Advance(1.0 / 60).Find(1)->placement().position.z, 0);
  ASSERT_THAT(control.Send("w", {{{1, {SetParameter{"roll", true}, MarkInput{tick}}, tick}}}), IsOk());
  stream.Advance(0.1);
  const PredictionStatus predicted = prediction.status(1);
  ASSERT_GE(predicted.tick, tick);
  while (control.Step("w").value() < predicted.tick) {
  }
  EXPECT_EQ(control.Hash("w", 1).value().hash, predicted.hash);
  ASSERT_THAT(stream.WaitForTick(predicted.tick), IsOk());
  EXPECT_EQ(prediction.status(1).corrections, 0);
}

TEST(RemoteRelay, CarriesAPlayerThatHasNoTokenAsAViewerOfItsOwnName) {
  const TestCredentials files;
  const auto server = Server::Start(MannequinCatalog(), files.Options()).value();
  const Grant game_server{.role = Role::kController, .worlds = {"w"}};
  const ControlClient control(server->address(), {files.For(game_server)});
  ASSERT_THAT(control.CreateWorld("w", {.stepped = true}), IsOk());
  ASSERT_THAT(control.Step("w", {.spawns = {{"mannequin"}, {"mannequin"}}}), IsOk());
  ASSERT_THAT(control.SetView("w", "ann", ViewRule{.hidden = {2}}), IsOk());

  RemoteRelay relay(server->address(), {"w", "ann", files.For(game_server)});
  Player player({.world = "other", .encoding = Encoding::kRecipes, .name = "bob"});
  const Scene* scene = nullptr;
  const auto carry = [&](Player& client) {
    client.Advance(0.01);
    client.Poll();
    while (const std::optional<std::string> message = client.TakeMessage()) relay.Receive(*message);
    while (const std::optional<std::string> message = relay.TakeMessage()) client.Receive(*message);
  };
  const auto reaches = [&](uint64_t tick) {
    return Eventually([&] { return carry(player), (scene = player.SkipToTick(tick)) != nullptr; });
  };
  ASSERT_TRUE(reaches(1));
  EXPECT_THAT(scene->characters(), ElementsAre(testing::Property(&Character::id, 1)));

  ASSERT_THAT(relay.SetToken(files.Token(game_server)), IsOk());
  ASSERT_TRUE(reaches(control.Step("w").value()));
  player.Reconnect();
  ASSERT_TRUE(Eventually([&] { return carry(player), player.statistics().reconnections == 1; }));

  ASSERT_THAT(control.Eject("w", "ann", "bye"), IsOk());
  ASSERT_TRUE(Eventually([&] { return carry(player), !player.status().ok(); }));
  EXPECT_THAT(player.status(), Fails(absl::StatusCode::kPermissionDenied, "bye"));
  Player again({});
  carry(again);
  EXPECT_THAT(again.status(), Fails(absl::StatusCode::kPermissionDenied, "bye"));
}

TEST(RemoteRelay, AnEjectionBarsARelayThatHasNoStreamButNotOneThatIsOpenedLater) {
  const auto server = Server::Start(MannequinCatalog(), {.listen = Address()}).value();
  const ControlClient control(server->address());
  ASSERT_THAT(control.CreateWorld("w", {.stepped = true}), IsOk());
  ASSERT_THAT(control.Step("w", {.spawns = {{"mannequin"}}}), IsOk());
  const auto join = [](RemoteRelay& relay) {
    Player player({});
    EXPECT_TRUE(Eventually([&] {
      player.Advance(0.01);
      player.Poll();
      while (const std::optional<std::string> message = player.TakeMessage()) relay.Receive(*message);
      while (const std::optional<std::string> message = relay.TakeMessage()) player.Receive(*message);
      return !player.status().ok() || player.SkipToTick(1) != nullptr;
    }));
    return player.status();
  };

  // This relay names the server in another way, so only the server can tell it of the ejection.
  RemoteRelay earlier("ipv4:" + server->address(), {"w", "ann"});
  ASSERT_THAT(join(earlier), IsOk());
  RemoteRelay unconnected(server->address(), {"w", "ann"});
  RemoteRelay anothers(server->address(), {"w", "bob"});
  ASSERT_THAT(control.Eject("w", "ann", "bye"), IsOk());
  // The player starts again before the relay has read why the last stream ended.
  EXPECT_THAT(join(earlier), Fails(absl::StatusCode::kPermissionDenied, "ejected"));
  EXPECT_THAT(join(unconnected), Fails(absl::StatusCode::kPermissionDenied, "ejected: bye"));
  EXPECT_THAT(join(anothers), IsOk());
  RemoteRelay later(server->address(), {"w", "ann"});
  EXPECT_THAT(join(later), IsOk());
}

}  // namespace
}  // namespace posecast::test
