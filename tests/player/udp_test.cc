// Streams that move to a real server's UDP port, and back from it.
#include <atomic>
#include <fstream>
#include <future>
#include <random>

#include "harness/udp_proxy.h"
#include "player/mannequin.h"
#include "posecast/base/files.h"
#include "posecast/client/control.h"
#include "posecast/client/remote_relay.h"
#include "posecast/client/stream.h"
#include "posecast/prediction/prediction.h"
#include "posecast/service/server.h"
#include "posecast/udp/udp.h"
#include "support/eventually.h"
#include "support/matchers.h"
#include "support/servers/network.h"
#include "support/servers/test_credentials.h"

namespace posecast::test {
namespace {

bool UsesUdp(const Stream& stream) {
  return stream.statistics().delivery == Delivery::kDatagrams && stream.statistics().is_connected;
}

// A server whose clients reach its UDP port through `proxy`, and a stepped world "w" with one character.
class Udp : public testing::Test {
 protected:
  void Start(ServerOptions options = {.listen = Address()}, const Credentials& credentials = {}) {
    options.http = options.udp = Address();
    options.udp_advertise = proxy.address();
    server = Server::Start(MannequinCatalog(), options).value();
    proxy.SetTarget(server->udp_address());
    control = ControlClient(server->address(), {credentials});
    ASSERT_THAT(control.CreateWorld("w", {.stepped = true}), IsOk());
    ASSERT_THAT(control.Step("w", {.spawns = {{"mannequin"}}}), IsOk());
  }

  Stream Watch(const Credentials& credentials = {}) const {
    return Subscribe(server->address(), {.world = "w", .credentials = credentials, .upgrade = ConnectUdp}).value();
  }

  // Makes the character flinch, and expects the stream to bring that event, once.
  void ExpectAnEvent(Stream& stream) const {
    ASSERT_THAT(control.Step("w", {.commands = {{1, {SetParameter{"hit", true}}}}}), IsOk());
    uint64_t tick = 0;
    for (int i = 0; i < 40; ++i) tick = control.Step("w").value();
    const absl::StatusOr<const Scene*> scene = stream.WaitForTick(tick);
    ASSERT_THAT(scene, IsOk());
    EXPECT_EQ(std::ranges::count((*scene)->events(), "ouch", &Event::name), 1);
  }

  double Connections() const { return MetricOf(server->http_address(), "posecast_open_calls"); }

