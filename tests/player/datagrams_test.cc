// A player and a relay that exchange datagrams, over a simulated link that loses, repeats and reorders them.
#include <numeric>
#include <random>
#include <set>

#include "harness/pose_distance.h"
#include "player/datagram_game.h"
#include "posecast/datagram/format.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

// The default tiers, but with every joint in each, since the bound on the error does not hold for a dropped one.
std::vector<Tier> WholeTiers() { return {{0.001}, {0.005}, {0.02}, {0.02, 0, 2}, {0.02, 0, 3}}; }

// Checks what a player decodes and shows against what its world has had.
class Referee {
 public:
  // Records the tick that has just run.
  void OnTick(const World& world) {
    for (const WorldEvent& event : world.events()) given_.push_back(event.ToEvent(world.tick()));
    const std::span<const CharacterId> ids = world.characters();
    std::vector<std::vector<Transform>> poses(ids.size());
    world.Pose(ids, [&](std::span<const uint32_t> which, PoseBatch& batch) {
      for (int lane = 0; lane < batch.size(); ++lane) {
        for (int joint = 0; joint < batch.skeleton().size(); ++joint)
          poses[which[lane]].push_back(batch.Local(lane, joint));
      }
    });
    for (size_t i = 0; i < ids.size(); ++i) poses_[{world.tick(), ids[i]}] = std::move(poses[i]);
  }

  // Each pose that has been decoded is within its tier's error, and events come in the server's order.
  void OnFrame(const Frame& frame) {
    if (!first_tick_) first_tick_ = frame.tick;
    EXPECT_FALSE(frame.missed);
    std::ranges::copy_if(frame.events, std::back_inserter(decoded_), [](const Event& e) { return !e.is_view_change; });
    last_tick_ = frame.tick;
    for (const auto& character : frame.characters) {
      if (character->tick != frame.tick || std::ranges::binary_search(frame.loading, character->id)) continue;
      ASSERT_LE(PoseDistance(character->rig->skeleton, poses_.at({frame.tick, character->id}), character->pose),
                WholeTiers()[character->tier].error);
      frames_.emplace_back(character);
    }
  }

  void OnPicture(const World& world, const Scene& scene) {
    ASSERT_GE(scene.moment().tick(), shown_ - 1e-9);
    shown_ = scene.moment().tick();
    for (const Event& event : scene.events()) {
      if (event.is_view_change) continue;
      played_.push_back(event);
      // A character that was removed before the next frame has no pose for its last events.
      if (const Character* character = scene.Find(event.character);
          character != nullptr && std::ranges::binary_search(world.characters(), event.character)) {
        ASSERT_GE(character->moment().tick(), static_cast<double>(event.tick) - 1 + event.fraction - 1e-5);
      }
    }
    for (const Character& character : scene.characters()) {
      const bool is_late = character.moment().tick() < shown_ - 1e-9;
      late_ += is_late ? 1 : 0;
      if (is_late || ++turn_ % 7 == 0) CheckRewind(world, character);
    }
  }

  void ExpectTheServersEvents() const {
    std::vector<Event> due = given_;
    std::erase_if(due, [&](const Event& event) { return event.tick <= first_tick_ || event.tick > last_tick_; });
    EXPECT_THAT(due, SizeIs(testing::Gt(100)));
    EXPECT_TRUE(decoded_ == due);
    // The scene fires events by their moments within a tick, so only each character's own order is kept.
    const auto shown_so_far = [&](std::vector<Event> events) {
      std::erase_if(events, [&](const Event& event) {
        return static_cast<double>(event.tick) > std::min(shown_ - 30, static_cast<double>(last_tick_));
      });
      std::ranges::stable_sort(events, {}, &Event::character);
      return events;
    };
    EXPECT_TRUE(shown_so_far(played_) == shown_so_far(due));
  }

  // Returns how many of the decoded poses are still in memory.
  size_t poses_in_memory() const {
    std::set<const CharacterFrame*> alive;
    for (const auto& frame : frames_) alive.insert(frame.lock().get());
    return alive.size();
  }
  // Returns how often a character was shown behind the rest of the scene.
  int late() const { return late_; }

 private:
  // The server finds a joint where the client has shown it. Extrapolating by 1.5 ticks can make an error 4 times as
  // large.
  static void CheckRewind(const World& world, const Character& character) {
    const absl::StatusOr<Location> found = world.Locate({character.id(), character.moment(), {"hand_r"}});
    ASSERT_THAT(found.status(), IsOk());
    const glm::dvec3 shown = character.transform() * glm::dvec4(character.FindJoint("hand_r").value_or(glm::mat4())[3]);
    const double error = WholeTiers()[std::min<size_t>(character.tier() + 1, 2)].error;
    ASSERT_LT(glm::distance(found->joints[0].position, shown), 2 * error * (character.moment().fraction > 1 ? 4 : 1));
  }

