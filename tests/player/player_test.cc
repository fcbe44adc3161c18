// A Player and a Relay, over a simulated network.
#include "player/mannequin.h"
#include "player/simulated_game.h"
#include "posecast/messages/stream_messages.h"
#include "posecast/v1/stream.pb.h"
#include "support/graphs/streams.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

using enum absl::StatusCode;
using enum ConnectionAction;
using testing::_;
using testing::DoubleNear;
using testing::Pair;

constexpr NetworkConditions kHundredMilliseconds{.round_trip = 0.1};

// Returns a world at 8 Hz whose character 1 fires "beat" on ticks 3, 19 and so on, and has "guard" open from 5 to 13.
World BeatingWorld() {
  World world = NewWorld(StreamTestCatalog(), 8);
  world.Spawn({"main"}).value();
  return world;
}

TEST(Player, CarriesOnFromItsOwnTimeWhenItIsFirstGivenAClock) {
  Player player({});
  ASSERT_EQ(player.Poll(), kConnect);
  player.Advance(20);
  for (const auto& [seconds, is_waiting] : {std::pair(1e6, true), {1e6 + 9, true}, {1e6 + 11, false}}) {
    player.SetTime(seconds);
    player.Poll();
    // The first frame must come within 30 s.
    EXPECT_EQ(player.status().ok(), is_waiting) << player.status();
  }
}

class PlayerEncodings : public testing::TestWithParam<Encoding> {};
INSTANTIATE_TEST_SUITE_P(, PlayerEncodings, testing::Values(Encoding::kPoses, Encoding::kRecipes, Encoding::kPlain));

TEST_P(PlayerEncodings, ShowsTheServersPosesAndEvents) {
  SimulatedGame game(BeatingWorld(), kHundredMilliseconds, {.encoding = GetParam()});
  const Scene& scene = game.Play(1.5);
  // Clip B holds its probe at its own time, which starts on tick 1.
  const double time = (scene.moment().tick() - 1) / 8;
  EXPECT_THAT(scene.Find(1)->FindJoint("b").value_or(glm::mat4(0))[3], IsWithin(0.002, glm::dvec3(time, 1, 0)));
  EXPECT_THAT(scene.windows(), SizeIs(1));
  game.Play(1.5);
  EXPECT_EQ(FormatEvents(game.scene_events), "3:beat 5:[guard 13:guard] 19:beat 21:[guard");
  EXPECT_THAT(game.actions, ElementsAre(Pair(_, kConnect)));
}

// The frames of the old stream are still on their way when the new one starts.
TEST_P(PlayerEncodings, ResumesOnTheSameChannelWithNoEventLostOrRepeated) {
  SimulatedGame game(BeatingWorld(), {.round_trip = 0.3}, {.encoding = GetParam()});
  game.Play(0.6);
  for (int i = 0; i < 6; ++i) {
    game.player.Reconnect();
    game.Play(i % 2 == 0 ? 0.15 : 0.6);
  }
  game.Play(4 - game.now);
  EXPECT_THAT(game.player.status(), IsOk());
  EXPECT_EQ(game.player.statistics().reconnections, 3);
  EXPECT_EQ(FormatEvents(game.scene_events), "3:beat 5:[guard 13:guard] 19:beat 21:[guard 29:guard]");
}

TEST(Player, DropsAConnectionThatHasBeenSilentForSevenSeconds) {
  SimulatedGame game(BeatingWorld(), kHundredMilliseconds);
  game.Play(1);
  game.to_client.is_broken = true;
  game.Play(6.8);
  game.to_client.is_broken = false;
  game.Play(1.2);
  EXPECT_THAT(game.actions, ElementsAre(_, Pair(DoubleNear(8, 0.15), kClose), Pair(DoubleNear(8.05, 0.15), kConnect)));
  EXPECT_EQ(game.SceneCount("beat"), 5);
  EXPECT_EQ(game.ServerCount("beat"), 5);
}

TEST(Player, KeepsAQuietConnectionWhoseServerAnswersPings) {
  SimulatedGame game(BeatingWorld(), kHundredMilliseconds, {.send_rate = 0.2});
  game.Play(30);
  EXPECT_THAT(game.actions, SizeIs(1));
}

TEST(Player, RetriesAtDoublingWaitsUntilItGivesUp) {
  SimulatedGame game(BeatingWorld(), kHundredMilliseconds, {.reconnect_seconds = 10});
  game.Play(1);
  game.to_server.is_broken = game.to_client.is_broken = true;
  while (game.player.status().ok()) {
    game.player.Disconnected(absl::UnavailableError("no route"));
    game.Draw();
  }
  EXPECT_THAT(game.player.status(), Fails(kUnavailable, "no route"));
  EXPECT_THAT(game.now, DoubleNear(10, 1.1));
  // The wait between attempts doubles from 0.05 s up to 2 s, and each is shortened at random by up to half.
  const auto attempts = std::ranges::count(game.actions, kConnect, &std::pair<double, ConnectionAction>::second) - 1;
  EXPECT_GE(attempts, 9);
  EXPECT_LE(attempts, 14);
}

