// A predicted character, over a simulated network.
#include "player/mannequin.h"
#include "player/simulated_game.h"
#include "posecast/folder/graph_folder.h"
#include "posecast/prediction/prediction.h"
#include "posecast/ragdoll/physics.h"
#include "support/graphs/random_graph.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

using enum absl::StatusCode;

// A client that predicts the one character that it owns.
struct PredictingGame : SimulatedGame {
  PredictingGame(World served, const NewCharacter& character, const NetworkConditions& conditions,
                 const PlayerOptions& options = {})
      : SimulatedGame(std::move(served), conditions, options), me(SpawnOwned(character)) {
    while (!status().is_active && now < 10) Draw();
    EXPECT_TRUE(status().is_active) << status().error;
    Play(1);
  }

  PredictionStatus status() const { return prediction.status(me); }

  // Predicts the commands, and sends them to the game server.
  void Press(const std::vector<Command>& commands) { SendInput(me, commands, prediction.Send(me, commands).value()); }

  // Draws for `seconds`, and expects that each predicted state is the one that the server then comes to.
  void ExpectAgreementFor(double seconds, const std::function<void()>& each_picture = [] {}) {
    std::map<uint64_t, uint64_t> predicted;
    for (const double end = now + seconds; now < end;) {
      each_picture();
      Draw();
      predicted[status().tick] = status().hash;
    }
    Play(1);
    EXPECT_GE(predicted.size(), 0.7 * seconds * world.tick_rate());
    for (const auto& [tick, hash] : predicted) ASSERT_EQ(hash, hashes.at(tick)) << "on tick " << tick;
  }

  Prediction prediction{player};
  const CharacterId me;
};

// The mannequin, with a round trip of 150 ms.
class PredictionTest : public testing::Test {
 protected:
  static World Arena() {
    return NewWorld(MannequinCatalog(), {.exposed_parameters = {"forward"}}, {CallersThread, MakePhysics()});
  }
  const Character& Me(const Scene& scene) const { return *scene.Find(game.me); }

  PredictingGame game{Arena(), {"mannequin"}, {.round_trip = 0.15}};
};

TEST_F(PredictionTest, MovesOnThePictureOfThePress) {
  for (int phase = 0; phase < 2; ++phase) {
    const glm::dvec3 before = Me(game.Play(2 + phase * SimulatedGame::kPictureSeconds)).placement().position;
    game.Press({SetParameter{"roll", true}});
    const Character& me = Me(game.Draw());
    EXPECT_TRUE(me.is_predicted());
    EXPECT_GT(me.placement().position.z, before.z);
  }
  EXPECT_EQ(game.status().corrections, 0);
}

TEST_F(PredictionTest, KnowsItsRigByTheServersNameAndId) {
  const Character& me = Me(game.Draw());
  ASSERT_TRUE(me.is_predicted());
  EXPECT_EQ(me.rig().name, "mannequin");
  EXPECT_EQ(me.rig().id, game.world.rig(game.me).info.id);
}

TEST_F(PredictionTest, NeedsNoCorrectionWhileTheServerAgrees) {
  ASSERT_THAT(game.world.Send(game.me, {{Attach{"held", "pistol"}}}), IsOk());
  game.Play(2);
  const uint64_t corrections = game.status().corrections;
  int picture = 0;
  game.ExpectAgreementFor(20, [&] {
    std::vector<Command> input = {SetParameter{"forward", 2 + 2 * std::sin(++picture / 50.0)}};
    if (picture % 100 == 0) input.emplace_back(SetParameter{picture % 200 == 0 ? "roll" : "swing", true});
    if (picture % 333 == 0) input.emplace_back(Place{{{picture, 0, 0}}, /*teleport=*/true});
    game.Press(input);
  });
  EXPECT_EQ(game.status().corrections, corrections);
  // The lead is the round trip, a tick and two pictures or so.
  EXPECT_NEAR(game.status().lead_seconds, 0.25, 0.06);

  game.Press({SetParameter{"forward", 0.0}});
  game.Play(3);
  EXPECT_GT(game.ServerCount("step"), 10);
  EXPECT_EQ(game.SceneCount("step"), game.ServerCount("step"));
  EXPECT_EQ(game.SceneCount("blade", EventPhase::kEnd), 6);
  EXPECT_THAT(game.retracted, IsEmpty());
}

