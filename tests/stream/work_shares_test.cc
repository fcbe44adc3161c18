// How a world's work on frames is shared out between viewers.
#include "harness/venue.h"
#include "support/matchers.h"
#include "support/streams.h"

namespace posecast::test {
namespace {

// The clock moves on by 5 ms whenever it is read. So a frame takes 10 ms, and a third of a tick has time for five.
class Greed : public testing::Test {
 protected:
  Greed() {
    for (int i = 0; i < 1000; ++i) EXPECT_THAT(world.Spawn({.graph = "main", .placement = {{i, 0, 0}}}), IsOk());
    Tick();
  }

  Watcher& Join(const std::string& name, const Interest& interest, bool is_viewer = true) {
    watchers.push_back(std::make_shared<Watcher>(world, clips));
    broadcast.Add(watchers.back(), {.interest = interest, .name = name}, is_viewer ? Ticket{TokenStamp{}} : Ticket());
    return *watchers.back();
  }

  void Tick(int ticks = 1) {
    for (; ticks > 0; --ticks) {
      world.Step();
      now += 0.125;
      broadcast.Publish();
      broadcast.SendDeferred();
      for (const std::shared_ptr<Watcher>& watcher : watchers) {
        if (!watcher->sent().empty()) broadcast.Acknowledge(*watcher, watcher->sent_tick());
      }
    }
  }

  double now = 0;
  World world = NewWorld(Sentry(), 8);
  ClipStore clips;
  Broadcast broadcast{world, clips, [this] { return now += 0.005; }};
  std::vector<std::shared_ptr<Watcher>> watchers;
};

TEST_F(Greed, OneWhoAsksForMuchLosesItsOwnFramesAndNobodyElses) {
  Watcher& modest = Join("modest", {.radius = 100});
  Watcher& eager = Join("eager", {});
  Watcher& trusted = Join("tool", {}, false);
  std::vector<Watcher*> greedy(16);
  for (Watcher*& stream : greedy) stream = &Join("greedy", {});
  Tick(32);

  for (const Watcher* watcher : {&modest, &trusted}) EXPECT_THAT(watcher->sent(), SizeIs(33));
  EXPECT_GE(eager.sent().size(), 30);
  size_t greedy_frames = 0;
  for (const Watcher* stream : greedy) greedy_frames += stream->sent().size();
  // It has asked for 16 a tick, and gets four from the pool and less than one from its share.
  EXPECT_LT(greedy_frames, 5 * 32);
}

TEST_F(Greed, FramesThatWereLeftOutComeLaterWithEveryEvent) {
  std::vector<Watcher*> greedy(16);
  for (Watcher*& stream : greedy) stream = &Join("greedy", {});
  for (int round = 0; round < 16; ++round) {
    now += 1;
    broadcast.SendDeferred();
  }
  Tick(6);
  for (int round = 0; round < 16; ++round) {
    now += 1;
    broadcast.SendDeferred();
  }
  for (Watcher* stream : greedy) {
    EXPECT_EQ(stream->last().tick, 7);
    EXPECT_EQ(std::ranges::count(stream->events(), "beat", &Event::name), 1000);
  }
}

TEST_F(Greed, AViewThatIsPastTheLimitEndsOnlyAViewersStream) {
  for (int i = 1000; i <= 5000; ++i) ASSERT_THAT(world.Spawn({"main"}), IsOk());
  Tick();
  for (const bool is_viewer : {true, false}) {
    const auto watcher = std::make_shared<Watcher>(world, clips);
    broadcast.Add(watcher, {.encoding = Encoding::kPlain, .name = "ann"}, is_viewer ? Ticket{TokenStamp{}} : Ticket());
    EXPECT_EQ(absl::IsResourceExhausted(watcher->closed), is_viewer);
    EXPECT_EQ(watcher->sent().empty(), is_viewer);
  }
}

}  // namespace
}  // namespace posecast::test