TEST(Player, EndsIfItsFirstConnectionFailsOrBringsNothing) {
  Player refused({});
  refused.Disconnected(absl::UnavailableError("refused"));
  EXPECT_THAT(refused.status(), Fails(kUnavailable, "refused"));

  Player ignored({});
  EXPECT_EQ(ignored.Poll(), kConnect);
  ignored.Advance(29);
  EXPECT_EQ(ignored.Poll(), kNone);
  ignored.Advance(2);
  EXPECT_EQ(ignored.Poll(), kClose);
  EXPECT_THAT(ignored.status(), Fails(kDeadlineExceeded, "no frame"));
}

TEST(Player, EndsOnBytesThatAreNoMessageAndEndsItsWindows) {
  SimulatedGame game(BeatingWorld(), kHundredMilliseconds);
  ASSERT_THAT(game.Play(1).windows(), SizeIs(1));
  game.player.Receive("<html>");
  EXPECT_THAT(game.player.status(), Fails(kDataLoss, "not a message"));
  EXPECT_THAT(game.Play(1).windows(), IsEmpty());
  EXPECT_THAT(game.actions, ElementsAre(_, Pair(_, kClose)));
}

TEST(Player, SendsItsTokenFirstAndOnlyTheLatestOfEachChange) {
  Player player({.world = "w", .token = " first\n"});
  v1::SubscribeRequest request;
  ASSERT_TRUE(request.ParseFromString(player.TakeMessage().value_or("")));
  EXPECT_EQ(request.start().world(), "w");
  EXPECT_EQ(request.token(), "first");

  EXPECT_THAT(player.SetToken("two words"), Fails(kInvalidArgument, "without spaces"));
  for (const char* token : {"second", "third"}) ASSERT_THAT(player.SetToken(token), IsOk());
  for (const double radius : {1, 2}) player.SetInterest({.radius = radius});
  ASSERT_TRUE(request.ParseFromString(player.TakeMessage().value_or("")));
  EXPECT_EQ(request.token(), "third");
  EXPECT_EQ(request.interest().radius(), 2);
  EXPECT_EQ(player.TakeMessage(), std::nullopt);
}

TEST(Player, SeesANewWorldAfterTheGameRestoresAnother) {
  SimulatedGame game(BeatingWorld(), kHundredMilliseconds);
  World other = BeatingWorld();
  other.Step();
  game.Play(1);
  ASSERT_THAT(game.world.LoadSnapshot(other.SaveSnapshot().value()), IsOk());
  int new_worlds = 0;
  while (game.now < 2) new_worlds += game.Draw().is_new_world() ? 1 : 0;
  EXPECT_EQ(new_worlds, 1);
  EXPECT_THAT(game.player.status(), IsOk());
}

// The link carries 1 Mbit a second, so the mesh takes seconds.
TEST(Downloads, AMeshOnASlowLinkHardlyDelaysTheFrames) {
  double now = 0;
  double latest = 0;
  const auto on_frame = [&](const Frame& frame) {
    latest = std::max(latest, now - static_cast<double>(frame.tick - 1) / 30);
  };
  SimulatedGame game(NewWorld(MannequinCatalog(), 30), kHundredMilliseconds, {.on_frame = on_frame});
  game.to_client.bytes_per_second = 125'000;
  const CharacterId id = game.world.Spawn({"mannequin"}).value();
  const RigInfo rig = game.Play(1).Find(id)->rig();

  std::optional<Mesh> mesh;
  for (latest = 0; !mesh && game.now < 60; game.Draw()) {
    mesh = game.player.FetchMesh(rig).value();
    now = game.now + SimulatedGame::kPictureSeconds;
  }
  EXPECT_TRUE(mesh == game.world.rig(id).mesh);
  EXPECT_GT(game.now, 2);
  EXPECT_LT(latest, 0.2);
  EXPECT_EQ(game.player.statistics().dropped_frames, 0);
}

TEST(Downloads, AMeshSurvivesAReconnectionAndAMissingOneIsAnError) {
  SimulatedGame game(NewWorld(MannequinCatalog(), 30), kHundredMilliseconds);
  const CharacterId id = game.world.Spawn({"mannequin"}).value();
  const RigInfo rig = game.Play(1).Find(id)->rig();
  ASSERT_EQ(game.player.FetchMesh(rig).value(), std::nullopt);
  ASSERT_EQ(game.player.FetchMesh({.id = 7}).value(), std::nullopt);
  game.Play(0.25);
  game.player.Reconnect();
  game.Play(3);
  EXPECT_TRUE(game.player.FetchMesh(rig).value() == game.world.rig(id).mesh);
  EXPECT_THAT(game.player.FetchMesh({.id = 7}), Fails(kNotFound, "no rig 7"));
  EXPECT_THAT(game.player.status(), IsOk());
}

