#include <random>
#include <set>

#include "support/graphs/streams.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

using enum absl::StatusCode;

class InterestTest : public testing::Test {
 protected:
  void SpawnAt(const std::vector<double>& xs) {
    for (const double x : xs) venue.Spawn({x, 0, 0});
    venue.Tick();
  }

  void Move(CharacterId id, double x) {
    venue.Send(id, Place{{{x, 0, 0}}});
    venue.Tick();
  }

  StreamedWorld venue{StreamTestCatalog(), {}};
};

TEST_F(InterestTest, AListSeesOnlyItsCharactersAndTheirEvents) {
  SpawnAt({0, 0, 0});
  TestSubscriber& watcher = venue.Join({{std::vector<CharacterId>{2, 2}}});
  venue.Tick(10);
  EXPECT_THAT(IdsIn(watcher.last()), ElementsAre(2));
  EXPECT_THAT(watcher.events(), testing::AllOf(SizeIs(2), testing::Each(testing::Field(&Event::character, 2))));
  EXPECT_THAT(IdsIn(venue.Join({{std::vector<CharacterId>()}}).last()), IsEmpty());
  EXPECT_THAT(venue.Join({{std::vector<CharacterId>{4}}}).closed, Fails(kNotFound, "no character 4"));
}

TEST_F(InterestTest, ARadiusFindsExactlyThoseInIt) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> anywhere(-300, 300);
  const auto point = [&] { return glm::dvec3{anywhere(random), anywhere(random) / 10, anywhere(random)}; };
  for (int i = 0; i < 300; ++i) venue.Spawn(point());
  venue.Tick();
  for (const double radius : {0.0, 10.0, 35.0, 80.0, 250.0, 1e9}) {
    const glm::dvec3 centre = point();
    std::vector<CharacterId> inside;
    std::ranges::copy_if(venue.world.characters(), std::back_inserter(inside), [&](CharacterId id) {
      return glm::distance(venue.world.placement(id).position, centre) <= radius;
    });
    EXPECT_EQ(IdsIn(venue.Join({{.radius = radius, .centre = centre}}).last()), inside) << radius;
  }
}

TEST_F(InterestTest, TheEdgeOfViewHasHysteresis) {
  SpawnAt({10.5});
  TestSubscriber& watcher = venue.Join({{.radius = 10}});
  for (const auto& [x, count] : {std::pair(10.5, 0), {9.9, 1}, {10.9, 1}, {11.1, 0}, {10.1, 0}}) {
    Move(1, x);
    EXPECT_THAT(watcher.last().characters, SizeIs(count)) << x;
  }
}

TEST_F(InterestTest, TiersGoByDistanceWithHysteresis) {
  SpawnAt({14, 16, 41});
  TestSubscriber& watcher = venue.Join({{.radius = 100}});
  EXPECT_THAT(TiersIn(watcher.last()), ElementsAre(0, 1, 2));
  for (const auto& [x, tier] : {std::pair(16.0, 0), {17.0, 1}, {15.5, 1}, {14.0, 0}}) {
    Move(1, x);
    EXPECT_EQ(TiersIn(watcher.last()).at(0), tier) << x;
  }
}

TEST_F(InterestTest, FollowsACharacterAndTakesTheNearest) {
  SpawnAt({0, 3, 5, 100, 104, 108});
  TestSubscriber& watcher = venue.Join({{.radius = 20, .nearest = 2, .around = 1}});
  EXPECT_THAT(IdsIn(watcher.last()), ElementsAre(1, 2));
  Move(1, 107);
  EXPECT_THAT(IdsIn(watcher.last()), ElementsAre(1, 6));
  venue.broadcast.SetInterest(watcher, {.characters = {{5}}, .radius = 1, .centre = glm::dvec3(5, 0, 0)});
  venue.Tick();
  EXPECT_THAT(IdsIn(watcher.last()), ElementsAre(3, 5));
}

