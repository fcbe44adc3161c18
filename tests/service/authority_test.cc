// The calls with which a game server runs a world over the network.
#include <future>

#include "harness/proxy.h"
#include "harness/rewind_error.h"
#include "harness/worlds.h"
#include "posecast/client/control.h"
#include "posecast/client/stream.h"
#include "posecast/client/tick_stream.h"
#include "posecast/host/clients/idempotency_cache.h"
#include "posecast/host/clients/tick_feed.h"
#include "posecast/service/server.h"
#include "support/graphs/streams.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

using enum absl::StatusCode;

class Authority : public testing::Test {
 protected:
  Authority() { EXPECT_THAT(control.CreateWorld("w", {.tick_rate = 8, .stepped = true}), IsOk()); }

  std::unique_ptr<Server> server = Server::Start(StreamTestCatalog(), 0).value();
  const ControlClient control{server->address()};
};

TEST_F(Authority, OneCallCarriesATicksInputAndItsReport) {
  const StepResult first =
      control.Step("w", {.spawns = {{.graph = "main", .game_id = 7}, {"nothing"}}, .despawns = {5}}).value();
  EXPECT_THAT(first.spawns, ElementsAre(IsOk(), Fails(kNotFound, "nothing")));
  EXPECT_THAT(first.despawns, ElementsAre(Fails(kNotFound, "no character 5")));
  EXPECT_THAT(first.report.state_changes, ElementsAre(StateChange{1, "main", "", "watch"}));
  const StepResult second =
      control.Step("w", {.commands = {{1, {SetRate{2}}}, {1, {Play{.state = "fly"}}, 3}}}).value();
  EXPECT_EQ(second.report.movements.at(0).game_id, 7);
  EXPECT_EQ(FormatEvents(second.report.events), "2:beat");

  EXPECT_THAT(control.Step("w", {.hold = true}).value().report.failures.at(0).status, Fails(kNotFound, "'fly'"));
  EXPECT_THAT(control.Step("w"), Fails(kFailedPrecondition, "tick 3 is held"));
  EXPECT_THAT(control.FinishStep("w", {{{1, {{{4, 0, 0}}}}, {9}}}).value().corrections,
              ElementsAre(IsOk(), Fails(kNotFound, "character 9")));
  EXPECT_THAT(control.FinishStep("w", {}), Fails(kFailedPrecondition, "no tick is held"));
  const auto answers = control.FindHits("w", {{{Overlap{{4, 1, 0}, 0.3}}, {Ray(), SecondsAgo{9}}}}).value();
  EXPECT_EQ(answers.at(0).value().at(0).game_id, 7);
  EXPECT_THAT(answers.at(1), Fails(kOutOfRange, "history"));
}

TEST_F(Authority, ACallThatIsSentAgainAppliesOnce) {
  const TickInput input{.spawns = {{"main"}}, .call = control.NewCall()};
  ASSERT_THAT(control.Step("w", input), IsOk());
  ASSERT_THAT(control.Step("w"), IsOk());
  const StepResult again = control.Step("w", input).value();
  EXPECT_EQ(again.report.tick, 1);
  EXPECT_EQ(again.spawns.at(0).value(), 1);
  EXPECT_EQ(control.ListWorlds().value().at(0).characters, 1);
}

TEST(IdempotencyCache, RefusesACallThatItHasEvicted) {
  IdempotencyCache cache;
  for (uint64_t sequence = 1; sequence <= 4097; ++sequence) cache.Store({5, sequence}, "done");
  EXPECT_EQ(cache.Find({5, 1}).status().code(), kAborted);
  EXPECT_EQ(*cache.Find({5, 2}).value(), "done");
  EXPECT_EQ(cache.Find({6, 1}).value(), nullptr);
}

TEST_F(Authority, AStepWhoseAnswerIsLostIsTriedAgainAndRunsOnce) {
  Proxy proxy(server->address(), {.round_trip = 0.2});
  const ControlClient far(proxy.address());
  ASSERT_THAT(far.ListWorlds(), IsOk());
  TickStream ticks = TickStream::Open(server->address(), "w").value();
  auto step = std::async(std::launch::async, [&] { return far.Step("w"); });
  ASSERT_THAT(ticks.Take(30).value(), SizeIs(1));
  proxy.Cut();
  EXPECT_EQ(step.get().value(), 1);
  EXPECT_EQ(control.Hash("w").value().tick, 1);
}

TEST_F(Authority, AWorldOnItsOwnClockReportsEveryTickAcrossABrokenConnection) {
  ASSERT_THAT(control.CreateWorld("live", {.tick_rate = 400}), IsOk());
  Proxy proxy(server->address());
  TickStream stream = TickStream::Open(proxy.address(), "live").value();
  ASSERT_THAT(control.Spawn("live", {"main"}), IsOk());
  std::vector<TickReport> reports;
  for (bool has_cut = false; reports.size() < 300;) {
    std::ranges::move(stream.Take(30).value(), std::back_inserter(reports));
    if (reports.size() > 20 && !std::exchange(has_cut, true)) proxy.Cut();
  }
  for (size_t i = 0; i < reports.size(); ++i) ASSERT_EQ(reports[i].tick, reports[0].tick + i);

  ASSERT_THAT(control.Send("live", 1, {SetRate{2}}), IsOk());
  EXPECT_THAT(control.SaveSnapshot("live"), IsOk());
  ASSERT_THAT(control.DeleteWorld("live"), IsOk());
  absl::Status status;
  while (status.ok()) status = stream.Take(30).status();
  EXPECT_EQ(status.code(), kNotFound);
}

TEST(TickFeed, SaysWhenAControllerIsTooFarBehind) {
  TickFeed feed(1, /*tick_rate=*/1);
  for (int i = 0; i < 62; ++i) feed.Add("");
  absl::Status status;
  feed.Read(0, nullptr, [&](const absl::StatusOr<std::string>& report) { status = report.status(); });
  EXPECT_THAT(status, Fails(kDataLoss, "2 reports are lost"));
}

TEST(SharedWorld, IsServedFromTheGamesOwnThread) {
  World world = NewWorld(StreamTestCatalog(), {.tick_rate = 8}, {CallersThread});
  const std::unique_ptr<Server> server = Server::Start(StreamTestCatalog(), 0).value();
  SharedWorld shared = server->Share("mine", world).value();
  auto client = std::async(std::launch::async, [&] {
    Stream stream = Subscribe(server->address(), {"mine"}).value();
    return FormatEvents(stream.WaitForTick(6).value()->events());
  });
  while (shared.subscribers() == 0) shared.Poll();
  ASSERT_THAT(world.Spawn({"main"}), IsOk());
  for (int tick = 0; tick < 6; ++tick) {
    world.Step();
    shared.Publish();
  }
  while (client.wait_for(std::chrono::milliseconds(1)) != std::future_status::ready) shared.Poll();
  EXPECT_EQ(client.get(), "3:beat 5:[guard");
  EXPECT_THAT(ControlClient(server->address()).DeleteWorld("mine"), Fails(kFailedPrecondition, "belongs to"));
}

TEST(Rewind, IsWithinThreeMillimetresOfWhatARealClientShowed) {
  Diagnostics diagnostics;
  const demo::CharacterAssets cast = demo::LoadMannequin(diagnostics).value_or(demo::CharacterAssets());
  EXPECT_LT(RewindError(cast, 60, 0, 30), 0.003);
  EXPECT_LT(RewindError(cast, 30, 0.25, 20), 0.003);
}

}  // namespace
}  // namespace posecast::test