TEST(Downloads, OthersPlayOnWhileACharactersClipsArrive) {
  PuppetFolder folder(R"("pose": "A")", R"("clips": {"B": {"tracks": [{"events": [{"time": 0, "cue": "hello"}]}]}})");
  folder.AddGraph("second", R"("pose": "B")");
  folder.AddGraph("third", R"("pose": "C")");
  SimulatedGame game(NewWorld(folder.Load(), 30), {.round_trip = 0.4}, {.encoding = Encoding::kRecipes});
  const CharacterId first = game.world.Spawn({"main"}).value();
  const CharacterId changed = game.world.Spawn({"main"}).value();
  game.Play(2.1);
  const CharacterId added = game.world.Spawn({"second"}).value();
  ASSERT_THAT(game.world.Send(changed, {{ChangeGraph{"third"}}}), IsOk());
  const auto probe = [](const Scene& scene, CharacterId id, const char* joint) {
    return scene.Find(id)->FindJoint(joint).value_or(glm::mat4(0))[3];
  };

  // The news takes 0.2 s to arrive, and the clips 0.4 s more.
  const Scene& waiting = game.Play(0.5);
  EXPECT_EQ(waiting.Find(added), nullptr);
  EXPECT_EQ(game.SceneCount("hello"), 1);
  EXPECT_THAT(probe(waiting, first, "a"),
              IsWithin(0.002, glm::dvec3(std::fmod((waiting.moment().tick() - 1) / 30, 1), 1, 0)));
  EXPECT_NEAR(probe(waiting, changed, "a").y, 1, 1e-3);

  const Scene& loaded = game.Play(0.5);
  EXPECT_NEAR(probe(loaded, added, "b").y, 1, 1e-3);
  EXPECT_NEAR(probe(loaded, changed, "c").y, 1, 1e-3);
  EXPECT_EQ(game.SceneCount("hello"), 1);
}

TEST(Downloads, AWindowEndsIfItsCharacterIsHiddenBeforeItsClipsArrive) {
  SimulatedGame game(BeatingWorld(), {.round_trip = 1}, {.encoding = Encoding::kRecipes});
  game.Play(0.9);
  ASSERT_THAT(game.broadcast.SetView("ann", ViewRule{.hidden = {1}}), IsOk());
  EXPECT_THAT(game.Play(3).windows(), IsEmpty());
  EXPECT_EQ(game.SceneCount("guard", EventPhase::kBegin), 1);
  EXPECT_EQ(game.SceneCount("guard", EventPhase::kEnd), 1);
}

TEST(Relay, ThePlayerCannotChooseItsNameOrOutlastAnEjection) {
  SimulatedGame game(BeatingWorld(), kHundredMilliseconds, {.name = "bob"});
  game.world.Spawn({"main"}).value();
  ASSERT_THAT(game.broadcast.SetView("ann", ViewRule{.hidden = {2}}), IsOk());
  EXPECT_THAT(game.Play(1).characters(), ElementsAre(testing::Property(&Character::id, 1)));

  const double now = std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
  ASSERT_THAT(game.broadcast.Eject("ann", "cheating", now), IsOk());
  game.Play(1);
  EXPECT_THAT(game.player.status(), Fails(kPermissionDenied, "cheating"));
  game.relay.Receive(Player({}).TakeMessage().value_or(""));
  EXPECT_THAT(wire::ReadEnding(game.relay.TakeMessage().value_or("")).value_or(absl::OkStatus()),
              Fails(kPermissionDenied, "ejected"));
}

TEST(Relay, EndsTheStreamOfAPlayerThatFloodsOrSendsJunk) {
  v1::SubscribeRequest ping;
  ping.set_ping(1);
  for (const auto& [message, code] :
       {std::pair(ping.SerializeAsString(), kResourceExhausted), {"junk", kInvalidArgument}}) {
    SimulatedGame game(BeatingWorld(), kHundredMilliseconds);
    game.Play(1);
    for (int i = 0; i < 2100; ++i) game.relay.Receive(message);
    EXPECT_EQ(game.broadcast.size(), 0);
    game.Play(1);
    EXPECT_EQ(game.player.status().code(), code);
  }
}

TEST(Relay, UnsubscribesWhenItIsDestroyed) {
  SimulatedGame game(BeatingWorld(), kHundredMilliseconds);
  game.Play(1);
  EXPECT_EQ(game.broadcast.size(), 1);
  game.relay = Relay(game.broadcast, "bob");
  EXPECT_EQ(game.broadcast.size(), 0);
}

}  // namespace
}  // namespace posecast::test
