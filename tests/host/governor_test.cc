#include "posecast/host/governor.h"
#include "support/matchers.h"
#include "support/streams.h"

namespace posecast::test {
namespace {

// Of a world at 20 Hz, whose ticks take that share of their time.
void RunFor(Governor& governor, double seconds, double share) {
  for (int tick = 0; tick < seconds * 20; ++tick) governor.Ticked(share / 20, true);
}

TEST(Shedding, TakesDetailFirstAndThenFrames) {
  Governor governor(20);
  RunFor(governor, 10, 0.85);
  EXPECT_EQ(governor.level(), 0);
  RunFor(governor, 0.5, 0.95);
  EXPECT_GT(governor.Decide(0.01).tiers, 0);
  EXPECT_EQ(governor.Decide(0.01).every, 1);
  RunFor(governor, 10, 0.95);
  EXPECT_EQ(governor.Decide(0.01).every, 8);
}

TEST(Shedding, ATickThatIsLateAlreadySkipsFramesAtOnceButChangesNoLevel) {
  Governor governor(20);
  EXPECT_EQ(governor.Decide(0.06).every, 8);
  governor.Ticked(0.5, true);
  RunFor(governor, 1, 0.1);
  EXPECT_EQ(governor.level(), 0);
}

TEST(Shedding, EndsWhenThereIsRoomAndWaitsLongerAfterEndingTooSoon) {
  Governor governor(20);
  RunFor(governor, 0.5, 1);
  RunFor(governor, 2, 0.5);
  EXPECT_EQ(governor.level(), 0);
  RunFor(governor, 0.5, 1);
  RunFor(governor, 2, 0.5);
  EXPECT_EQ(governor.level(), 1);
  RunFor(governor, 2, 0.5);
  EXPECT_EQ(governor.level(), 0);
}

TEST(Shedding, LosesNoEvent) {
  Venue venue(Sentry(), {.tick_rate = 8});
  venue.Spawn();
  venue.Tick();
  Watcher& watcher = venue.Join();
  venue.broadcast.publisher().Shed({.tiers = 16, .every = 4});
  venue.Tick(16);
  EXPECT_THAT(watcher.sent(), SizeIs(1 + 4));
  EXPECT_THAT(TiersIn(watcher.last()), ElementsAre(DefaultTiers().size() - 1));
  venue.broadcast.publisher().Shed({});
  venue.Tick(2);
  EXPECT_THAT(TiersIn(watcher.last()), ElementsAre(0));
  EXPECT_EQ(Story(watcher.events()), "3:beat 5:[guard 13:guard] 19:beat");
}

}  // namespace
}  // namespace posecast::test
