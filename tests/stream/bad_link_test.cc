#include <deque>

#include "harness/network_conditions.h"
#include "posecast/playback/playback.h"
#include "support/graphs/streams.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

// A world, a link and a client that draws at 60 Hz, as plain bytes on a clock of their own.
class Simulation {
 public:
  explicit Simulation(const NetworkConditions& link) : down_(link, 1), up_(link, 2) {
    for (int i = 0; i < 3; ++i) {
      venue_.Spawn();
      venue_.Tick(7);
    }
    watcher_ = &venue_.Join();
    watcher_->acknowledges = false;
    start_ = venue_.now;
  }

  // Runs for that long. Unless `pictures_a_frame` is 0, the client takes at most one frame in that many pictures.
  void Run(double seconds, bool is_frozen = false, int pictures_a_frame = 0) {
    for (int left = static_cast<int>(seconds * 60); left > 0; --left) {
      now_ += 1.0 / 60;
      Serve();
      if (is_frozen) continue;
      Receive(pictures_a_frame == 0 ? SIZE_MAX : (left % pictures_a_frame == 0 ? 1 : 0));
      Draw();
    }
  }

  // Compares the events that the server gave with those that the client played, up to the tick that it has shown.
  void ExpectTheSameEvents() const {
    const auto digest = [&](std::vector<Event> events) {
      std::erase_if(events, [&](const Event& event) {
        return event.is_view_change || static_cast<double>(event.tick) > std::min(shown_, taken_tick_);
      });
      std::ranges::stable_sort(events, {}, &Event::character);
      return events;
    };
    EXPECT_THAT(digest(given_), SizeIs(testing::Gt(30)));
    EXPECT_TRUE(digest(played_) == digest(given_));
  }

  // What has been measured over the pictures since the last TakeTally.
  struct Tally {
    double worst_behind = 0;  // The most seconds that the shown scene has been behind the world.
    double oldest_frame = 0;  // The greatest age of a frame when the client took it, in seconds.
    int starved = 0;
  };
  Tally TakeTally() { return std::exchange(tally_, {}); }
  const Frame& last_frame() { return watcher_->last(); }
  size_t frames() const { return watcher_->sent().size(); }

 private:
  double TimeOf(double tick) const { return tick / 30 - start_; }

  void Serve() {
    for (; !acknowledgements_.empty() && acknowledgements_.front().first <= now_; acknowledgements_.pop_front()) {
      venue_.now = start_ + acknowledgements_.front().first;
      venue_.broadcast.Acknowledge(*watcher_, acknowledgements_.front().second);
    }
    if (++pictures_ % 2 == 0) {
      venue_.now = start_ + now_ - 1.0 / 30;
      venue_.Tick();
      for (const WorldEvent& event : venue_.world.events()) given_.push_back(event.ToEvent(venue_.world.tick()));
    }
    while (arrivals_.size() < frames()) arrivals_.push_back(down_.ArrivalOf(now_));
  }

  void Receive(size_t most) {
    for (; most > 0 && taken_ < arrivals_.size() && arrivals_[taken_] <= now_; --most, ++taken_) {
      const Frame& frame = watcher_->frames()[taken_];
      tally_.oldest_frame = std::max(tally_.oldest_frame, now_ - TimeOf(static_cast<double>(frame.tick)));
      taken_tick_ = static_cast<double>(frame.tick);
      playback_.Add(frame, now_ - arrivals_[taken_]);
      acknowledgements_.emplace_back(up_.ArrivalOf(now_), frame.tick);
    }
  }

  void Draw() {
    const Scene& scene = playback_.Advance(now_ - std::exchange(drawn_at_, now_));
    EXPECT_GE(scene.moment().tick(), shown_ - 1e-9);
    shown_ = scene.moment().tick();
    played_.insert(played_.end(), scene.events().begin(), scene.events().end());
    tally_.worst_behind = std::max(tally_.worst_behind, now_ - TimeOf(shown_));
    tally_.starved += playback_.statistics().buffered_seconds < 0 ? 1 : 0;
  }

  StreamedWorld venue_{StreamTestCatalog(), {}};
  TestSubscriber* watcher_;
  ArrivalClock down_;
  ArrivalClock up_;
  Playback playback_;
  double start_;
  double now_ = 0;
  double drawn_at_ = 0;
  double shown_ = 0;
  double taken_tick_ = 0;
  int pictures_ = 0;
  std::vector<double> arrivals_;
  size_t taken_ = 0;
  std::deque<std::pair<double, uint64_t>> acknowledgements_;
  std::vector<Event> given_;
  std::vector<Event> played_;
  Tally tally_;
};

TEST(BadLink, TheWindowFollowsTheRoundTripSoThatNoFrameIsDropped) {
  for (const double round_trip : {0.001, 0.15, 0.6}) {
    Simulation simulation({.round_trip = round_trip});
    simulation.Run(8);
    const size_t before = simulation.frames();
    simulation.Run(10);
    EXPECT_EQ(simulation.frames() - before, 300) << round_trip;
    EXPECT_THAT(TiersIn(simulation.last_frame()), testing::Each(0)) << round_trip;
  }
}

TEST(BadLink, TheBufferGrowsToCoverJitter) {
  Simulation simulation({.round_trip = 0.15, .jitter = 0.08});
  simulation.Run(3);
  simulation.TakeTally();
  simulation.Run(20);
  const Simulation::Tally tally = simulation.TakeTally();
  EXPECT_LE(tally.starved, 12);
  EXPECT_LT(tally.worst_behind, 0.25);
}

TEST(BadLink, StallsLoseNoEventAndNeverTurnTimeBack) {
  Simulation simulation({.round_trip = 0.15, .jitter = 0.04, .stall = 0.3});
  simulation.Run(31);
  simulation.ExpectTheSameEvents();
  EXPECT_THAT(TiersIn(simulation.last_frame()), testing::Each(0));
}

TEST(BadLink, AReaderAtHalfSpeedStaysCloseAndGetsCheaperTiers) {
  Simulation simulation({});
  simulation.Run(20, false, /*pictures_a_frame=*/4);
  EXPECT_LT(simulation.TakeTally().oldest_frame, 0.25);
  simulation.ExpectTheSameEvents();
  EXPECT_THAT(TiersIn(simulation.last_frame()), testing::Each(testing::Gt(0)));
  simulation.Run(50);
  EXPECT_THAT(TiersIn(simulation.last_frame()), testing::Each(0));
}

TEST(BadLink, OneThatWasFrozenIsSmoothAgainWithinASecond) {
  Simulation simulation({.round_trip = 0.15, .jitter = 0.04});
  simulation.Run(3);
  const size_t before = simulation.frames();
  simulation.Run(10, /*is_frozen=*/true);
  EXPECT_LT(simulation.frames() - before, 10);
  simulation.Run(1);
  simulation.TakeTally();
  simulation.Run(5);
  const Simulation::Tally tally = simulation.TakeTally();
  EXPECT_EQ(tally.starved, 0);
  EXPECT_LT(tally.worst_behind, 0.25);
  simulation.ExpectTheSameEvents();
}

}  // namespace
}  // namespace posecast::test
