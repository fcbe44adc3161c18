// What a viewer can learn of the characters that are hidden from it.
#include <random>

#include <fmt/format.h>

#include "harness/streamed_world.h"
#include "posecast/access/grant.h"
#include "posecast/stream/viewers/token_views.h"
#include "support/graphs/streams.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

using Ids = std::vector<CharacterId>;

// The trigger "ping" gives the event "pong", and the window "raised" is open while "up" is set. Neither moves a joint.
std::shared_ptr<const graph::Catalog> Signaller() {
  static const std::shared_ptr<const graph::Catalog> catalog =
      PuppetFolder(R"("parameters": {"ping": {"type": "trigger", "lifetime": 0}, "up": {"type": "bool"}},
          "pose": {"layers": {
            "base": {"machine": {"initial": "s", "states": {"s": {"pose": {"still": {"clip": "A"}}, "on_exit": "pong"}},
                                 "transitions": [{"from": "s", "to": "s", "when": "ping", "duration": 0}]}},
            "layers": [{"name": "flag", "pose": {"machine": {"name": "flag", "initial": "down",
              "states": {"down": {}, "up": {"tags": "raised"}},
              "transitions": [{"from": "down", "to": "up", "when": "up", "duration": 0},
                              {"from": "up", "to": "down", "when": "!up", "duration": 0}]}}}]}})",
                   R"("sockets": {"grip": {"joint": "root"}})")
          .Load();
  return catalog;
}

Ticket TicketFor(const std::optional<Interest>& view = std::nullopt) { return {TokenStamp{}, view}; }

// Characters 1 to 4 stand at x = 0, 1, 2 and 3 from tick 1.
class Hidden : public testing::Test {
 protected:
  Hidden() {
    for (const double x : {0, 1, 2, 3}) venue.Spawn({x, 0, 0});
    venue.Tick();
  }

  TestSubscriber& Join(const std::optional<Interest>& view = std::nullopt,
                       std::optional<Resume> resume = std::nullopt) {
    return venue.Join({Grant{.view = view}.Confine({}), Encoding::kPoses, 0, "ann", std::move(resume)},
                      TicketFor(view));
  }

  void Rule(const ViewRule& rule) { ASSERT_THAT(venue.broadcast.SetView("ann", rule), IsOk()); }

  void Ping(CharacterId id) {
    venue.Send(id, SetParameter{"ping", true});
    venue.Tick();
  }

  Ids Seen(TestSubscriber& watcher) {
    venue.Tick();
    return IdsIn(watcher.last());
  }

  StreamedWorld venue{Signaller(), {.tick_rate = 10}};
};

TEST_F(Hidden, FollowersAreShownAndHiddenWithThoseWhoCarryThem) {
  venue.Send(2, Follow{1, "grip"});
  venue.Send(3, Follow{2, "grip"});
  TestSubscriber& watcher = Join();
  const std::vector<std::pair<ViewRule, Ids>> cases = {{{.hidden = {1}}, {4}},
                                                       {{.hidden = {2}}, {1, 4}},
                                                       {{.only = Ids{1}}, {1, 2, 3}},
                                                       {{.only = Ids{1}, .hidden = {3}}, {1, 2}},
                                                       {{.only = Ids{3, 4}}, {4}}};
  for (const auto& [rule, ids] : cases) {
    Rule(rule);
    EXPECT_EQ(Seen(watcher), ids);
  }
  venue.Send(3, Follow{});
  EXPECT_THAT(Seen(watcher), ElementsAre(3, 4));
}

TEST_F(Hidden, ATokensListCoversFollowersToo) {
  venue.Send(2, Follow{1, "grip"});
  EXPECT_THAT(Seen(Join(Interest{.characters = Ids{1}})), ElementsAre(1, 2));
  EXPECT_THAT(Seen(Join(Interest{.characters = Ids{2, 3}})), ElementsAre(3));
}

TEST_F(Hidden, AnOwnedStateDoesNotNameAHiddenParent) {
  Rule({.hidden = {1}, .owned = {2, 3}});
  venue.Send(2, Follow{1, "grip"});
  venue.Tick();
  EXPECT_THAT(Join().last().owned, ElementsAre(testing::Field(&OwnedState::character, 3)));
}

