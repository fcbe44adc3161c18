// End-to-end tests of three servers behind HAProxy, as deploy/haproxy configures it, with TLS and tokens.
#include <array>
#include <csignal>
#include <memory>
#include <string>
#include <vector>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "harness/folders.h"
#include "posecast/udp/udp.h"
#include "posecast/websocket/websocket.h"
#include "support/eventually.h"
#include "support/matchers.h"
#include "support/process.h"
#include "support/servers/beat_watcher.h"
#include "support/servers/network.h"
#include "support/servers/test_credentials.h"

namespace posecast::test {
namespace {

// The name of a world that the proxy sends to each shard. The shard is the name's CRC-32 modulo 3.
constexpr std::array kWorldOfShard = {"town", "arena", "dungeon"};

// A viewer that watches a BeatWatcher's world over a WebSocket, and with an `upgrade` moves on from that.
class WebSocketViewer {
 public:
  WebSocketViewer(const std::string& address, const std::string& world, const TestCredentials& keys,
                  const Connector& upgrade = nullptr)
      : stream(Subscribe(address, {.world = world,
                                   .credentials = keys.For({Role::kViewer, {world}, "ann"}),
                                   .transport = ConnectWebSocket,
                                   .upgrade = upgrade})
                   .value()) {}

  // Waits for `more` further beats, and fails the test if any beat so far was lost or repeated.
  void ExpectBeats(size_t more) {
    const size_t wanted = beats_.size() + more;
    ASSERT_TRUE(Eventually([&] {
      for (const Event& event : stream.Advance(0.1).events()) beats_.push_back(event.tick);
      return beats_.size() >= wanted;
    })) << stream.status();
    for (size_t i = 1; i < beats_.size(); ++i) ASSERT_EQ(beats_[i], beats_[i - 1] + BeatWatcher::kTicksABeat);
  }

  // Plays the stream until it has reconnected, and returns whether it did.
  bool WaitForReconnection() {
    return Eventually([&] {
      ExpectBeats(0);
      return stream.statistics().reconnections > 0;
    });
  }

  Stream stream;

 private:
  std::vector<uint64_t> beats_;  // The tick of each beat received.
};

class Shards : public testing::Test {
 protected:
  Shards() {
    for (size_t shard = 0; shard < servers.size(); ++shard) Start(shard);
    StartProxy("");
  }

  void Start(size_t shard) {
    servers[shard] = std::make_unique<Process>(
        std::vector<std::string>{"posecast", "serve", folder.path(), "--listen", addresses[shard], "--websocket",
                                 websockets[shard], "--udp=0", "--tls-cert=server.crt", "--tls-key=server.key",
                                 "--token-key=token.secret", fmt::format("--state={}", shard)},
        keys.path());
    servers[shard]->WaitForLine("listening on ");
  }

  void StartProxy(const std::string& pins) {
    proxy.reset();
    proxy = std::make_unique<Process>(std::vector<std::string>{
        "/usr/bin/env", "POSECAST_BIND=" + front, "POSECAST_CREDENTIALS=" + keys.path().string(),
        "POSECAST_PINS=" + keys.Write("pins.map", pins), "POSECAST_SHARD_0=" + addresses[0],
        "POSECAST_SHARD_1=" + addresses[1], "POSECAST_SHARD_2=" + addresses[2],
        "POSECAST_WEBSOCKET_BIND=" + websocket_front, "POSECAST_WEBSOCKET_SHARD_0=" + websockets[0],
        "POSECAST_WEBSOCKET_SHARD_1=" + websockets[1], "POSECAST_WEBSOCKET_SHARD_2=" + websockets[2],
        BuildFolder() / "bin/haproxy", "-db", "-n", "200", "-f", SourceFolder() / "deploy/haproxy/haproxy.cfg"});
    ASSERT_TRUE(Eventually([&] { return ControlClient(front, {admin}).ListGraphs().ok(); }));
  }

  // Returns whether the world runs on that shard, asking it directly.
  bool Has(size_t shard, const std::string& world) const {
    return ControlClient(addresses[shard], {admin}).Hash(world).ok();
  }

  std::vector<std::string> WithCredentials(std::vector<std::string> command) const {
    command.insert(command.end(), {"--ca", admin.ca_file, "--token-file", keys.Write("token", admin.token + '\n')});
    return command;
  }