TEST_F(InterestTest, TheNearestAreThoseThatASearchOfEveryoneFinds) {
  constexpr size_t kMost = 12;
  std::mt19937 random(3);
  // Dense in the middle and sparse further out, so that a search must often widen.
  const auto anywhere = [&] { return std::pow(std::uniform_real_distribution(-6.0, 6.0)(random), 3); };
  for (int i = 0; i < 150; ++i) venue.Spawn({anywhere(), 0, anywhere()});
  venue.Tick();
  TestSubscriber& watcher = venue.Join({{.radius = 90, .nearest = kMost, .around = 1}});
  for (int turn = 0; turn < 40; ++turn) {
    const std::vector<CharacterId> before = IdsIn(watcher.last());
    const glm::dvec3 centre(anywhere(), 0, anywhere());
    venue.Send(1, Place{{centre}});
    venue.Tick();
    std::map<double, CharacterId> by_rank;
    for (const CharacterId id : venue.world.characters()) {
      const double distance = glm::distance(venue.world.placement(id).position, centre);
      const double rank = std::ranges::binary_search(before, id) ? distance / 1.1 : distance;
      if (rank <= 90) by_rank[rank] = id;
    }
    std::set<CharacterId> nearest;
    for (const auto& [rank, id] : by_rank) {
      if (nearest.size() < kMost) nearest.insert(id);
    }
    ASSERT_THAT(IdsIn(watcher.last()), testing::ElementsAreArray(nearest)) << turn;
  }
}

TEST_F(InterestTest, TheGameServerSetsOrRestrictsAView) {
  SpawnAt({0, 1, 2});
  TestSubscriber& ann = venue.Join({.name = "ann"});
  TestSubscriber& stranger = venue.Join();
  ASSERT_THAT(venue.broadcast.SetView("", ViewRule{.only = {{1}}}), IsOk());
  ASSERT_THAT(venue.broadcast.SetView("ann", ViewRule{.hidden = {2}}), IsOk());
  ASSERT_THAT(venue.broadcast.SetView("bob", ViewRule{.interest = Interest{{{3}}}}), IsOk());
  venue.Tick(10);
  EXPECT_THAT(IdsIn(ann.last()), ElementsAre(1, 3));
  EXPECT_THAT(ann.events(), Not(testing::Contains(testing::Field(&Event::character, 2))));
  EXPECT_THAT(IdsIn(stranger.last()), ElementsAre(1));
  EXPECT_THAT(IdsIn(venue.Join({.interest = {{{1, 2}}}, .name = "bob"}).last()), ElementsAre(3));
  ASSERT_THAT(venue.broadcast.SetView("ann", std::nullopt), IsOk());
  venue.Tick();
  EXPECT_THAT(IdsIn(ann.last()), ElementsAre(1));
}

TEST_F(InterestTest, NothingGivesAwayOneWhoIsHidden) {
  SpawnAt({50, 51});
  ASSERT_THAT(venue.broadcast.SetView("", ViewRule{.hidden = {1}}), IsOk());
  EXPECT_THAT(IdsIn(venue.Join({{.radius = 5, .around = 1}}).last()), IsEmpty());
  const Resume claim{venue.Join().last().world_id, 1, {1}};
  venue.Tick(10);
  EXPECT_THAT(venue.Join({.resume = claim}).events(), IsEmpty());
}

TEST_F(InterestTest, SlowTiersAreStaggered) {
  SpawnAt(std::vector<double>(30, 0));
  TestSubscriber& watcher = venue.Join({{.finest_tier = 4}});
  for (int tick = 0; tick < 6; ++tick) {
    venue.Tick();
    EXPECT_EQ(std::ranges::count(watcher.last().characters, venue.world.tick(), &CharacterFrame::tick), 10);
  }
}