TEST_F(Hidden, AResumedStreamHasTheEventsOfThoseWhoStayedInSightAndNoOthers) {
  const Interest view{.radius = 10, .around = 1};
  TestSubscriber& first = Join(view);
  const Resume resume = first.last().ToResume();
  venue.broadcast.Remove(first, absl::CancelledError());
  Rule({.hidden = {2}});
  venue.Send(3, Place{{{50, 0, 0}}, true});
  for (const CharacterId id : {2, 3, 4}) Ping(id);
  Rule({});
  venue.Send(3, Place{{{2, 0, 0}}, true});
  venue.Tick();

  TestSubscriber& second = Join(view, resume);
  EXPECT_THAT(IdsIn(second.last()), ElementsAre(1, 4));
  EXPECT_THAT(Seen(second), ElementsAre(1, 2, 3, 4));
  EXPECT_EQ(FormatEvents(second.events()), "4:pong");
}

TEST_F(Hidden, AResumeListDoesNotStretchTheRadius) {
  const Interest view{.radius = 2.9, .around = 1};
  Resume resume = Join(view).last().ToResume();
  resume.characters = {1, 2, 3, 4};
  EXPECT_THAT(IdsIn(Join(view, resume).last()), ElementsAre(1, 2, 3));
  Ping(4);
  TestSubscriber& later = Join(view, resume);
  EXPECT_THAT(Seen(later), ElementsAre(1, 2, 3));
  EXPECT_THAT(later.events(), IsEmpty());
}

TEST_F(Hidden, AWiderTokenDoesNotOpenThePast) {
  Resume resume = Join(Interest{.characters = Ids{1}}).last().ToResume();
  Ping(2);
  resume.characters = {1, 2};
  TestSubscriber& wider = Join(Interest{.characters = Ids{1, 2}}, resume);
  EXPECT_THAT(wider.events(), IsEmpty());
  EXPECT_EQ(wider.last().missed, (MissedTicks{2, 2}));
}

TEST_F(Hidden, AWiderRenewalDoesNotOpenTheTicksThatItsStreamHasLeftOut) {
  const Interest narrow{.radius = 10, .around = 1};
  const Interest wide{.radius = 100, .around = 1};
  TestSubscriber& watcher = venue.Join({narrow, Encoding::kPoses, 1, "ann"}, TicketFor(narrow));
  venue.Send(2, Place{{{50, 0, 0}}, true});
  for (const CharacterId id : {2, 3}) Ping(id);

  venue.broadcast.publisher().Renew(watcher, TicketFor(wide));
  venue.broadcast.SetInterest(watcher, wide);
  venue.Tick(17);
  EXPECT_EQ(FormatEvents(watcher.events()), "3:pong");
  EXPECT_THAT(IdsIn(watcher.last()), ElementsAre(1, 2, 3, 4));
}

TEST_F(Hidden, NorDoesANarrowTokenBetweenTwoWideOnes) {
  const Interest wide{.radius = 100, .around = 1};
  TestSubscriber& watcher = venue.Join({wide, Encoding::kPoses, 1, "ann"}, TicketFor(wide));
  venue.broadcast.publisher().Renew(watcher, TicketFor(Interest{.radius = 0.5, .around = 1}));
  Ping(4);
  venue.broadcast.publisher().Renew(watcher, TicketFor(wide));
  venue.Tick(8);

  EXPECT_THAT(watcher.events(), IsEmpty());
  EXPECT_EQ(watcher.last().missed, (MissedTicks{2, 10}));
}

TEST_F(Hidden, AViewerMayWatchOnlyItsOwnCharacterWhileThatRides) {
  const Interest view{.characters = Ids{2}, .radius = 50, .nearest = 100, .around = 2};
  venue.Send(2, Follow{1, "grip"});
  TestSubscriber& watcher =
      venue.Join({Grant{.view = view}.Confine({.characters = Ids{2}}), Encoding::kPoses, 0, "ann"}, TicketFor(view));

  EXPECT_THAT(Seen(watcher), ElementsAre(2));
}

TEST_F(Hidden, AFollowerDoesNotComeWithoutAParentThatIsJustOutOfReach) {
  // The grip is 0.8 m along +X, so 2 is inside the radius, and its parent is less than a tenth outside.
  venue.Send(3, Place{{{-10.3, 0, 0}}, true});
  venue.Send(2, Follow{3, "grip"});
  Rule({.owned = {2}});
  venue.Tick();

  TestSubscriber& watcher = Join(Interest{.radius = 10, .around = 1});
  EXPECT_THAT(Seen(watcher), ElementsAre(1, 4));
  EXPECT_THAT(watcher.last().owned, IsEmpty());
  venue.Send(3, Place{{{-9, 0, 0}}, true});
  EXPECT_THAT(Seen(watcher), ElementsAre(1, 2, 3, 4));
}