TEST_F(PredictionTest, IsNotCorrectedForWeaponsWhichOnlyTheServerSweeps) {
  ASSERT_THAT(game.world.Send(game.me, {{Wield{"sword", "blade", "hilt", "tip"}}}), IsOk());
  game.Press({SetParameter{"swing", true}});
  game.Play(2);
  EXPECT_EQ(game.status().corrections, 0);
}

TEST_F(PredictionTest, FiresAnEventBeforeTheServerRunsItsTick) {
  game.Press({SetParameter{"jump", true}});
  while (game.SceneCount("take_off") == 0) game.Draw();
  EXPECT_EQ(game.ServerCount("take_off"), 0);
  game.Play(1);
  EXPECT_EQ(game.SceneCount("take_off"), 1);
}

TEST_F(PredictionTest, FiresOnceWhatOnlyTheServerKnewOf) {
  ASSERT_THAT(game.world.Send(game.me, {{SetParameter{"hit", true}}}), IsOk());
  game.Play(1);
  EXPECT_EQ(game.SceneCount("ouch"), 1);
  EXPECT_EQ(game.status().corrections, 1);
  game.ExpectAgreementFor(1);
}

TEST_F(PredictionTest, RetractsTheEventsOfAnInputThatTheGameRefuses) {
  std::vector<std::string> told;
  game.player.handlers().OnRetracted("ouch", [&](const Event& event) { told.push_back(event.name); });
  game.SendInput(game.me, {}, game.prediction.Send(game.me, {SetParameter{"hit", true}}).value());
  game.Play(0.1);
  ASSERT_EQ(game.SceneCount("ouch"), 1);
  game.Play(1);
  EXPECT_THAT(told, ElementsAre("ouch"));
  EXPECT_EQ(game.SceneCount("ouch"), 1);
}

TEST(Prediction, EndsAWindowWhoseBeginIsRetracted) {
  PredictingGame game(NewWorld(MannequinCatalog(), 30), {"mannequin"}, {.round_trip = 0.5});
  game.SendInput(game.me, {}, game.prediction.Send(game.me, {SetParameter{"roll", true}}).value());
  ASSERT_THAT(game.Play(0.45).windows(),
              testing::Contains(testing::Field(&Window::begin, testing::Field(&Event::name, "invulnerable"))));
  EXPECT_THAT(game.Play(1).windows(), IsEmpty());
  EXPECT_EQ(game.SceneCount("invulnerable", EventPhase::kEnd), 1);
  EXPECT_THAT(game.retracted, testing::Contains(testing::Field(&Event::name, "invulnerable")));
}

TEST_F(PredictionTest, SlidesToACorrectionButJumpsToATeleport) {
  ASSERT_THAT(game.world.Send(game.me, {{Place{{{1, 0, 0}}}}}), IsOk());
  double longest_step = 0;
  double x = 0;
  for (int picture = 0; picture < 60; ++picture) {
    const double next = Me(game.Draw()).placement().position.x;
    longest_step = std::max(longest_step, std::abs(next - std::exchange(x, next)));
  }
  EXPECT_NEAR(x, 1, 1e-3);
  // A correction decays to a twentieth in 0.2 s, which is 12 pictures.
  EXPECT_NEAR(longest_step, 1 - std::exp(-3.0 / 12), 0.01);

  ASSERT_THAT(game.world.Send(game.me, {{Place{{{2, 0, 0}}, /*teleport=*/true}}}), IsOk());
  while (x < 1.01) x = Me(game.Draw()).placement().position.x;
  EXPECT_NEAR(x, 2, 1e-9);
}