TEST_F(InterestTest, ABudgetCoarsensTheFurthestFirstAndSlowsLast) {
  std::vector<double> xs(100);
  for (size_t i = 0; i < xs.size(); ++i) xs[i] = 0.1 * static_cast<double>(i);
  SpawnAt(xs);
  for (const CharacterId id : venue.world.characters()) venue.Send(id, Play{.state = "bow"});
  venue.Send(100, KeepFullDetail{});
  TestSubscriber& unlimited = venue.Join({{.radius = 50}});
  venue.Tick(30);
  unlimited.Forget();
  venue.Tick(30);
  const auto full = static_cast<double>(unlimited.bytes());
  venue.broadcast.RemoveAll(absl::OkStatus());

  for (const double share : {0.9, 0.5}) {
    TestSubscriber& watcher = venue.Join({{.radius = 50, .bytes_per_second = share * full}});
    venue.Tick(150);
    watcher.Forget();
    venue.Tick(150);
    EXPECT_LE(watcher.bytes(), 5 * share * full);
    EXPECT_THAT(watcher.frames(), SizeIs(150));
    std::vector<uint32_t> tiers = TiersIn(watcher.last());
    EXPECT_EQ(tiers.back(), 0);
    tiers.pop_back();
    EXPECT_TRUE(std::ranges::is_sorted(tiers)) << testing::PrintToString(tiers);
    EXPECT_GT(tiers.back(), 0);
    EXPECT_TRUE(tiers.back() <= 2 || tiers.front() >= 2) << testing::PrintToString(tiers);
  }
}

TEST_F(InterestTest, ABudgetThatNoTierFitsDropsFramesButNoEvent) {
  SpawnAt(std::vector<double>(200, 0));
  TestSubscriber& all = venue.Join();
  // The events alone take more than the smaller of these two budgets allows.
  TestSubscriber& poor = venue.Join({{.bytes_per_second = 4000}});
  TestSubscriber& poorest = venue.Join({{.bytes_per_second = 1000}});
  venue.Tick(1500);
  EXPECT_LT(poor.bytes(), 4000 * (50 + 3));
  for (TestSubscriber* watcher : {&poor, &poorest}) {
    EXPECT_LT(watcher->frames().size(), 1500);
    EXPECT_GT(watcher->sent_tick(), 1200);
    std::vector<Event> events = all.events();
    std::erase_if(events, [&](const Event& event) { return event.tick > watcher->sent_tick(); });
    EXPECT_TRUE(watcher->events() == events);
  }
}

TEST_F(InterestTest, WhatIsOutOfRangeEndsTheStream) {
  EXPECT_THAT(venue.Join({{.radius = -1}}).closed, Fails(kInvalidArgument, "radius"));
  EXPECT_THAT(venue.Join({{.centre = glm::dvec3(std::nan(""))}}).closed, Fails(kInvalidArgument, "centre"));
  EXPECT_THAT(venue.Join({{.nearest = 3}}).closed, Fails(kInvalidArgument, "needs a 'radius'"));
  EXPECT_THAT(venue.Join({{.tier_distances = {5, 2}}}).closed, Fails(kInvalidArgument, "rising"));
  EXPECT_THAT(venue.Join({{.bytes_per_second = 5}}).closed, Fails(kInvalidArgument, "bytes_per_second"));
  EXPECT_THAT(venue.Join({.send_rate = -1}).closed, Fails(kInvalidArgument, "send_rate"));
  EXPECT_THAT(venue.broadcast.SetView(std::string(257, 'x'), ViewRule()), Fails(kInvalidArgument, "256 bytes"));
  EXPECT_EQ(venue.broadcast.size(), 0);
}

TEST_F(InterestTest, TheDebtOfALargeBudgetIsNotRepaidOutOfASmallOne) {
  SpawnAt(std::vector<double>(1500, 0));
  TestSubscriber& watcher = venue.Join({.interest = {.bytes_per_second = 1e6}, .encoding = Encoding::kPlain});
  venue.broadcast.SetInterest(watcher, {.characters = {{1}}, .bytes_per_second = 1000});
  venue.Tick(9 * 30);
  EXPECT_GT(watcher.sent_tick(), 1);
}

}  // namespace
}  // namespace posecast::test