TEST_F(Hidden, AResumedStreamWithARadiusHasTheLastEventsOfThoseWhoHaveBeenDespawned) {
  const Interest view{.radius = 10, .nearest = 8, .around = 1};
  TestSubscriber& first = Join(view);
  const Resume resume = first.last().ToResume();
  venue.broadcast.Remove(first, absl::CancelledError());
  Ping(2);
  ASSERT_THAT(venue.world.Despawn(2), IsOk());
  venue.Tick(2);

  EXPECT_EQ(FormatEvents(Join(view, resume).events()), "2:pong");
}

TEST_F(Hidden, ACrowdThatIsSpawnedOutOfSightDoesNotMakeAViewerMissTicks) {
  const Interest view{.radius = 10, .around = 1};
  TestSubscriber& first = Join(view);
  const Resume resume = first.last().ToResume();
  venue.broadcast.Remove(first, absl::CancelledError());
  for (int i = 0; i < 4000; ++i) venue.Spawn({500, 0, 0});
  Ping(2);
  venue.Tick(260);

  TestSubscriber& second = Join(view, resume);
  EXPECT_EQ(second.last().missed, std::nullopt);
  EXPECT_EQ(FormatEvents(second.events()), "2:pong");
}

TEST(TokenViews, TwoTokensOfOneViewerEachKeepTheirPastButANewOneDoesNotGetItBack) {
  const Interest near{.radius = 10};
  const Interest far{.radius = 100};
  TokenViews views;

  EXPECT_EQ(views.Note("ann", 1, far, 5), 5);
  EXPECT_EQ(views.Note("ann", 2, near, 6), 6);
  EXPECT_EQ(views.Note("ann", 1, far, 7), 5);
  EXPECT_EQ(views.Note("ann", 3, far, 8), 5);
  EXPECT_EQ(views.Note("ann", 4, near, 9), 9);
}

// What the game does on one tick that is no secret. It is the same in both of the worlds that a test compares.
struct Scenery {
  static constexpr CharacterId kCharacters = 9;
  static constexpr double kRadius = 20;

  // Returns whether the viewer may see the character, worked out independently of the server.
  bool Shows(CharacterId id, bool has_radius) const {
    if (std::ranges::count(rule.hidden, id) > 0) return false;
    if (parents[id] != 0) return Shows(parents[id], has_radius);
    return !(has_radius && is_far[id]) && (!rule.only || std::ranges::count(*rule.only, id) > 0);
  }

  ViewRule rule;
  std::array<CharacterId, kCharacters + 1> parents{};
  std::array<bool, kCharacters + 1> is_far{};
  std::array<bool, kCharacters + 1> is_up{};
};

// Character 1 is the viewer's own, and the last is always hidden.
std::vector<Scenery> MakeUpSceneries(std::mt19937& random, int ticks) {
  std::vector<Scenery> all = {{.rule = {.hidden = {Scenery::kCharacters}}}};
  while (std::ssize(all) <= ticks) {
    Scenery next = all.back();
    const CharacterId id = 2 + random() % (Scenery::kCharacters - 2);
    const auto toggle = [&](Ids& ids) {
      if (std::erase(ids, id) == 0) ids.push_back(id);
    };
    const size_t change = random() % 12;
    if (change < 2) toggle(next.rule.hidden);
    if (change == 2) next.rule.only = next.rule.only ? std::nullopt : std::optional(Ids{1, 2, 4, 6});
    if (change == 3 && next.rule.only) toggle(*next.rule.only);
    if (change == 4) next.parents[id] = random() % 2 == 0 ? 0 : random() % id;
    if (change == 5) next.is_far[id] = !next.is_far[id];
    if (change > 5 && change < 9) next.is_up[id] = !next.is_up[id];
    all.push_back(next);
  }
  return all;
}