TEST_F(PredictionTest, LearnsThatInputsTakeALongerRoute) {
  game.input_delay = 0.15;
  int picture = 0;
  const auto walk = [&] { game.Press({SetParameter{"forward", 2 + std::sin(++picture / 20.0)}}); };
  for (; game.now < 6; game.Draw()) walk();
  EXPECT_GT(game.status().corrections, 0);
  game.ExpectAgreementFor(5, walk);
  game.Press({SetParameter{"forward", 0.0}});
  game.Play(2);
  EXPECT_EQ(game.SceneCount("step") - std::ssize(game.retracted), game.ServerCount("step"));
}

TEST_F(PredictionTest, OneStallDoesNotLeaveTheLeadLong) {
  const double lead = game.status().lead_seconds;
  // The game sends this input only after a picture that takes 0.7 s.
  game.input_delay = 0.7;
  game.Press({SetParameter{"forward", 1.0}});
  game.Draw(/*pictures=*/42);
  game.input_delay = 0;
  game.Play(8);
  EXPECT_LT(game.status().lead_seconds, lead + 0.15);

  // The game server then holds every input for 0.45 s, once.
  for (int picture = 0; picture < 27; ++picture, game.Draw()) {
    game.input_delay = (27 - picture) * SimulatedGame::kPictureSeconds;
    game.Press({SetParameter{"forward", picture / 10.0}});
  }
  game.Play(3);
  EXPECT_LT(game.status().lead_seconds, lead + 0.25);
}

TEST_F(PredictionTest, ALateInputHappensOnceAndIsNotRetracted) {
  game.input_delay = 0.2;
  game.Press({SetParameter{"hit", true}});
  game.Play(2);
  EXPECT_GT(game.status().corrections, 0);
  EXPECT_EQ(game.SceneCount("ouch"), 1);
  EXPECT_THAT(game.retracted, IsEmpty());
}

TEST_F(PredictionTest, LeavesARagdollToTheServerAndThenCarriesOn) {
  ASSERT_THAT(game.world.Send(game.me, {{StartRagdoll{}}}), IsOk());
  const Character& fallen = Me(game.Play(3));
  EXPECT_FALSE(fallen.is_predicted());
  EXPECT_LT(fallen.FindJoint("head").value_or(glm::mat4(1))[3].y + fallen.placement().position.y, 0.6);
  ASSERT_THAT(game.world.Send(game.me, {{StopRagdoll{}}}), IsOk());
  EXPECT_TRUE(Me(game.Play(1)).is_predicted());
  game.ExpectAgreementFor(1);
}

TEST_F(PredictionTest, ShowsItsOwnFactsAndCarriesItsFollowers) {
  const CharacterId prop = game.world.Spawn({"mannequin"}).value();
  ASSERT_THAT(game.world.Send(prop, {{Follow{game.me, "grip"}}}), IsOk());
  game.Play(1);
  game.Press({SetParameter{"forward", 3.0}, SetParameter{"swing", true}});
  const Scene& scene = game.Play(0.08);
  const Character& me = Me(scene);
  EXPECT_THAT(me.facts().states, testing::Contains(testing::Field(&ActiveState::state, "swing")));
  EXPECT_EQ(me.facts().parameters.at("forward"), Value(3.0));
  const Placement grip = InWorld(me.placement(), me.FindSocket("grip").value_or(glm::mat4(0)));
  EXPECT_THAT(scene.Find(prop)->placement().position, IsWithin(1e-6, grip.position));
}

TEST_F(PredictionTest, RefusesWhatTheServerWouldAndLeavesItTheRest) {
  EXPECT_THAT(game.prediction.Send(game.me, {SetParameter{"roll", true}, SetParameter{"forwards", 1.0}}),
              Fails(kNotFound, "forward"));
  EXPECT_THAT(game.prediction.Send(game.me, {Play{.state = "fly"}}), Fails(kNotFound, "fly"));
  game.ExpectAgreementFor(0.5);
  EXPECT_THAT(game.prediction.status(99).error, Fails(kNotFound, "does not own"));

  // The client has not downloaded the pistol's graph the first time, and has the second time.
  game.Press({Attach{"held", "pistol"}});
  game.Play(2);
  game.Press({Detach{"held"}});
  game.ExpectAgreementFor(0.5);
  game.Press({Attach{"held", "pistol"}});
  game.ExpectAgreementFor(0.5);
}

