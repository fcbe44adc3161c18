// The limits that an operator sets on a server.
#include <future>

#include "harness/worlds.h"
#include "posecast/client/control.h"
#include "posecast/client/stream.h"
#include "posecast/service/server.h"
#include "posecast/world/world.h"
#include "support/eventually.h"
#include "support/graphs/streams.h"
#include "support/matchers.h"
#include "support/servers/network.h"

namespace posecast::test {
namespace {

using enum absl::StatusCode;

class ServerLimitsTest : public testing::Test {
 protected:
  void Start(const ServerLimits& limits) {
    server = Server::Start(StreamTestCatalog(), {.listen = {.port = 0}, .http = Address{.port = 0}, .limits = limits})
                 .value();
    control = ControlClient(server->address());
    for (const char* world : {"a", "b"}) ASSERT_THAT(control.CreateWorld(world, {.stepped = true}), IsOk());
  }

  double Refusals(const std::string& limit) const {
    return MetricOf(server->http_address(), R"(posecast_refusals_total{limit=")" + limit + R"("})");
  }

  World shared = NewWorld(StreamTestCatalog(), WorldOptions());
  std::unique_ptr<Server> server;
  ControlClient control{"127.0.0.1:0"};
};

TEST_F(ServerLimitsTest, Worlds) {
  Start({.worlds = 2});
  EXPECT_THAT(control.CreateWorld("c"), Fails(kResourceExhausted, "limit of 2 worlds"));
  EXPECT_EQ(Refusals("worlds"), 1);
  ASSERT_THAT(control.DeleteWorld("a"), IsOk());
  EXPECT_THAT(control.CreateWorld("c"), IsOk());
}

TEST_F(ServerLimitsTest, CharactersCountAcrossWorlds) {
  Start({.characters = 3});
  const std::vector<NewCharacter> two(2, {"main"});
  const auto full = Fails(kResourceExhausted, "limit of 3 characters");
  EXPECT_THAT(control.Spawn("a", two).value(), ElementsAre(IsOk(), IsOk()));
  EXPECT_THAT(control.Step("b", {.spawns = two}).value().spawns, ElementsAre(IsOk(), full));
  ASSERT_THAT(control.Step("a"), IsOk());
  EXPECT_THAT(control.LoadSnapshot("b", control.SaveSnapshot("a").value()), full);
  ASSERT_THAT(control.DeleteWorld("a"), IsOk());
  EXPECT_THAT(control.Spawn("b", two).value(), ElementsAre(IsOk(), IsOk()));
}

TEST_F(ServerLimitsTest, SubscribersCountAcrossWorlds) {
  Start({.subscribers = 1});
  {
    const Stream first = Subscribe(server->address(), {"a"}).value();
    EXPECT_THAT(Subscribe(server->address(), {"b"}), Fails(kResourceExhausted, "limit of 1 subscribers"));
  }
  EXPECT_TRUE(Eventually([&] { return Subscribe(server->address(), {"b"}).ok(); }));
}

TEST_F(ServerLimitsTest, ABatchOrAMessageThatIsTooLargeAppliesNotAtAll) {
  Start({.request_bytes = 10'000, .batch_entries = 2});
  EXPECT_THAT(control.Spawn("a", std::vector<NewCharacter>(3, {"main"})),
              Fails(kResourceExhausted, "at most 2 entries"));
  EXPECT_THAT(control.Spawn("a", {std::string(10'000, 'x')}), Fails(kResourceExhausted, "larger than max"));
  EXPECT_THAT(control.Step("a", {}).value().report.movements, IsEmpty());
}

TEST_F(ServerLimitsTest, OneCallersRateLeavesAnothersAlone) {
  Start({.calls_a_second = 2});
  absl::Status status;
  for (int i = 0; i < 1000 && status.ok(); ++i) status = control.ListWorlds().status();
  EXPECT_THAT(status, Fails(kResourceExhausted, "2 calls a second"));
  EXPECT_EQ(Refusals("call_rate"), 1);
  EXPECT_THAT(ControlClient(server->address()).ListWorlds(), IsOk());
  EXPECT_TRUE(Eventually([&] { return control.ListWorlds().ok(); }));
}

TEST_F(ServerLimitsTest, AWorldThatIsStuckHoldsUpNoOther) {
  Start({});
  SharedWorld stuck = server->Share("stuck", shared).value();
  auto waiting = std::async(std::launch::async, [&] { return control.Hash("stuck"); });
  ASSERT_THAT(control.CreateWorld("live"), IsOk());
  EXPECT_THAT(Subscribe(server->address(), {"live"}).value().WaitForTick(5), IsOk());
  EXPECT_THAT(control.GetStatus().value().worlds, SizeIs(4));
  ASSERT_EQ(waiting.wait_for(std::chrono::seconds(0)), std::future_status::timeout);
  EXPECT_TRUE(Eventually([&] {
    stuck.Poll();
    return waiting.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  }));
}

}  // namespace
}  // namespace posecast::test