// Plays the sceneries, and returns all that a cheating viewer is told. `secrets` seeds what happens out of its sight.
std::vector<std::string> Eavesdrop(uint32_t seed, uint32_t secrets) {
  constexpr int kTicks = 120;
  std::mt19937 open(seed);
  std::mt19937 secret(secrets);
  const std::vector<Scenery> sceneries = MakeUpSceneries(open, kTicks + 1);
  const bool has_radius = seed % 2 == 1;
  const std::optional view =
      has_radius ? std::optional(Interest{.radius = Scenery::kRadius, .around = 1}) : std::nullopt;
  StreamedWorld venue(Signaller(), {.tick_rate = 10});
  // Only one of the worlds has the last character at all.
  for (CharacterId id = 1; id <= Scenery::kCharacters - secrets % 2; ++id) venue.Spawn();

  std::vector<TestSubscriber*> watchers;
  for (int tick = 1; tick <= kTicks; ++tick) {
    const Scenery& now = sceneries[tick];
    for (CharacterId id = 1; id <= Scenery::kCharacters - secrets % 2; ++id) {
      const bool pings = id < Scenery::kCharacters && open() % 4 == 0;
      const bool is_secret = !now.Shows(id, has_radius);
      // The parameter must be the same in both worlds again by the time that the character is shown.
      const bool stays_secret = is_secret && !sceneries[tick + 1].Shows(id, has_radius);
      venue.Send(id, SetParameter{"ping", is_secret ? secret() % 2 == 0 : pings});
      venue.Send(id, SetParameter{"up", stays_secret ? secret() % 2 == 0 : now.is_up[id]});
      if (now.parents[id] != sceneries[tick - 1].parents[id]) venue.Send(id, Follow{now.parents[id], "grip"});
      const double x =
          (now.is_far[id] ? 3 * Scenery::kRadius : 0) + static_cast<double>(is_secret ? secret() % 10 : id);
      venue.Send(id, Place{{{x, 0, 0}}, true});
    }
    EXPECT_THAT(venue.broadcast.SetView(tick % 40 < 20 ? "ann" : "", now.rule), IsOk());
    if (tick % 40 >= 20) venue.broadcast.SetView("ann", std::nullopt).IgnoreError();
    venue.Tick();

    if (!watchers.empty() && open() % 8 != 0) {
      if (open() % 4 == 0) watchers.back()->acknowledges = !watchers.back()->acknowledges;
      continue;
    }
    Subscription wanted{
        .encoding = static_cast<Encoding>(1 + open() % 3), .send_rate = open() % 2 == 0 ? 0 : 2.5, .name = "ann"};
    if (open() % 3 == 0) wanted.interest = {.radius = 8, .nearest = 3, .around = 1 + open() % Scenery::kCharacters};
    if (open() % 3 == 0) wanted.interest.characters = Ids{2, 5, Scenery::kCharacters, 99};
    wanted.interest = Grant{.view = view}.Confine(wanted.interest);
    if (!watchers.empty()) {
      wanted.resume =
          Resume{venue.broadcast.publisher().world_id(), 1 + open() % tick, {1, 2, 3, 4, 5, 6, 7, 8, 9, 10}};
      venue.broadcast.Remove(*watchers.back(), absl::CancelledError());
    }
    watchers.push_back(&venue.Join(wanted, TicketFor(view)));
  }

  std::vector<std::string> told;
  for (TestSubscriber* watcher : watchers) {
    told.push_back(watcher->closed.ToString());
    for (const Frame& frame : watcher->frames()) {
      told.push_back(fmt::format("frame {}, missed {}", frame.tick, frame.missed.has_value()));
      for (const auto& character : frame.characters) {
        EXPECT_TRUE(sceneries[frame.tick].Shows(character->id, has_radius)) << character->id << " on " << frame.tick;
        told.push_back(fmt::format("{} at {:.1f} on {}", character->id, character->placement.position.x,
                                   character->facts->follow.value_or(Follow()).parent));
      }
      for (const Event& event : frame.events)
        told.push_back(fmt::format("{} of {} on {}", FormatEvents({&event, 1}), event.character, event.parent));
    }
  }
  return told;
}

TEST(HiddenProperty, WorldsThatDifferOnlyInWhatIsHiddenTellAViewerTheSame) {
  for (uint32_t seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    const std::vector<std::string> told = Eavesdrop(seed, 2 * seed);
    const std::vector<std::string> other = Eavesdrop(seed, 2 * seed + 1);
    const auto [here, there] = std::ranges::mismatch(told, other);
    ASSERT_TRUE(here == told.end() && there == other.end())
        << (here != told.end() ? *here : "nothing") << " against " << (there != other.end() ? *there : "nothing");
    EXPECT_THAT(told, testing::Contains(HasSubstr("pong")));
  }
}

}  // namespace
}  // namespace posecast::test