  std::map<std::pair<uint64_t, CharacterId>, std::vector<Transform>> poses_;
  std::vector<std::weak_ptr<const CharacterFrame>> frames_;
  std::vector<Event> given_;
  std::vector<Event> decoded_;
  std::vector<Event> played_;
  std::optional<uint64_t> first_tick_;
  uint64_t last_tick_ = 0;
  double shown_ = 0;
  int turn_ = 0;
  int late_ = 0;
};

class OverAnyLink : public testing::TestWithParam<uint32_t> {};
INSTANTIATE_TEST_SUITE_P(Seed, OverAnyLink, testing::Range(1u, 9u));

TEST_P(OverAnyLink, TheClientShowsWhatTheServerHad) {
  constexpr int kHeroes = 60;
  std::mt19937 random(GetParam());
  const auto up_to = [&](double most) { return std::uniform_real_distribution(0.0, most)(random); };
  const auto any_link = [&] {
    return LossyConditions{0.02 + up_to(0.2), up_to(0.25), 1 + up_to(4), up_to(0.08), up_to(0.2)};
  };
  Referee referee;
  DatagramGame game(kHeroes, any_link(), GetParam(),
                    {.interest = {.centre = glm::dvec3(0.0), .tier_distances = {4, 8, 12, 16}},
                     .encoding = GetParam() % 3 == 0 ? Encoding::kRecipes : Encoding::kPoses,
                     .on_frame = [&](const Frame& frame) { referee.OnFrame(frame); }},
                    {.tiers = WholeTiers(), .history_seconds = 10});
  if (GetParam() % 2 == 0) game.AddOnlookers();
  game.after_tick = [&] {
    referee.OnTick(game.world);
    if (random() % 10 != 0) return;
    game.Despawn(game.world.characters()[random() % kHeroes]);
    game.SpawnHero();
  };
  const auto draw = [&](const Scene& scene) { referee.OnPicture(game.world, scene); };
  for (int round = 0; round < 4 && !HasFailure(); ++round) {
    game.Play(3, draw);
    // One outage passes, and the other is long enough for the player to start again on the same channel.
    game.SetLink({.loss = 1});
    game.Play(round == 1 ? 5 : up_to(0.3), draw);
    game.SetLink(any_link());
    // The decoder keeps up to 24 poses of each character for reuse, and 4 more of those that have left.
    EXPECT_LT(referee.poses_in_memory(), 40 * kHeroes);
  }
  game.Play(2, draw);

  EXPECT_THAT(game.player.status(), IsOk());
  EXPECT_GE(game.player.statistics().reconnections, 1);
  referee.ExpectTheServersEvents();
  EXPECT_GT(referee.late(), 0);
  EXPECT_LE(std::max(game.to_client.largest, game.to_server.largest), 1200);
}

// Plays for `seconds`, and returns the bytes that were sent in each of them.
double BytesPerSecond(DatagramGame& game, double seconds) {
  const uint64_t before = game.bytes();
  game.Play(seconds);
  return static_cast<double>(game.bytes() - before) / seconds;
}

uint32_t CoarsestTier(const Scene& scene) {
  uint32_t coarsest = 0;
  for (const Character& character : scene.characters()) coarsest = std::max(coarsest, character.tier());
  return coarsest;
}

TEST(Datagrams, OneThatIsLostHoldsUpOnlyItsOwnCharactersAndOnlyForARoundTrip) {
  DatagramGame game(100, {.round_trip = 0.1});
  // The first frames are late, and count as jitter for three seconds after them.
  game.Play(5);
  // A link that has lost nothing has no parity, so the datagram must be sent again.
  game.after_tick = [&] { ASSERT_TRUE(game.relay.TakeMessage()); };
  game.Play(1.0 / 30);
  game.after_tick = nullptr;

  std::set<CharacterId> held_up;
  int pictures = 0;
  game.Play(1, [&](const Scene& scene) {
    EXPECT_LT(game.Behind(scene), 0.11);
    const size_t before = std::exchange(held_up, {}).size();
    for (const Character& character : scene.characters()) {
      if (character.moment().fraction > 1) held_up.insert(character.id());
    }
    // A datagram has room for about a quarter of them.
    EXPECT_LT(held_up.size(), 30);
    pictures += before > 0 ? 1 : 0;
  });
  EXPECT_THAT(pictures, testing::AllOf(testing::Gt(3), testing::Lt(10)));
}