  UdpProxy proxy;
  std::unique_ptr<Server> server;
  ControlClient control{"127.0.0.1:0"};
};

TEST_F(Udp, AStreamMovesThereThroughLossInDatagramsOfAtMost1200Bytes) {
  const TestCredentials keys;
  Start(keys.Options(), keys.For(Grant::Everything()));
  proxy.SetConditions({.round_trip = 0.02, .loss = 0.15, .jitter = 0.01, .repeats = 0.2});
  Stream stream = Watch(keys.For({Role::kViewer, {"w"}, "ann"}));
  ASSERT_TRUE(Eventually([&] { return UsesUdp(stream); }));
  ExpectAnEvent(stream);
  EXPECT_THAT(stream.FetchMesh(stream.Advance(0).Find(1)->rig()), IsOk());
  EXPECT_TRUE(UsesUdp(stream));
  EXPECT_EQ(stream.statistics().reconnections, 0);
  EXPECT_THAT(proxy.largest_datagram(), testing::AllOf(testing::Gt(1100), testing::Le(1200)));
}

TEST_F(Udp, AStreamPlaysAtOnceIfThatIsBlockedOrTheServerHasNoSuchPort) {
  Start();
  proxy.SetConditions({.loss = 1});
  Stream blocked = Watch();
  ASSERT_TRUE(Eventually([&] { return proxy.bytes() > 0; }));
  ExpectAnEvent(blocked);
  EXPECT_FALSE(UsesUdp(blocked));
  EXPECT_EQ(blocked.statistics().reconnections, 0);

  const auto plain = Server::Start(MannequinCatalog(), 0).value();
  EXPECT_EQ(plain->udp_address(), "");
  ASSERT_THAT(ControlClient(plain->address()).CreateWorld("w"), IsOk());
  EXPECT_THAT(Subscribe(plain->address(), {.world = "w", .upgrade = ConnectUdp}).value().WaitForTick(3), IsOk());
}

TEST_F(Udp, AStreamGoesBackToGrpcWhenThatStopsWorking) {
  Start();
  Stream stream = Subscribe(server->address(), {.world = "w", .reconnect_seconds = 0, .upgrade = ConnectUdp}).value();
  ASSERT_TRUE(Eventually([&] { return UsesUdp(stream); }));
  ExpectAnEvent(stream);
  proxy.SetConditions({.loss = 1});
  ExpectAnEvent(stream);
  EXPECT_FALSE(UsesUdp(stream));
  EXPECT_EQ(stream.statistics().reconnections, 1);
}

TEST_F(Udp, AStreamMovesThereAgainAfterEachReconnection) {
  Start();
  Stream stream = Subscribe("dns:///" + server->address(), {.world = "w", .upgrade = ConnectUdp}).value();
  for (uint64_t count = 0; count < 6; ++count) {
    ASSERT_TRUE(Eventually([&] { return stream.statistics().reconnections >= count && UsesUdp(stream); }));
    ExpectAnEvent(stream);
    stream.Reconnect();
  }
}

TEST_F(Udp, ADownloadWithinOnFrameFailsWhenTheLinkFallsSilent) {
  Start();
  std::atomic<Stream*> watcher = nullptr;
  std::promise<absl::Status> fetched;
  const auto fetch = [&](const Frame& frame) {
    Stream* stream = watcher.exchange(nullptr);
    if (stream == nullptr) return;
    proxy.SetConditions({.loss = 1});
    fetched.set_value(stream->FetchMesh(*frame.characters.front()->rig).status());
  };
  Stream stream = Subscribe(server->address(), {.world = "w", .on_frame = fetch, .upgrade = ConnectUdp}).value();
  ASSERT_TRUE(Eventually([&] { return UsesUdp(stream); }));
  ExpectAnEvent(stream);
  watcher = &stream;
  ExpectAnEvent(stream);
  EXPECT_THAT(fetched.get_future().get(), Fails(absl::StatusCode::kUnavailable, "stopped answering"));
}

TEST_F(Udp, APredictedCharacterNeedsNoCorrectionThroughLoss) {
  Start();
  ASSERT_THAT(control.SetView("w", "ann", ViewRule{.owned = {1}}), IsOk());
  proxy.SetConditions({.round_trip = 0.05, .loss = 0.1});
  Stream stream = Subscribe(proxy.address(), {.world = "w", .name = "ann", .transport = ConnectUdp}).value();
  Prediction prediction(stream.player());
  ASSERT_TRUE(Eventually([&] { return stream.Advance(0).Find(1)->is_predicted(); }));
  const uint64_t tick = prediction.Send(1, {SetParameter{"roll", true}}).value();
  ASSERT_THAT(control.Send("w", {{{1, {SetParameter{"roll", true}, MarkInput{tick}}, tick}}}), IsOk());
  stream.Advance(0.1);
  const PredictionStatus predicted = prediction.status(1);
  while (control.Step("w").value() < predicted.tick) {
  }
  EXPECT_EQ(control.Hash("w", 1).value().hash, predicted.hash);
  ASSERT_THAT(stream.WaitForTick(predicted.tick), IsOk());
  EXPECT_EQ(prediction.status(1).corrections, 0);
}

TEST_F(Udp, AClientWhoseAddressChangesResumesWithNoEventLost) {
  Start();
  Stream stream = Subscribe(proxy.address(), {.world = "w", .transport = ConnectUdp}).value();
  proxy.ChangeAddress();
  ExpectAnEvent(stream);
  EXPECT_TRUE(UsesUdp(stream));
  EXPECT_EQ(stream.statistics().reconnections, 1);
}

TEST_F(Udp, AMoveThatTheServerRefusesDoesNotEndTheStream) {
  Start();
  const auto other = Server::Start(MannequinCatalog(), {.listen = Address(), .udp = Address()}).value();
  proxy.SetTarget(other->udp_address());
  Stream stream = Subscribe(server->address(), {.world = "w", .reconnect_seconds = 0, .upgrade = ConnectUdp}).value();
  ASSERT_TRUE(Eventually([&] { return stream.statistics().reconnections == 1; }));
  ExpectAnEvent(stream);
  EXPECT_FALSE(UsesUdp(stream));
}

TEST_F(Udp, ThePortMustProveThatItIsTheServerThatWasAskedFor) {
  const TestCredentials keys;
  const TestCredentials others;
  ServerOptions options = keys.Options();
  options.udp_identity = others.path() / "server.pem";
  Start(options, keys.For(Grant::Everything()));
  Credentials viewer = keys.For({Role::kViewer, {"w"}, "ann"});
  EXPECT_THAT(Subscribe(proxy.address(), {.world = "w", .credentials = viewer, .transport = ConnectUdp}),
              Fails(absl::StatusCode::kUnavailable, "certificate"));

  viewer.ca_file =
      keys.Write("both.crt", ReadWhole(keys.path() / "ca.crt").value() + ReadWhole(others.path() / "ca.crt").value());
  const Stream stream = Watch(viewer);
  EXPECT_TRUE(Eventually([&] { return UsesUdp(stream); }));
}

TEST_F(Udp, ForgedDatagramsHarmNeitherEnd) {
  using namespace std::string_literals;
  Start();
  Stream stream = Subscribe(proxy.address(), {.world = "w", .transport = ConnectUdp}).value();
  std::mt19937 random(1);
  uint8_t sequence = 0;
  for (const char type : {'\x14', '\x15', '\x16', '\x17'}) {
    for (const char epoch : {'\0', '\1', '\2'}) {
      for (const char size : {0, 1, 2, 8, 15, 16, 17, 23, 24, 40, 100}) {
        std::string record = type + "\xfe\xfd\0"s + epoch + "\0\0\0\1\0"s + static_cast<char>(++sequence) + '\0' + size;
        for (char i = 0; i < size; ++i) record += static_cast<char>(random());
        proxy.Forge(record);
        proxy.Forge(record.substr(0, random() % record.size()));
      }
      ExpectAnEvent(stream);
    }
  }
  EXPECT_EQ(stream.statistics().reconnections, 0);
}

TEST_F(Udp, AnAddressThatHasNotAnsweredGetsFewerBytesThanItSentAndNoState) {
  Start();
  // This records a real client's two hellos: one without a cookie, and one with that of the address `asker`.
  const LoopbackSocket front;
  const LoopbackSocket asker;
  const int port = PortOf(server->udp_address());
  const std::unique_ptr<Link> client = ConnectUdp("127.0.0.1:" + std::to_string(front.port()), "w", {}).value();
  const auto next_from_client = [&] {
    std::optional<std::pair<std::string, int>> got;
    EXPECT_TRUE(Eventually([&] { return client->Receive(0.01).ok() && (got = front.Receive(0)); }));
    return got.value_or(std::pair("", 0));
  };
  const auto [hello, client_port] = next_from_client();
  asker.Send(hello, port);
  front.Send(asker.Receive(60).value_or(std::pair("", 0)).first, client_port);
  std::string with_cookie;
  while ((with_cookie = next_from_client().first).size() == hello.size()) {
  }

  // The server answers in order, so an answer that was one too many would be taken for the next.
  for (int i = 0; i < 20; ++i) {
    const LoopbackSocket victim;
    for (const std::string& forged : {hello, with_cookie, hello}) {
      victim.Send(forged, port);
      const std::string answer = victim.Receive(60).value_or(std::pair("", 0)).first;
      EXPECT_THAT(answer.size(), testing::AllOf(testing::Gt(13), testing::Lt(61)));
      EXPECT_EQ(answer.at(13), 3) << "it is not a HelloVerifyRequest";
    }
  }
  EXPECT_EQ(Connections(), 0);
  asker.Send(with_cookie, port);
  EXPECT_EQ(asker.Receive(60).value_or(std::pair("", 0)).first.at(13), 2) << "it is not a ServerHello";
  EXPECT_TRUE(Eventually([&] { return Connections() == 1; }));
}

TEST(UdpPort, OnEveryInterfaceAnswersFromTheAddressThatWasUsed) {
  const TestCredentials keys;
  ServerOptions options = keys.Options();
  options.udp = Address{"0.0.0.0"};
  const auto server = Server::Start(MannequinCatalog(), options).value();
  Credentials admin = keys.For(Grant::Everything());
  admin.server_name = "localhost";
  const std::string address = "127.0.0.2:" + std::to_string(PortOf(server->udp_address()));
  EXPECT_THAT(Subscribe(address, {.world = "w", .credentials = admin, .transport = ConnectUdp}),
              Fails(absl::StatusCode::kNotFound, "'w'"));
}

TEST(UdpPort, IsAdvertisedWithoutAHostUnlessOneIsGiven) {
  for (const auto& [wanted, told] : std::map<std::string, std::string>{{"", ":7423"},
                                                                       {"30000", ":30000"},
                                                                       {":30000", ":30000"},
                                                                       {"eu.example.com", "eu.example.com:7423"},
                                                                       {"2001:db8::1", "[2001:db8::1]:7423"}}) {
    EXPECT_EQ(AdvertisedAddress(wanted, 7423).value(), told);
  }
  EXPECT_THAT(AdvertisedAddress("a b", 7423), Fails(absl::StatusCode::kInvalidArgument, "not an address"));
  EXPECT_THAT(Server::Start(MannequinCatalog(), {.listen = Address(), .udp_advertise = ":1"}),
              Fails(absl::StatusCode::kInvalidArgument, "need --udp"));
}

TEST_F(Udp, ARemoteRelayCarriesAPlayerInDatagrams) {
  Start();
  ASSERT_THAT(control.Step("w", {.spawns = std::vector<NewCharacter>(60, {"mannequin"})}), IsOk());
  RemoteRelay relay(server->address(), {"w", "ann", {}, Delivery::kDatagrams});
  Player player({.delivery = Delivery::kDatagrams});
  LossyLink up({.loss = 0.2, .jitter = 0.02, .repeats = 0.1}, 1);
  LossyLink down(up.conditions, 2);
  const auto carry = [&] {
    const double now = Broadcast::SteadyClock();
    player.SetTime(now);
    player.Poll();
    while (const std::optional<std::string> datagram = player.TakeMessage()) up.Send(*datagram, now);
    while (const std::optional<std::string> datagram = up.Take(now)) relay.Receive(*datagram);
    while (const std::optional<std::string> datagram = relay.TakeMessage()) down.Send(*datagram, now);
    while (const std::optional<std::string> datagram = down.Take(now)) player.Receive(*datagram);
  };
  for (int i = 0; i < 5; ++i) {
    const uint64_t tick = control.Step("w").value();
    const Scene* scene = nullptr;
    ASSERT_TRUE(Eventually([&] { return carry(), (scene = player.SkipToTick(tick)) != nullptr; }));
    EXPECT_THAT(scene->characters(), SizeIs(61));
  }
  EXPECT_LE(down.largest, 1200);
  EXPECT_FALSE(player.TakeUdpOffer());
  ASSERT_THAT(control.Eject("w", "ann", "bye"), IsOk());
  ASSERT_TRUE(Eventually([&] { return carry(), !player.status().ok(); }));
  EXPECT_THAT(player.status(), Fails(absl::StatusCode::kPermissionDenied, "bye"));
}

}  // namespace
}  // namespace posecast::test
