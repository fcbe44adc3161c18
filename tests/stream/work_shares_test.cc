// How a world's work on frames is shared out between viewers.
#include "harness/streamed_world.h"
#include "support/graphs/streams.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

// The clock moves on by 5 ms whenever it is read. So a frame takes 10 ms, and half of a tick has time for seven.
class Greed : public testing::Test {
 protected:
  Greed() {
    for (int i = 0; i < 3000; ++i) EXPECT_THAT(world.Spawn({.graph = "main", .placement = {{i, 0, 0}}}), IsOk());
    Tick();
  }

  TestSubscriber& Join(const std::string& name, const Interest& interest, bool is_viewer = true) {
    watchers.push_back(std::make_shared<TestSubscriber>(world, clips));
    broadcast.Add(watchers.back(), {.interest = interest, .name = name}, is_viewer ? Ticket{TokenStamp{}} : Ticket());
    return *watchers.back();
  }

  void Tick(int ticks = 1) {
    for (; ticks > 0; --ticks) {
      world.Step();
      now += 0.125;
      broadcast.Publish();
      broadcast.publisher().SendDeferred();
      for (const std::shared_ptr<TestSubscriber>& watcher : watchers) {
        if (!watcher->sent().empty()) broadcast.Acknowledge(*watcher, watcher->sent_tick());
      }
    }
  }

  double now = 0;
  World world = NewWorld(StreamTestCatalog(), 8);
  ClipStore clips;
  Broadcast broadcast{world, clips, [this] { return now += 0.005; }};
  std::vector<std::shared_ptr<TestSubscriber>> watchers;
};

TEST_F(Greed, OneWhoAsksForMuchLosesItsOwnFramesAndNobodyElses) {
  TestSubscriber& modest = Join("modest", {.radius = 100});
  TestSubscriber& eager = Join("eager", {});
  TestSubscriber& trusted = Join("tool", {}, false);
  std::vector<TestSubscriber*> greedy(16);
  for (TestSubscriber*& stream : greedy) stream = &Join("greedy", {});
  Tick(32);

  for (const TestSubscriber* watcher : {&modest, &trusted}) EXPECT_THAT(watcher->sent(), SizeIs(33));
  EXPECT_GE(eager.sent().size(), 30);
  size_t greedy_frames = 0;
  for (const TestSubscriber* stream : greedy) greedy_frames += stream->sent().size();
  // The viewer has asked for 16 frames a tick, and gets at most six from the pool and two from its share.
  EXPECT_LT(greedy_frames, 8 * 32);
}

TEST_F(Greed, ViewersWhoWatchTheSameCrowdShareItsCostAndNeedNoPool) {
  for (int i = 0; i < 24; ++i) Join("fan" + std::to_string(i), {.radius = 2000});
  Tick(40);

  for (int tick = 0; tick < 8; ++tick) {
    world.Step();
    broadcast.Publish();
    for (const std::shared_ptr<TestSubscriber>& watcher : watchers) {
      ASSERT_EQ(watcher->sent_tick(), world.tick());
      broadcast.Acknowledge(*watcher, world.tick());
    }
  }
}

TEST_F(Greed, FramesThatWereLeftOutComeLaterWithEveryEvent) {
  std::vector<TestSubscriber*> greedy(16);
  for (TestSubscriber*& stream : greedy) stream = &Join("greedy", {});
  for (int round = 0; round < 16; ++round) {
    now += 1;
    broadcast.publisher().SendDeferred();
  }
  Tick(6);
  for (int round = 0; round < 16; ++round) {
    now += 1;
    broadcast.publisher().SendDeferred();
  }
  for (TestSubscriber* stream : greedy) {
    EXPECT_EQ(stream->last().tick, 7);
    EXPECT_EQ(std::ranges::count(stream->events(), "beat", &Event::name), 3000);
  }
}

TEST_F(Greed, AViewThatIsPastTheLimitEndsOnlyAViewersStream) {
  for (int i = 3000; i <= 5000; ++i) ASSERT_THAT(world.Spawn({"main"}), IsOk());
  Tick();
  for (const bool is_viewer : {true, false}) {
    const auto watcher = std::make_shared<TestSubscriber>(world, clips);
    broadcast.Add(watcher, {.encoding = Encoding::kPlain, .name = "ann"}, is_viewer ? Ticket{TokenStamp{}} : Ticket());
    EXPECT_EQ(absl::IsResourceExhausted(watcher->closed), is_viewer);
    EXPECT_EQ(watcher->sent().empty(), is_viewer);
  }
}

}  // namespace
}  // namespace posecast::test