TEST(Datagrams, ParityFollowsTheLossAndRandomLossCoarsensNobody) {
  DatagramGame game(100, {.round_trip = 0.1, .jitter = 0.005});
  game.Play(2);
  std::vector<double> rates;
  for (const double loss : {0.0, 0.02, 0.2, 0.0}) {
    game.SetLink({.round_trip = 0.1, .loss = loss, .jitter = 0.005});
    game.Play(rates.size() == 3 ? 20 : 4, [](const Scene& scene) { ASSERT_EQ(CoarsestTier(scene), 0); });
    rates.push_back(BytesPerSecond(game, 3));
  }
  EXPECT_GT(rates[1], 1.08 * rates[0]);
  EXPECT_GT(rates[2], 1.3 * rates[1]);
  EXPECT_LT(rates[3], 1.05 * rates[0]);
}

TEST(Datagrams, ALinkOfHalfTheBandwidthGetsCoarserTiersInsteadOfDelayUntilItRecovers) {
  DatagramGame game(100, {.round_trip = 0.1});
  game.AddOnlookers();
  game.Play(2);
  game.SetLink({.round_trip = 0.1, .bytes_per_second = BytesPerSecond(game, 2) / 2});
  game.Play(5);
  const uint64_t frames = game.player.statistics().frames;
  game.Play(25, [&](const Scene& scene) {
    ASSERT_LT(game.Behind(scene), 0.25);
    ASSERT_GE(CoarsestTier(scene), 2);
  });
  EXPECT_GT(game.player.statistics().frames - frames, 0.9 * 25 * 30);

  game.SetLink({.round_trip = 0.1});
  game.Play(35);
  EXPECT_EQ(CoarsestTier(game.player.Advance(0)), 0);
}

TEST(Datagrams, ANarrowLinkThatDropsBurstsInsteadOfQueueingThemIsFoundByItsLoss) {
  for (const double rate : {84'000, 86'000, 88'000}) {
    DatagramGame game(100, {.round_trip = 0.1, .bytes_per_second = rate, .queue_seconds = 0.05});
    game.AddOnlookers();
    game.Play(10);
    game.Play(15, [&](const Scene& scene) { ASSERT_LT(game.Behind(scene), 0.25) << rate; });
  }
}

TEST(Datagrams, ARouteThatGetsLongerIsNotTakenForCongestion) {
  DatagramGame game(100, {.round_trip = 0.05});
  game.Play(3);
  game.SetLink({.round_trip = 0.1});
  game.Play(8, [](const Scene& scene) { ASSERT_EQ(CoarsestTier(scene), 0); });
}

TEST(Datagrams, AMeshArrivesWholeAndThePlainEncodingPlaysThroughLoss) {
  DatagramGame game(5, {0.1, 0.1, 2, 0.03, 0.1}, 1, {.encoding = Encoding::kPlain});
  game.Play(2);
  const RigInfo rig = game.player.Advance(0).characters().front().rig();
  std::optional<Mesh> mesh;
  while (!(mesh = game.player.FetchMesh(rig).value()) && game.now < 60) game.Play(0.1);
  EXPECT_TRUE(mesh == game.world.catalog()->FindRig(rig.id)->mesh);
  EXPECT_LT(game.Behind(game.player.Advance(0)), 0.6);
}

TEST(Datagrams, LateOnesOfAnEarlierStreamAndOtherGarbageAreIgnored) {
  DatagramGame game(3, {.round_trip = 0.02});
  game.player.Poll();
  const std::string first = game.player.TakeMessage().value_or("");
  game.relay.Receive(first);
  const std::string reply = [&] {
    game.world.Step();
    game.broadcast.Publish();
    return game.relay.TakeMessage().value_or("");
  }();
  ASSERT_TRUE(wire::ReadDatagram(first) && wire::ReadDatagram(reply));
  game.Play(1);
  game.player.Reconnect();
  game.Play(1);

  for (const std::string& stray : {first, reply, std::string(), std::string("hello"), std::string(2000, '\x09')}) {
    game.relay.Receive(stray);
    game.player.Receive(stray);
  }
  game.Play(4, [&](const Scene& scene) { ASSERT_LT(game.Behind(scene), 0.1); });
  EXPECT_EQ(game.player.statistics().reconnections, 1);
}

TEST(Datagrams, AnEjectedPlayerIsToldWhyThroughHeavyLossAndTheRelayThenFallsSilent) {
  DatagramGame game(3, {.round_trip = 0.1, .loss = 0.3});
  game.Play(2);
  ASSERT_THAT(game.broadcast.Eject("ann", "bye", 1e12), IsOk());
  game.Play(5);
  EXPECT_THAT(game.player.status(), Fails(absl::StatusCode::kPermissionDenied, "bye"));
  EXPECT_EQ(BytesPerSecond(game, 5), 0);
}

}  // namespace
}  // namespace posecast::test
