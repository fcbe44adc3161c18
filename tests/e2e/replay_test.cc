// A log with queries and strikes, as `posecast replay` lists it and serves it.
#include <csignal>

#include "posecast/client/control.h"
#include "posecast/client/stream.h"
#include "support/graphs/puppet.h"
#include "support/matchers.h"
#include "support/process.h"

namespace posecast::test {
namespace {

// Character 1 stands still, with a blade along +X from 0.8 to 2.8 m that is live from 0.25 to 0.45 s of each second.
// Character 2 is a ball of 0.3 m. It passes through the blade at 2 m/s, and is at z = (tick - 4) / 5.
class RecordedFight : public testing::Test {
 protected:
  RecordedFight() {
    folder.AddGraph("runner", R"("pose": {"machine": {"initial": "run", "states": {"run": {"pose": "Travel"}}}})");
    Process server(
        {"posecast", "serve", folder.path(), "--port", "0", "--record", folder.path() / "logs", "--record-queries"});
    const ControlClient control(server.WaitForLine("listening on "));
    EXPECT_THAT(control.CreateWorld("w", {.tick_rate = 10, .stepped = true}), IsOk());
    EXPECT_THAT(control.Step("w", {.spawns = {{"main"}, {.graph = "runner", .placement = {{2, 0, -0.6}}}}}), IsOk());
    EXPECT_THAT(
        control.Send("w", 1, {{Wield{.name = "sword", .window = "edge", .from_socket = "grip", .to_socket = "tip"}}}),
        IsOk());
    for (int tick = 2; tick <= 30; ++tick) {
      EXPECT_THAT(control.Step("w"), IsOk());
      if (tick == 9) {
        EXPECT_THAT(control.FindHits("w", std::array{Across(1.5), Across(1)}), IsOk());
      }
    }
    server.Signal(SIGINT);
    EXPECT_EQ(server.Wait(), 0);
  }

  static HitQuery Across(double z) { return {Ray{{10, 1.4, z}, -kX}, {}, {.ignore = {1}}}; }

  const PuppetFolder folder{R"("pose": "A")",
                            R"("sockets": {"grip": {"joint": "hand"}, "tip": {"joint": "hand", "position": [2, 0, 0]}},
      "hitboxes": {"torso": {"joint": "spine", "position": [0, 0.4, 0], "radius": 0.3}},
      "clips": {"Travel": {"root_motion": true}, "A": {"tracks": [{"events": [{"time": 0.25, "end": 0.45, "cue": "edge"}]}]}})"};
  const std::string log = folder.path() / "logs/w.1.log";
};

TEST_F(RecordedFight, IsListedWithItsEventsStrikesAndMisses) {
  Process replay({"posecast", "replay", folder.path(), log, "--list"});
  EXPECT_EQ(replay.Wait(), 0) << replay.err();
  for (const char* line : {"4  event   character 1: edge begins\n",
                           "4  strike  character 1's 'sword' hit hitbox 'torso' of character 2 [in main/run]\n",
                           "9  query   ray from (10.00, 1.40, 1.50) along (-1.00, 0.00, 0.00): it missed",
                           "it missed hitbox 'torso' of character 2 by 0.200 m", "it hit hitbox 'torso' of character 2",
                           "16  swing   character 1's 'sword' struck nobody: it missed", "Every tick's hash matches"})
    EXPECT_THAT(replay.out(), HasSubstr(line));
}

TEST_F(RecordedFight, IsPausedSteppedAndQueriedAtAnyTick) {
  Process served({"posecast", "replay", folder.path(), log, "--serve", "0", "--seek", "20", "--paused"});
  const std::string address = served.WaitForLine("world 'replay' on ");
  const ControlClient control(address);
  const auto expect_at = [&](const ReplayControl& move, uint64_t tick) {
    const ReplayState state = control.ControlReplay("replay", move).value();
    EXPECT_THAT(state, testing::FieldsAre(tick, 0, 30, true, 1));
    const double z = (static_cast<double>(tick) - 4) / 5;
    EXPECT_THAT(control.FindHits("replay", std::array{Across(z)}).value().at(0).value().at(0).point, IsAt(2.3, 1.4, z));
  };
  expect_at({}, 20);
  expect_at({.step = 2}, 22);
  expect_at({.step = -1}, 21);
  expect_at({.seek = 10}, 10);
  // A seek to tick 10 runs the two recorded queries of tick 9 again, so that a viewer can draw them.
  EXPECT_THAT(control.ListShots("replay").value().shots, testing::Contains(testing::Field(&Shot::tick, 9)).Times(2));
  expect_at({.step = 1000}, 30);
  EXPECT_THAT(control.ControlReplay("replay", {.seek = 31}), Fails(absl::StatusCode::kOutOfRange, "ticks 0 to 30"));
  for (const absl::Status& status : {control.Despawn("replay", 2), control.Send("replay", 2, {{SetRate{2}}}),
                                     control.Spawn("replay", {"main"}).status(), control.SetObstacles("replay", {})})
    EXPECT_THAT(status, Fails(absl::StatusCode::kFailedPrecondition, "is a replay"));
  EXPECT_THAT(control.SaveSnapshot("replay"), IsOk());

  expect_at({.seek = 25}, 25);
  Stream stream = Subscribe(address, {"replay"}).value();
  ASSERT_THAT(control.ControlReplay("replay", {.pause = false, .speed = 10}), IsOk());
  EXPECT_THAT(stream.WaitForTick(30).value()->Find(2)->placement().position, IsWithin(0.002, glm::dvec3(2, 0, 5.2)));
  served.Signal(SIGINT);
  EXPECT_EQ(served.Wait(), 0) << served.err();
}

}  // namespace
}  // namespace posecast::test
