// How an overloaded world gives up stream detail, and takes it back.
#include "posecast/host/world/load_shedder.h"
#include "support/graphs/streams.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

// Records `seconds` of the ticks of a world at 20 Hz, each of which takes that fraction of its period.
void RunFor(LoadShedder& shedder, double seconds, double fraction) {
  for (int tick = 0; tick < seconds * 20; ++tick) shedder.RecordTick(fraction / 20, true);
}

TEST(Shedding, TakesDetailFirstAndThenFrames) {
  LoadShedder shedder(20);
  RunFor(shedder, 10, 0.85);
  EXPECT_EQ(shedder.level(), 0);
  RunFor(shedder, 0.5, 0.95);
  EXPECT_GT(shedder.Decide(0.01).tiers, 0);
  EXPECT_EQ(shedder.Decide(0.01).every, 1);
  RunFor(shedder, 10, 0.95);
  EXPECT_EQ(shedder.Decide(0.01).every, 8);
}

TEST(Shedding, ATickThatIsLateAlreadySkipsFramesAtOnceButChangesNoLevel) {
  LoadShedder shedder(20);
  EXPECT_EQ(shedder.Decide(0.06).every, 8);
  shedder.RecordTick(0.5, true);
  RunFor(shedder, 1, 0.1);
  EXPECT_EQ(shedder.level(), 0);
}

TEST(Shedding, EndsWhenThereIsRoomAndWaitsLongerAfterEndingTooSoon) {
  LoadShedder shedder(20);
  RunFor(shedder, 0.5, 1);
  RunFor(shedder, 2, 0.5);
  EXPECT_EQ(shedder.level(), 0);
  RunFor(shedder, 0.5, 1);
  RunFor(shedder, 2, 0.5);
  EXPECT_EQ(shedder.level(), 1);
  RunFor(shedder, 2, 0.5);
  EXPECT_EQ(shedder.level(), 0);
}

TEST(Shedding, LosesNoEvent) {
  StreamedWorld venue(StreamTestCatalog(), {.tick_rate = 8});
  venue.Spawn();
  venue.Tick();
  TestSubscriber& watcher = venue.Join();
  venue.broadcast.publisher().Shed({.tiers = 16, .every = 4});
  venue.Tick(16);
  EXPECT_THAT(watcher.sent(), SizeIs(1 + 4));
  EXPECT_THAT(TiersIn(watcher.last()), ElementsAre(DefaultTiers().size() - 1));
  venue.broadcast.publisher().Shed({});
  venue.Tick(2);
  EXPECT_THAT(TiersIn(watcher.last()), ElementsAre(0));
  EXPECT_EQ(FormatEvents(watcher.events()), "3:beat 5:[guard 13:guard] 19:beat");
}

}  // namespace
}  // namespace posecast::test