  const BeatFolder folder;
  const TestCredentials keys;
  const Credentials admin = keys.For(Grant::Everything());
  const std::string front = FreeAddress();
  const std::array<std::string, 3> addresses = {FreeAddress(), FreeAddress(), FreeAddress()};
  const std::string websocket_front = FreeAddress();
  const std::array<std::string, 3> websockets = {FreeAddress(), FreeAddress(), FreeAddress()};
  std::array<std::unique_ptr<Process>, 3> servers;
  std::unique_ptr<Process> proxy;
};

TEST_F(Shards, OneIsKilledUnderLoadAndOnlyItsOwnClientsNotice) {
  std::vector<std::unique_ptr<BeatWatcher>> worlds;
  for (size_t shard = 0; shard < servers.size(); ++shard) {
    const std::string name = kWorldOfShard[shard];
    worlds.push_back(std::make_unique<BeatWatcher>(front, name, keys.For({Role::kController, {name}})));
    for (size_t other = 0; other < servers.size(); ++other) EXPECT_EQ(Has(other, name), other == shard);
  }
  Process load(WithCredentials({"posecast", "loadtest", "--target", front, "--worlds=6", "--characters=20",
                                "--subscribers=2", "--tick-rate=15", "--warm-up=0", "--seconds=7", "--json"}));
  load.WaitForLine("age p99");
  for (const auto& world : worlds) world->WaitForBeats(2);

  servers[1]->Signal(SIGKILL);
  servers[1]->Wait();
  EXPECT_THAT(ControlClient(front, {admin}).CreateWorld("arena"), Fails(absl::StatusCode::kUnavailable, ""));
  for (const size_t shard : {0, 2}) worlds[shard]->WaitForBeats(4);
  Start(1);
  ASSERT_TRUE(Eventually([&] { return worlds[1]->reconnections() > 0; }));

  for (size_t shard = 0; shard < servers.size(); ++shard) {
    worlds[shard]->WaitForBeats(12);
    worlds[shard]->ExpectEveryEventOnce();
    EXPECT_EQ(worlds[shard]->reconnections(), shard == 1 ? 1 : 0);
  }
  ASSERT_EQ(load.Wait(), 0) << load.err() << load.out().substr(0, 2000);
  EXPECT_GT(nlohmann::json::parse(load.out())["metrics"]["checked_events"], 1000);
}

TEST_F(Shards, AViewerFindsItsShardsUdpPortThroughTheProxyAndFollowsAMove) {
  const BeatWatcher world(front, "arena", admin);
  WebSocketViewer viewer(websocket_front, "arena", keys, ConnectUdp);
  ASSERT_TRUE(Eventually([&] { return viewer.stream.statistics().delivery == Delivery::kDatagrams; }));
  viewer.ExpectBeats(2);
  // The proxy does not carry the stream any more, so restarting it is not noticed.
  StartProxy("arena 2\n");
  viewer.ExpectBeats(2);
  EXPECT_EQ(viewer.stream.statistics().reconnections, 0);

  Process move(WithCredentials({"posecast", "move", "arena", "--from", addresses[1], "--to", addresses[2]}));
  ASSERT_EQ(move.Wait(), 0) << move.err();
  ASSERT_TRUE(viewer.WaitForReconnection());
  ASSERT_TRUE(
      Eventually([&] { return viewer.ExpectBeats(0), viewer.stream.statistics().delivery == Delivery::kDatagrams; }));
  viewer.ExpectBeats(4);
  EXPECT_EQ(viewer.stream.statistics().delivery, Delivery::kDatagrams);
}

TEST_F(Shards, AWorldThatIsMovedAndPinnedKeepsItsClients) {
  BeatWatcher world(front, "arena", admin);
  world.WaitForBeats(2);
  Process move(WithCredentials({"posecast", "move", "arena", "--from", addresses[1], "--to", addresses[2]}));
  ASSERT_EQ(move.Wait(), 0) << move.err();
  EXPECT_FALSE(Has(1, "arena"));
  EXPECT_TRUE(Has(2, "arena"));

  StartProxy("arena 2\n");
  ASSERT_TRUE(Eventually([&] { return world.reconnections() > 0; }));
  world.WaitForBeats(12);
  world.ExpectEveryEventOnce();
  EXPECT_THAT(world.control.Spawn("arena", {"main"}), IsOk());
}

TEST_F(Shards, AWebSocketReachesItsWorldsShardAndResumesWhenThatIsKilled) {
  std::vector<std::unique_ptr<WebSocketViewer>> viewers;
  for (size_t shard = 0; shard < servers.size(); ++shard) {
    const BeatWatcher creator(addresses[shard], kWorldOfShard[shard], admin);
    viewers.push_back(std::make_unique<WebSocketViewer>(websocket_front, kWorldOfShard[shard], keys));
    viewers.back()->ExpectBeats(2);
  }

  servers[1]->Signal(SIGKILL);
  servers[1]->Wait();
  Start(1);
  ASSERT_TRUE(viewers[1]->WaitForReconnection());
  for (size_t shard = 0; shard < servers.size(); ++shard) {
    viewers[shard]->ExpectBeats(8);
    EXPECT_EQ(viewers[shard]->stream.statistics().reconnections, shard == 1 ? 1 : 0);
  }
}

TEST_F(Shards, AWebSocketFollowsAWorldThatIsMovedAndPinned) {
  const BeatWatcher creator(front, "arena", admin);
  WebSocketViewer viewer(websocket_front, "arena", keys);
  viewer.ExpectBeats(2);
  Process move(WithCredentials({"posecast", "move", "arena", "--from", addresses[1], "--to", addresses[2]}));
  ASSERT_EQ(move.Wait(), 0) << move.err();

  StartProxy("arena 2\n");
  ASSERT_TRUE(viewer.WaitForReconnection()) << viewer.stream.status();
  viewer.ExpectBeats(12);
  ASSERT_THAT(ControlClient(addresses[2], {admin}).Eject("arena", "ann", "match over"), IsOk());
  EXPECT_THAT(viewer.stream.WaitForTick(UINT64_MAX), Fails(absl::StatusCode::kPermissionDenied, "ejected: match over"));
}

TEST_F(Shards, AMoveThatTheOtherServerRefusesLeavesTheWorldRunning) {
  BeatWatcher world(front, "arena", admin);
  ASSERT_THAT(ControlClient(addresses[2], {admin}).CreateWorld("arena"), IsOk());
  Process move(WithCredentials({"posecast", "move", "arena", "--from", addresses[1], "--to", addresses[2]}));
  EXPECT_EQ(move.Wait(), 1);
  EXPECT_THAT(move.err(), HasSubstr("there is a world 'arena' already; the world runs on where it was"));
  world.WaitForBeats(4);
  world.ExpectEveryEventOnce();
}

TEST_F(Shards, AMoveThatWasBrokenOffIsUndoneOnlyWhenAsked) {
  BeatWatcher world(front, "arena", admin);
  const ControlClient to(addresses[2], {admin});
  ASSERT_THAT(ControlClient(addresses[1], {admin}).ExportWorld("arena", addresses[2]), IsOk());
  ASSERT_THAT(to.CreateWorld("arena"), IsOk());
  std::vector<std::string> move =
      WithCredentials({"posecast", "move", "arena", "--from", addresses[1], "--to", addresses[2]});
  EXPECT_EQ(Process(move).Wait(), 1);
  move.emplace_back("--undo");
  EXPECT_EQ(Process(move).Wait(), 1);
  EXPECT_FALSE(Has(1, "arena"));
  ASSERT_THAT(to.DeleteWorld("arena"), IsOk());
  EXPECT_EQ(Process(move).Wait(), 0);
  world.WaitForBeats(4);
  world.ExpectEveryEventOnce();
}

TEST_F(Shards, EveryStatusOfAStreamComesThroughTheProxy) {
  using enum absl::StatusCode;
  const ControlClient control(front, {admin});
  ASSERT_THAT(control.CreateWorld("arena"), IsOk());
  const auto join = [&](const Credentials& credentials, const std::string& world = "arena",
                        const Interest& interest = {}) {
    return Subscribe(front, {.world = world, .interest = interest, .credentials = credentials});
  };
  const Credentials forged{.token = TestCredentials().Token(Grant::Everything()), .ca_file = admin.ca_file};
  // Whether the proxy loses a status depends on a race, so a single round could pass by luck.
  for (int round = 0; round < 10; ++round) {
    const Grant viewer{Role::kViewer, {"arena", "town"}, fmt::format("ann{}", round)};
    const Credentials ann = keys.For(viewer);
    EXPECT_THAT(join(forged), Fails(kUnauthenticated, "has signed it"));
    EXPECT_THAT(ControlClient(front, {forged}).Hash("arena"), Fails(kUnauthenticated, "has signed it"));
    EXPECT_THAT(join(ann, "town"), Fails(kNotFound, "no world"));
    EXPECT_THAT(join(ann, "dungeon"), Fails(kPermissionDenied, "not for world"));
    EXPECT_THAT(join(ann, "arena", {.radius = -1}), Fails(kInvalidArgument, "radius"));
    EXPECT_THAT(join(ann, "arena", {std::vector<CharacterId>(200'000, 1)}), Fails(kResourceExhausted, "characters"));
    Stream stream = join(ann).value();
    ASSERT_THAT(control.Eject("arena", viewer.subject, "match over"), IsOk());
    EXPECT_THAT(stream.WaitForTick(UINT64_MAX), Fails(kPermissionDenied, "ejected: match over"));
  }

  Stream expiring =
      join(keys.For({.role = Role::kViewer, .worlds = {"arena"}, .subject = "bob", .expires_at = WallSeconds() + 2}))
          .value();
  Stream deleted = join(admin).value();
  EXPECT_THAT(expiring.WaitForTick(UINT64_MAX), Fails(kUnauthenticated, "expired"));
  ASSERT_THAT(control.DeleteWorld("arena"), IsOk());
  EXPECT_THAT(deleted.WaitForTick(UINT64_MAX), Fails(kNotFound, "was deleted"));
}

}  // namespace
}  // namespace posecast::test