TEST_F(PredictionTest, CarriesOnAcrossAReconnectionAndStopsWhenItIsNoLongerOwned) {
  game.Press({SetParameter{"forward", 3.0}});
  game.Play(1);
  game.player.Reconnect();
  game.ExpectAgreementFor(2);
  ASSERT_THAT(game.broadcast.SetView("ann", std::nullopt), IsOk());
  EXPECT_FALSE(Me(game.Play(2)).is_predicted());
  ASSERT_THAT(game.world.Send(game.me, {{SetParameter{"forward", 0.0}}}), IsOk());
  game.Play(2);
  EXPECT_EQ(game.SceneCount("step"), game.ServerCount("step"));
  EXPECT_THAT(game.status().error, Fails(kNotFound, "does not own"));
}

TEST(Prediction, FollowsAReloadAndACharacterWithoutAGraph) {
  const PuppetFolder folder(R"("pose": "A")");
  const std::shared_ptr<GraphFolder> graphs = GraphFolder::Load(folder.path()).value();
  PredictingGame game(NewWorld(graphs->catalog(), 30), {"main"}, {.round_trip = 0.15});
  folder.AddGraph("main", R"("pose": "B")");
  Diagnostics diagnostics;
  ASSERT_TRUE(graphs->Reload(diagnostics));
  ASSERT_THAT(game.world.Reload(graphs->catalog()), IsOk());
  const Character& reloaded = *game.Play(2).Find(game.me);
  EXPECT_TRUE(reloaded.is_predicted());
  EXPECT_NEAR(reloaded.FindJoint("b").value_or(glm::mat4(0))[3].y, 1, 1e-3);
  game.ExpectAgreementFor(1);

  PredictingGame plain(NewWorld(graphs->catalog(), 30), {.rig = "puppet"}, {.round_trip = 0.15});
  plain.Press({ControlClip{.name = "Travel"}});
  plain.ExpectAgreementFor(1);
}

TEST(Prediction, DownloadsOnlyTheClipsThatTheGraphUses) {
  const PuppetFolder folder(R"("pose": "A")");
  PredictingGame game(NewWorld(folder.Load(), 30), {"main"}, {}, {.encoding = Encoding::kRecipes});
  SimulatedGame watcher(NewWorld(folder.Load(), 30), {}, {.encoding = Encoding::kRecipes});
  watcher.world.Spawn({"main"}).value();
  watcher.Play(1);
  EXPECT_GT(watcher.player.statistics().clip_bytes, 0);
  EXPECT_EQ(game.player.statistics().clip_bytes, watcher.player.statistics().clip_bytes);
}

// Every kind of node must compile to the same program from its download, and run to the same bits.
TEST(Prediction, AgreesWithTheServerOnRandomGraphs) {
  for (uint32_t seed = 1; seed <= 25; ++seed) {
    SCOPED_TRACE(seed);
    RandomGraphs random(seed);
    const PuppetFolder folder("", random.Rig());
    random.WriteGraphs(folder);
    PredictingGame game(NewWorld(folder.Load(), 30), {"main"}, {.round_trip = 0.15, .jitter = 0.02});
    game.ExpectAgreementFor(3, [&] { game.Press({random.Input()}); });
    EXPECT_EQ(game.status().corrections, 0);
  }
}

