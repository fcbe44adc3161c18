#include "harness/pose_distance.h"
#include "posecast/playback/playback.h"
#include "posecast/world/options.h"
#include "support/graphs/streams.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

using enum absl::StatusCode;

// The world runs at 8 Hz, and character 1 is there from tick 1. Its "beat" events are on ticks 3, 19 and so on, and its
// "guard" window is open from tick 5 to 13.
class EachEncoding : public testing::TestWithParam<Encoding> {
 protected:
  EachEncoding() {
    venue.Spawn();
    venue.Tick();
  }

  TestSubscriber& Join(Subscription subscription = {}) {
    subscription.encoding = GetParam();
    return venue.Join(std::move(subscription));
  }

  StreamedWorld venue{StreamTestCatalog(),
                      {.tick_rate = 8, .exposed_parameters = {"mood", "absent"}, .exposed_curves = {"glow"}}};
};

INSTANTIATE_TEST_SUITE_P(Streams, EachEncoding,
                         testing::Values(Encoding::kPlain, Encoding::kPoses, Encoding::kRecipes));

TEST_P(EachEncoding, SendsThePresentAtOnceThenAFrameATickAndEachRigOnce) {
  TestSubscriber& watcher = Join();
  venue.Tick(2);
  ASSERT_THAT(watcher.frames(), SizeIs(3));
  const CharacterFrame& last = *watcher.last().characters.at(0);
  EXPECT_THAT(last.pose[last.rig->skeleton.Find("b").value_or(0)].translation, IsWithin(0.001, glm::dvec3(0.25, 1, 0)));
  EXPECT_THAT(watcher.sent()[0], HasSubstr("forearm"));
  EXPECT_THAT(watcher.sent()[1], Not(HasSubstr("forearm")));
}

TEST_P(EachEncoding, EventsArriveAsTheWorldGaveThem) {
  TestSubscriber& watcher = Join();
  std::vector<Event> given;
  for (int tick = 0; tick < 20; ++tick) {
    venue.Tick();
    for (const WorldEvent& event : venue.world.events()) given.push_back(event.ToEvent(venue.world.tick()));
  }
  EXPECT_EQ(FormatEvents(given), "3:beat 5:[guard 13:guard] 19:beat 21:[guard");
  EXPECT_EQ(watcher.events(), given);
}

TEST_P(EachEncoding, ALateJoinerIsRightInItsFirstFrame) {
  venue.Send(1, SetParameter{"mood", std::string("calm")});
  Join();
  venue.Tick(8);
  const Frame& first = Join().last();
  EXPECT_LT(PoseDistance(venue.world, first), 0.001);
  EXPECT_EQ(FormatEvents(first.events), "9:[guard~");
  const Facts& facts = *first.characters.at(0)->facts;
  EXPECT_THAT(facts.states, ElementsAre(ActiveState{"main", "watch"}));
  EXPECT_THAT(facts.body_groups, ElementsAre(testing::Pair("hat", 2)));
  EXPECT_THAT(facts.curves, ElementsAre(testing::Pair("glow", 1)));
  EXPECT_THAT(facts.parameters, ElementsAre(testing::Pair("mood", Value(std::string("calm")))));
}

TEST_P(EachEncoding, LeavingViewEndsWindowsAndComingBackBeginsThem) {
  TestSubscriber& watcher = Join({{.radius = 10}});
  venue.Tick(5);
  for (const double x : {100, 100, 0}) {
    venue.Send(1, Place{{{x, 0, 0}}});
    venue.Tick();
  }
  EXPECT_LT(PoseDistance(venue.world, watcher.last()), 0.001);
  EXPECT_THAT(watcher.last().characters.at(0)->facts->body_groups, SizeIs(1));
  venue.Tick(4);
  EXPECT_EQ(FormatEvents(watcher.events()), "3:beat 5:[guard 7:guard]~ 9:[guard~ 13:guard]");
}

TEST_P(EachEncoding, RemovingACharacterEndsItsWindowsOnce) {
  TestSubscriber& watcher = Join();
  venue.Tick(5);
  ASSERT_THAT(venue.world.Despawn(1), IsOk());
  venue.Tick(2);
  EXPECT_EQ(FormatEvents(watcher.events()), "3:beat 5:[guard 7:guard]");
}

TEST_P(EachEncoding, OneWhoIsHiddenTellsNothingMoreAndItsWindowsEnd) {
  TestSubscriber& watcher = Join();
  venue.Tick(5);
  watcher.acknowledges = false;
  venue.Tick(4);
  ASSERT_THAT(venue.broadcast.SetView("", ViewRule{.hidden = {1}}), IsOk());
  venue.Tick(20);
  venue.broadcast.Acknowledge(watcher, watcher.sent_tick());
  Playback playback;
  for (const Frame& frame : watcher.frames()) playback.Add(frame);
  EXPECT_EQ(FormatEvents(playback.SkipToNewest().events()), "3:beat 5:[guard 30:guard]~");
}

TEST_P(EachEncoding, AnEventOfTheViewHasAnIdentityOfItsOwn) {
  TestSubscriber& watcher = Join({{.radius = 10}});
  venue.Tick(3);
  venue.Send(1, Place{{{100, 0, 0}}});
  venue.Tick();
  EXPECT_EQ(FormatEvents(watcher.last().events), "5:[guard 5:guard]~");
  EXPECT_EQ(watcher.last().events.at(1).index, 1);
}

