// Tests the C calls for subscribers: relays to real players, the rules of what those see, and ejections.

#include <array>
#include <chrono>
#include <string>
#include <vector>

#include <glm/gtc/type_ptr.hpp>

#include "bindings/c_game_server.h"
#include "posecast/c/player.h"

namespace posecast::test {
namespace {

using testing::ElementsAre;

// A player, and the game's netcode between it and a relay. Exactly one of `local` and `remote` is set.
class RelayedCPlayer {
 public:
  // The player itself asks for another world and name, which the relay must ignore.
  RelayedCPlayer(posecast_world* local, posecast_control* remote, const char* name, posecast_axes axes,
                 int32_t encoding = POSECAST_POSES, int32_t delivery = POSECAST_RELIABLE)
      : local_(local), remote_(remote), is_lossy_(delivery == POSECAST_DATAGRAMS) {
    const posecast_player_options options{
        .size = sizeof options, .axes = axes, .encoding = encoding, .name = "boss", .delivery = delivery};
    EXPECT_EQ(posecast_player_open("elsewhere", &options, &player_), POSECAST_OK);
    EXPECT_EQ(is_lossy_ ? POSECAST_ON_WORLD(open_datagram_relay, name, &relay_)
                        : POSECAST_ON_WORLD(open_relay, name, &relay_),
              POSECAST_OK);
  }
  RelayedCPlayer(const RelayedCPlayer&) = delete;
  RelayedCPlayer& operator=(const RelayedCPlayer&) = delete;
  ~RelayedCPlayer() { posecast_player_close(player_); }

  posecast_player* player() const { return player_; }
  uint64_t relay() const { return relay_; }

  // Carries the messages that wait, in both directions. Every third datagram for the player is lost.
  void Carry() {
    if (is_lossy_)
      posecast_player_set_time(player_, std::chrono::duration<double>(Clock::now().time_since_epoch()).count());
    int32_t action = 0;
    posecast_player_poll(player_, &action);
    posecast_bytes message{};
    while (posecast_player_take_message(player_, &message) == POSECAST_OK && message.size > 0)
      EXPECT_EQ(POSECAST_ON_WORLD(relay_receive, relay_, message.data, message.size), POSECAST_OK);
    while (POSECAST_ON_WORLD(relay_take_message, relay_, &message) == POSECAST_OK && message.size > 0) {
      if (!is_lossy_ || datagrams_++ % 3 != 0) posecast_player_receive(player_, message.data, message.size);
    }
  }

  // Carries messages until the player shows `tick`, and returns the characters that it then sees.
  std::vector<uint64_t> See(uint64_t tick) {
    const posecast_scene* scene = nullptr;
    HoldsSoon([&] {
      Carry();
      return posecast_player_skip_to_tick(player_, tick, &scene) != POSECAST_OK || scene != nullptr;
    });
    EXPECT_NE(scene, nullptr) << posecast_player_error();
    std::vector<uint64_t> ids;
    for (const auto& character : CopyItems<posecast_character>(scene != nullptr ? scene->characters : posecast_list{}))
      ids.push_back(character.id);
    return ids;
  }

  // Carries messages until the stream has ended, and returns why it did.
  posecast_code AwaitEnd() {
    HoldsSoon([&] {
      Carry();
      return posecast_player_status(player_) != POSECAST_OK;
    });
    return posecast_player_status(player_);
  }

 private:
  using Clock = std::chrono::steady_clock;