// The server interferes, inputs come late and the link stalls. In the end, what was fired and not retracted must be
// what the server fired, and each window must have ended once.
TEST(Prediction, FiresTheServersEventsOnRandomGraphsAndBadLinks) {
  for (uint32_t seed = 1; seed <= 25; ++seed) {
    SCOPED_TRACE(seed);
    RandomGraphs random(seed);
    const PuppetFolder folder("", random.Rig());
    random.WriteGraphs(folder);
    PredictingGame game(NewWorld(folder.Load(), 30), {"main"},
                        {.round_trip = 0.15, .jitter = 0.08, .stall = 0.4, .stall_every = 3});
    std::map<std::string, int> balance;
    const auto count = [&](std::span<const Event> events, int sign) {
      for (const Event& event : events) {
        if (event.phase == EventPhase::kPoint && event.tick > 10) balance[event.name] += sign;
      }
    };
    for (; game.now < 8; game.Draw()) {
      if (random.Below(5) == 0) game.Press({random.Input()});
      if (random.Below(30) == 0) game.world.Send(game.me, {{random.Interruption()}}).IgnoreError();
    }
    ASSERT_THAT(game.world.Despawn(game.me), IsOk());
    EXPECT_THAT(game.Play(2).windows(), IsEmpty());

    count(game.server_events, 1);
    count(game.scene_events, -1);
    count(game.retracted, 1);
    EXPECT_THAT(balance, testing::Each(testing::Pair(testing::_, 0)));
    std::map<std::string, int> open;
    for (const Event& event : game.scene_events) {
      if (event.phase != EventPhase::kPoint) open[event.name] += event.phase == EventPhase::kBegin ? 1 : -1;
      ASSERT_GE(open[event.name], 0) << event.name;
    }
  }
}

// Two inputs a tick can arrive on either side of the tick before theirs, or on either side of their own.
TEST(Prediction, KeepsTheOrderOfATicksInputsAndNoticesIfOnlyTheLastIsLate) {
  for (int quarter_pictures = 0; quarter_pictures < 24; ++quarter_pictures) {
    SCOPED_TRACE(quarter_pictures);
    PredictingGame game(NewWorld(MannequinCatalog(), 30), {"mannequin"}, {.round_trip = 0.15});
    game.input_delay = (quarter_pictures - 8) * SimulatedGame::kPictureSeconds / 4;
    int picture = 0;
    const auto walk = [&] { game.Press({SetParameter{"forward", 2 + std::sin(++picture / 20.0)}}); };
    for (const double end = game.now + 4; game.now < end; game.Draw()) walk();
    // The client hears of a late input after its lead of 8 ticks, and may need as long again to get further ahead.
    EXPECT_LE(game.status().corrections, game.input_delay > 0 ? 16 : 0);
  }
}

TEST(TimedInput, DoesNotOvertakeAnEarlierOneForTheSameTick) {
  World world = NewWorld(MannequinCatalog(), 30);
  const CharacterId id = world.Spawn({"mannequin"}).value();
  for (const double x : {1, 2}) {
    ASSERT_THAT(world.Send(id, {{Place{{{x, 0, 0}}}, MarkInput{2}}}, 2), IsOk());
    world.Step();
  }
  EXPECT_EQ(world.placement(id).position.x, 2);
}

TEST(TimedInput, AppliesOnItsTickOrAtOnceButNeverFarAhead) {
  World world = NewWorld(MannequinCatalog(), 30);
  const CharacterId id = world.Spawn({"mannequin"}).value();
  for (int tick = 0; tick < 10; ++tick) world.Step();
  const auto place = [&](double x, uint64_t mark, uint64_t tick) {
    return world.Send(id, {{Place{{{x, 0, 0}}}, MarkInput{mark}}}, tick);
  };
  EXPECT_THAT(place(1, 4, 5), Fails(kOutOfRange, "has passed"));
  EXPECT_THAT(place(1, 11 + 151, 11 + 151), Fails(kOutOfRange, "at most 5 s ahead"));
  ASSERT_THAT(place(2, 12, 12), IsOk());
  ASSERT_THAT(place(1, 5, 5), IsOk());
  for (const double x : {1, 2}) {
    world.Step();
    EXPECT_EQ(world.placement(id).position.x, x);
  }
}

}  // namespace
}  // namespace posecast::test