TEST_P(EachEncoding, OneThatIsBehindLosesPosesButNoEvent) {
  TestSubscriber& watcher = Join({{.radius = 10}});
  watcher.acknowledges = false;
  venue.Tick(18);
  const CharacterId brief = venue.Spawn();
  const CharacterId unseen = venue.Spawn({11, 0, 0});
  venue.Tick(3);
  ASSERT_THAT(venue.world.Despawn(brief), IsOk());
  ASSERT_THAT(venue.world.Despawn(unseen), IsOk());
  venue.Tick(10);
  EXPECT_LE(watcher.frames().size(), 3);
  venue.broadcast.Acknowledge(watcher, watcher.sent_tick());
  EXPECT_EQ(watcher.last().tick, 32);
  EXPECT_LT(PoseDistance(venue.world, watcher.last()), 0.001);
  EXPECT_EQ(FormatEvents(watcher.events()), "3:beat 5:[guard 13:guard] 19:beat 21:[guard 22:beat 29:guard]");
}

TEST_P(EachEncoding, PastThirtySecondsItIsToldWhichTicksItMissed) {
  TestSubscriber& watcher = Join();
  watcher.acknowledges = false;
  venue.Tick(8 * 40 + 5);
  const uint64_t had = watcher.sent_tick();
  venue.broadcast.Acknowledge(watcher, had);
  EXPECT_EQ(watcher.last().missed, (MissedTicks{had + 1, 326}));
  EXPECT_EQ(FormatEvents(watcher.last().events), "326:[guard~");
  // The history holds fifteen loops of the clip, with four events each.
  EXPECT_EQ(venue.broadcast.publisher().kept_events(), 15 * 4);
}

TEST_P(EachEncoding, AStreamResumesWithNoEventLostOrRepeated) {
  TestSubscriber& first = Join();
  venue.Tick(5);
  venue.broadcast.Remove(first, absl::OkStatus());
  venue.Tick(16);
  EXPECT_EQ(FormatEvents(Join({.resume = first.last().ToResume()}).events()), "13:guard] 19:beat 21:[guard");
  EXPECT_EQ(FormatEvents(Join({.resume = Resume{first.last().world_id + 1, 999, {1}}}).events()), "22:[guard~");
  EXPECT_THAT(Join({.resume = Resume{first.last().world_id, 999}}).closed,
              Fails(kInvalidArgument, "has not come to tick 999"));
}

TEST_P(EachEncoding, TheSendRateIsTheStreamsOwn) {
  TestSubscriber& slow = Join({.send_rate = 2});
  TestSubscriber& fast = Join();
  venue.Tick(15);
  EXPECT_THAT(slow.frames(), SizeIs(5));
  EXPECT_THAT(fast.frames(), SizeIs(16));
  EXPECT_EQ(slow.last().interval, 4);
  EXPECT_EQ(Join({.send_rate = 0.01}).last().interval, 5 * 8);
  EXPECT_EQ(slow.events(), fast.events());
  EXPECT_LT(PoseDistance(venue.world, slow.last()), 0.001);
}

TEST_P(EachEncoding, OnlyATeleportIsMarkedAsOne) {
  TestSubscriber& watcher = Join();
  for (const bool teleport : {false, true}) {
    venue.Send(1, Place{{{teleport ? 9 : 5, 0, 0}}, teleport});
    venue.Tick();
  }
  const auto teleports = [&](size_t frame) { return watcher.frames()[frame].characters.at(0)->teleports; };
  EXPECT_EQ(teleports(0), teleports(1));
  EXPECT_NE(teleports(1), teleports(2));
}

TEST_P(EachEncoding, AcknowledgingWhatWasNotSentEndsTheStream) {
  const TestSubscriber& watcher = Join();
  venue.broadcast.Acknowledge(watcher, 99);
  EXPECT_THAT(watcher.closed, Fails(kInvalidArgument, "has not been sent"));
  EXPECT_EQ(venue.broadcast.size(), 0);
}

TEST(Broadcast, EncodesACharacterOnceATierAndOnlyWhileItIsWatched) {
  StreamedWorld venue(StreamTestCatalog(), {});
  for (int i = 0; i < 5; ++i) venue.Spawn();
  venue.Tick();
  const std::vector<CharacterId> two = {1, 2};
  TestSubscriber& early = venue.Join({{two}});
  venue.Tick(3);
  TestSubscriber& late = venue.Join({{two}});
  venue.Tick();
  EXPECT_EQ(venue.broadcast.publisher().chains(), 2);
  EXPECT_EQ(early.sent().back(), late.sent().back());
  venue.Join({{.characters = two, .finest_tier = 1}});
  EXPECT_EQ(venue.broadcast.publisher().chains(), 4);
  venue.broadcast.RemoveAll(absl::OkStatus());
  EXPECT_EQ(venue.broadcast.publisher().chains(), 0);
}

TEST(Broadcast, RefusesTiersThatMakeNoSense) {
  EXPECT_THAT(CheckWorldOptions({.tiers = DefaultTiers()}), IsOk());
  for (const std::vector<Tier>& tiers : std::vector<std::vector<Tier>>{
           {{0}}, {{std::nan("")}}, {{0.01}, {0.001}}, {{0.01, 0, 0}}, std::vector<Tier>(17)})
    EXPECT_THAT(CheckWorldOptions({.tiers = tiers}), Fails(kInvalidArgument, "tiers"));
  EXPECT_THAT(CheckWorldOptions({.exposed_curves = std::vector<std::string>(65)}),
              Fails(kInvalidArgument, "at most 64"));
}

}  // namespace
}  // namespace posecast::test