  posecast_world* local_;
  posecast_control* remote_;
  bool is_lossy_;
  int datagrams_ = 0;
  posecast_player* player_ = nullptr;
  uint64_t relay_ = 0;
};

TEST_P(CGameServer, ARelayedPlayerShowsWhatLocateFinds) {
  // If these lengths were not converted from centimetres, the pose would be far off.
  const posecast_tier tier{Length(0.0005), Length(0.01)};
  ASSERT_EQ(Reopen({.tiers = &tier, .tier_count = 1}), POSECAST_OK) << Error();
  const uint64_t id = Spawn({.graph = "mannequin", .placement = At({1, 0, 2})});
  Send(Command(POSECAST_SET_TRIGGER, id, "swing"));
  Step(3);
  for (const auto& [encoding, delivery] :
       {std::pair(POSECAST_POSES, POSECAST_RELIABLE), std::pair(POSECAST_RECIPES, POSECAST_RELIABLE),
        std::pair(POSECAST_RECIPES, POSECAST_DATAGRAMS)}) {
    RelayedCPlayer ann(local_, remote_, "ann", GetParam().axes, encoding, delivery);
    EXPECT_THAT(ann.See(Get(id).tick), ElementsAre(id));
    EXPECT_THAT(ann.See(Step().tick), ElementsAre(id));
    const char* const grip = "grip";
    const posecast_locate_query query{.size = sizeof query, .character = id, .sockets = &grip, .socket_count = 1};
    posecast_list found{};
    POSECAST_EXPECT_DONE(locate, &query, 1, &found);
    const auto truth = CopyItems<posecast_placement>(CopyItems<posecast_location>(found).at(0).sockets).at(0);
    posecast_placement shown{};
    ASSERT_EQ(posecast_player_socket(ann.player(), id, grip, &shown), POSECAST_OK);
    EXPECT_LT(glm::distance(glm::make_vec3(shown.position), glm::make_vec3(truth.position)), Length(0.002));
  }
}

TEST_P(CGameServer, ARelayThatOpensInASplitStepShowsItsCorrectionsAndExposedValues) {
  const char* const mood = "mood";
  const char* const effort = "effort";
  ASSERT_EQ(Reopen({.exposed_parameters = &mood,
                    .exposed_parameter_count = 1,
                    .exposed_curves = &effort,
                    .exposed_curve_count = 1}),
            POSECAST_OK);
  posecast_command calm = Command(POSECAST_SET_ID, 0, "mood");
  calm.text = "calm";
  const uint64_t id = SpawnMarcher({.parameters = &calm, .parameter_count = 1});
  Step(2);
  const posecast_report* report = nullptr;
  POSECAST_EXPECT_DONE(begin_step, &report);
  RelayedCPlayer ann(local_, remote_, "ann", GetParam().axes);
  ann.Carry();
  posecast_command correction = Command(POSECAST_PLACE, id);
  correction.placement = At({1, 2, 3});
  POSECAST_EXPECT_DONE(end_step, &correction, 1, &report);

  ASSERT_THAT(ann.See(3), ElementsAre(id));
  posecast_placement tip{};
  ASSERT_EQ(posecast_player_socket(ann.player(), id, "tip", &tip), POSECAST_OK);
  EXPECT_TRUE(IsAt(tip.position, {4, 3, 3}, 0.01));
  const posecast_facts* facts = nullptr;
  ASSERT_EQ(posecast_player_facts(ann.player(), id, &facts), POSECAST_OK);
  EXPECT_STREQ(CopyItems<posecast_parameter>(facts->parameters).at(0).text, "calm");
  EXPECT_NEAR(CopyItems<posecast_named_number>(facts->curves).at(0).number, 2, 0.01);
}

TEST_P(CGameServer, AViewRuleLimitsWhatItsSubscriberSees) {
  for (const double x : {0, 10, 20}) Spawn({.placement = At({x, 0, 5})});
  RelayedCPlayer ann(local_, remote_, "ann", GetParam().axes);
  RelayedCPlayer bob(local_, remote_, "bob", GetParam().axes);
  const auto seen_with = [&](posecast_view_rule rule) {
    rule.size = sizeof rule;
    POSECAST_EXPECT_DONE(set_view, "ann", &rule);
    const uint64_t tick = Step().tick;
    EXPECT_THAT(bob.See(tick), ElementsAre(1, 2, 3));
    return ann.See(tick);
  };
  const std::array<uint64_t, 2> ids = {1, 2};
  EXPECT_THAT(seen_with({.only = ids.data(), .only_count = 2}), ElementsAre(1, 2));
  EXPECT_THAT(seen_with({.hidden = ids.data(), .hidden_count = 1}), ElementsAre(2, 3));
  EXPECT_THAT(seen_with({.has_only = 1}), ElementsAre());
  posecast_interest interest{.size = sizeof interest, .has_centre = 1, .radius = Length(8)};
  Store(Point({16, 0, 5}), interest.centre);
  EXPECT_THAT(seen_with({.interest = &interest}), ElementsAre(2, 3));
  POSECAST_EXPECT_DONE(set_view, "ann", nullptr);
  EXPECT_THAT(ann.See(Step().tick), ElementsAre(1, 2, 3));
}

TEST_P(CGameServer, ARelayedPlayerPredictsTheCharacterThatItOwns) {
  const uint64_t own = Spawn();
  const uint64_t other = Spawn();
  const posecast_view_rule rule{.size = sizeof rule, .owned = &own, .owned_count = 1};
  POSECAST_EXPECT_DONE(set_view, "ann", &rule);
  RelayedCPlayer ann(local_, remote_, "ann", GetParam().axes);
  ASSERT_EQ(posecast_player_predict(ann.player(), nullptr), POSECAST_OK);
  const posecast_prediction_status* status = nullptr;
  EXPECT_TRUE(HoldsSoon([&] {
    Step();
    ann.Carry();
    const posecast_scene* scene = nullptr;
    return posecast_player_advance(ann.player(), 0.1, &scene) == POSECAST_OK &&
           posecast_player_predict_status(ann.player(), own, &status) == POSECAST_OK && status->is_active != 0;
  })) << posecast_player_error();
  EXPECT_EQ(posecast_player_predict_status(ann.player(), other, &status), POSECAST_NOT_FOUND);
}

TEST_P(CGameServer, AnEjectionShutsThePresentRelaysOfItsNameOnly) {
  Spawn();
  RelayedCPlayer ann(local_, remote_, "ann", GetParam().axes);
  RelayedCPlayer silent_ann(local_, remote_, "ann", GetParam().axes);
  RelayedCPlayer bob(local_, remote_, "bob", GetParam().axes);
  EXPECT_THAT(ann.See(Step().tick), ElementsAre(1));
  POSECAST_EXPECT_DONE(eject, "ann", "too rude");
  EXPECT_EQ(ann.AwaitEnd(), POSECAST_PERMISSION_DENIED);
  EXPECT_THAT(posecast_player_error(), testing::HasSubstr("too rude"));
  // This player starts its stream only now, so the ejection found none to end.
  EXPECT_EQ(silent_ann.AwaitEnd(), POSECAST_PERMISSION_DENIED);
  EXPECT_THAT(bob.See(Step().tick), ElementsAre(1));
  RelayedCPlayer forgiven_ann(local_, remote_, "ann", GetParam().axes);
  EXPECT_THAT(forgiven_ann.See(Step().tick), ElementsAre(1));
}

TEST_P(CGameServer, ABadMessageEndsItsStreamAndAClosedRelayIsGone) {
  Spawn();
  RelayedCPlayer ann(local_, remote_, "ann", GetParam().axes);
  EXPECT_THAT(ann.See(Step().tick), ElementsAre(1));
  POSECAST_EXPECT_DONE(relay_receive, ann.relay(), "\xff\xff", 2);
  EXPECT_EQ(ann.AwaitEnd(), POSECAST_INVALID_ARGUMENT);

  EXPECT_EQ(POSECAST_ON_WORLD(relay_receive, ann.relay(), nullptr, 1), POSECAST_INVALID_ARGUMENT);
  POSECAST_EXPECT_DONE(close_relay, ann.relay());
  uint64_t relay = 0;
  EXPECT_EQ(POSECAST_ON_WORLD(open_relay, "", &relay), POSECAST_INVALID_ARGUMENT);
  POSECAST_EXPECT_DONE(open_relay, "bob", &relay);
  posecast_bytes message{};
  EXPECT_EQ(POSECAST_ON_WORLD(relay_take_message, ann.relay(), &message), POSECAST_NOT_FOUND);
  EXPECT_EQ(POSECAST_ON_WORLD(relay_receive, ann.relay(), "", 0), POSECAST_NOT_FOUND);
  EXPECT_EQ(POSECAST_ON_WORLD(close_relay, ann.relay()), POSECAST_NOT_FOUND);
}

}  // namespace
}  // namespace posecast::test
