// What could stop a world, or go on costing it after its cause has gone.
#include <future>

#include "posecast/client/control.h"
#include "posecast/client/stream.h"
#include "posecast/host/clients/tick_feed.h"
#include "posecast/host/task_thread.h"
#include "posecast/service/server.h"
#include "support/eventually.h"
#include "support/graphs/puppet.h"
#include "support/matchers.h"
#include "support/servers/network.h"

namespace posecast::test {
namespace {

using enum absl::StatusCode;

// The stepped world "w" has 1,000 characters in one spot, each with one hitbox.
class Stalls : public testing::Test {
 protected:
  void Start(const ServerLimits& limits = {}) {
    const char* const hitboxes = R"("hitboxes": {"chest": {"joint": "spine", "radius": 0.2}})";
    server = Server::Start(PuppetFolder(R"("pose": "A")", hitboxes).Load(),
                           {.listen = {.port = 0}, .http = Address{.port = 0}, .limits = limits})
                 .value();
    control = ControlClient(server->address());
    EXPECT_THAT(control.CreateWorld("w", {.stepped = true}), IsOk());
    EXPECT_THAT(control.Step("w", {.spawns = crowd}), IsOk());
  }

  const std::vector<NewCharacter> crowd{1000, {"main"}};
  std::unique_ptr<Server> server;
  ControlClient control{"127.0.0.1:0"};
};

TEST_F(Stalls, AnAnswerThatWouldBeHugeIsRefused) {
  // On a slow machine, the limit on time could otherwise come first.
  Start({.query_milliseconds = 60'000});
  const HitQuery everyone{Overlap{{0, 1, 0}, 5}};
  EXPECT_THAT(control.FindHits("w", std::vector(3, everyone)).value().at(2).value(), SizeIs(1000));
  EXPECT_THAT(control.FindHits("w", std::vector(201, everyone)), Fails(kResourceExhausted, "at most 200000 results"));
  const LocateQuery joints{.character = 1, .joints = std::vector<std::string>(1000, "head")};
  EXPECT_THAT(control.Locate("w", std::vector(201, joints)), Fails(kResourceExhausted, "at most 200000 results"));
}

// Each ray passes close by everyone and hits nobody, which makes a hundred million poses.
TEST_F(Stalls, QueriesThatWouldStopAWorldsClockAreRefused) {
  Start();
  ASSERT_THAT(control.CreateWorld("live", {.tick_rate = 10}), IsOk());
  ASSERT_THAT(control.Spawn("live", crowd), IsOk());
  const HitQuery everyone{Overlap{{0, 1, 0}, 5}};
  ASSERT_TRUE(Eventually([&] { return !control.FindHits("live", {&everyone, 1}).value().at(0)->empty(); }));
  EXPECT_THAT(control.FindHits("live", std::vector(100'000, HitQuery{Ray{{0.5, 0.5, -5}}})),
              Fails(kResourceExhausted, "may take 0.2 s"));
}

TEST_F(Stalls, AHeldStepWhoseGameHasGoneIsShownAndTheNextStepEndsIt) {
  Start();
  Stream viewer = Subscribe(server->address(), {.world = "w", .interest = {.characters = {{1}}}}).value();
  ASSERT_THAT(ControlClient(server->address()).Step("w", {.hold = true}), IsOk());
  EXPECT_THAT(control.Step("w"), Fails(kFailedPrecondition, "call that, or step again after 5 s"));
  ASSERT_TRUE(Eventually([&] { return MetricOf(server->http_address(), "posecast_held_worlds") == 1; }));
  EXPECT_GE(control.GetStatus().value().worlds.at(0).held_seconds, 5);

  EXPECT_EQ(control.Step("w").value(), 3);
  EXPECT_THAT(viewer.WaitForTick(3), IsOk());
  EXPECT_EQ(MetricOf(server->http_address(), "posecast_held_worlds"), 0);
}

TEST(TickFeed, IsWantedUntilItsLastFollowerCouldNoLongerResume) {
  using enum TickFeed::Detail;
  TickFeed feed(1, 1);
  const auto add = [&](int reports) {
    for (; reports > 0; --reports) feed.Add("report");
    return feed.NeededDetail();
  };
  feed.SetDetail(kAll);
  feed.Join(kAll);
  feed.Join(kEvents);
  EXPECT_EQ(add(100), kAll);
  feed.Leave(kAll);
  EXPECT_EQ(add(60), kAll);
  EXPECT_EQ(add(1), kEvents);
  feed.SetDetail(kEvents);
  feed.Leave(kEvents);
  EXPECT_EQ(add(61), kNone);

  // Once the feed has been switched off, even a follower who had every report has missed the ticks since.
  feed.SetDetail(kNone);
  feed.SetDetail(kAll);
  absl::Status resumed;
  feed.Read(222, nullptr, [&](const absl::StatusOr<std::string>& report) { resumed = report.status(); });
  EXPECT_THAT(resumed, Fails(kDataLoss, "lost"));
}

TEST(TaskThread, ItsTimerRunsBetweenTasksThatWaitedTogether) {
  std::string order;
  std::promise<void> done;
  TaskThread thread;
  TaskThread::Clock::time_point due = TaskThread::Clock::now();
  for (int i = 0; i < 3; ++i) {
    thread.Post([&] {
      order += 't';
      std::this_thread::sleep_until(due + std::chrono::milliseconds(100));
    });
  }
  thread.Post([&] { done.set_value(); });
  thread.Start(
      [&] {
        order += '!';
        return due = TaskThread::Clock::now() + std::chrono::milliseconds(20);
      },
      due);
  done.get_future().wait();
  thread.Stop();
  EXPECT_THAT(order, testing::MatchesRegex("t!+t!+t!+"));
}

}  // namespace
}  // namespace posecast::test
