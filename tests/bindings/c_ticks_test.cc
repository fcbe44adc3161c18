// Tests the C calls that run ticks, and their reports: split steps, scheduled commands, strikes and rollback.

#include <array>
#include <string>

#include <absl/strings/substitute.h>

#include "bindings/c_game_server.h"

namespace posecast::test {
namespace {

constexpr const char* kWieldSword =
    R"({"wield": {"name": "sword", "window": "guard", "from_socket": "hilt", "to_socket": "tip"}})";
// A marching dummy's blade, of radius 0.02 m, touches the ball of a dummy that stands here after 0.9 m. That is 0.45 s
// into the march, and so halfway through its fifth tick.
constexpr glm::dvec3 kInBladesWay(2, 0, 1.42);

TEST_P(CGameServer, AReportHasStateChangesAndTheFailuresOfScheduledCommands) {
  const uint64_t id = Spawn();
  std::array commands = {Command(POSECAST_SET_BOOL, id, "go", 1), Command(POSECAST_SET_BOOL, id, "gone", 1)};
  commands[0].tick = 3;
  commands[1].tick = 4;
  POSECAST_EXPECT_DONE(send, commands.data(), 2, nullptr);
  EXPECT_STREQ(CopyItems<posecast_state_change>(Step().state_changes).at(0).from, "");
  EXPECT_EQ(Step().state_changes.count, 0);
  const posecast_state_change change = CopyItems<posecast_state_change>(Step().state_changes).at(0);
  EXPECT_EQ(change.character, id);
  EXPECT_EQ(absl::Substitute("$0: $1 to $2", change.machine, change.from, change.to), "main: stand to march");
  const posecast_failure failure = CopyItems<posecast_failure>(Step().failures).at(0);
  EXPECT_EQ(failure.character, id);
  EXPECT_EQ(failure.code, POSECAST_NOT_FOUND);
  EXPECT_THAT(failure.message, testing::HasSubstr("gone"));
}

TEST_P(CGameServer, ASplitStepTakesCorrections) {
  const uint64_t id = SpawnMarcher();
  Step();
  const posecast_report* report = nullptr;
  EXPECT_EQ(POSECAST_ON_WORLD(end_step, nullptr, 0, &report), POSECAST_FAILED_PRECONDITION);
  posecast_command late = Command(POSECAST_SET_BOOL, id, "gone");
  late.tick = 3;
  Send(late);
  Step();
  ASSERT_EQ(POSECAST_ON_WORLD(begin_step, &report), POSECAST_OK);
  EXPECT_TRUE(IsAt(CopyItems<posecast_movement>(report->movements).at(0).placement.position, {0, 0, 0.4}));
  EXPECT_EQ(report->failures.count, 1);
  EXPECT_EQ(POSECAST_ON_WORLD(step, &report), POSECAST_FAILED_PRECONDITION);
  EXPECT_EQ(POSECAST_ON_WORLD(begin_step, &report), POSECAST_FAILED_PRECONDITION);
  EXPECT_EQ(POSECAST_ON_WORLD(end_step, &late, 1, &report), POSECAST_INVALID_ARGUMENT);

  std::array corrections = {Command(POSECAST_PLACE, 99), Command(POSECAST_PLACE, id),
                            Command(POSECAST_SET_ROTATION, id)};
  corrections[1].placement = At({1, 2, 3});
  // This is a half turn about the upward axis.
  Store(Direction({0, 1, 0}), corrections[2].placement.rotation);
  ASSERT_EQ(POSECAST_ON_WORLD(end_step, corrections.data(), 3, &report), POSECAST_OK);
  EXPECT_EQ(report->tick, 3);
  const auto failures = CopyItems<posecast_failure>(report->failures);
  ASSERT_EQ(failures.size(), 1);
  EXPECT_EQ(failures[0].character, 99);
  EXPECT_EQ(failures[0].code, POSECAST_NOT_FOUND);
  Step();
  EXPECT_TRUE(IsAt(Get(id).placement.position, {1, 2, 2.8}));
}

TEST_P(CGameServer, StrikesComeInTheSecondHalf) {
  const uint64_t attacker = SpawnMarcher();
  const uint64_t victim = Spawn({.placement = At(kInBladesWay)});
  SendJson(attacker, kWieldSword);
  Step(5);
  const posecast_report* report = nullptr;
  ASSERT_EQ(POSECAST_ON_WORLD(begin_step, &report), POSECAST_OK);
  EXPECT_EQ(report->strikes.count, 0);
  if (remote_ != nullptr) {
    // A game server that has restarted can end the tick with a new handle.
    const posecast_control_options options{.size = sizeof options, .axes = GetParam().axes};
    posecast_control_close(remote_);
    ASSERT_EQ(posecast_control_open(Address().c_str(), world_name_.c_str(), &options, &remote_), POSECAST_OK);
  }
  ASSERT_EQ(POSECAST_ON_WORLD(end_step, nullptr, 0, &report), POSECAST_OK);
  EXPECT_EQ(report->tick, 6);
  const posecast_hit strike = CopyItems<posecast_hit>(report->strikes).at(0);
  EXPECT_EQ(strike.attacker, attacker);
  EXPECT_EQ(strike.character, victim);
  EXPECT_STREQ(strike.weapon, "sword");
  // A sweep's steps are up to 8 cm, which is 0.4 of this tick.
  EXPECT_GE(strike.fraction, 0.49);
  EXPECT_LE(strike.fraction, 0.91);
  EXPECT_TRUE(IsAt(strike.point, {2, 1, 0.92}, 0.01));
  EXPECT_NEAR(strike.distance, Length(1.4), Length(0.01));
}

TEST_P(CGameServer, ARollbackRetractsWhatIsNotConfirmed) {
  for (const bool confirms : {false, true}) {
    ASSERT_EQ(Reopen({}), POSECAST_OK);
    const uint64_t attacker = SpawnMarcher();
    Spawn({.placement = At(kInBladesWay)});
    SendJson(attacker, kWieldSword);
    Step();
    posecast_bytes snapshot{};
    POSECAST_EXPECT_DONE(save_snapshot, 0, &snapshot);
    ASSERT_EQ(Step(5).strikes.count, 1);
    if (confirms) {
      POSECAST_EXPECT_DONE(confirm, 6);
    }

    // This time the attacker stands still, so its beat on tick 4 and its strike do not happen.
    POSECAST_EXPECT_DONE(load_snapshot, 0, snapshot.data, snapshot.size);
    Send(Command(POSECAST_SET_RATE, attacker));
    const auto events = CopyItems<posecast_event>(Step(3).retracted);
    ASSERT_EQ(events.size(), confirms ? 0 : 1);
    for (const posecast_event& event : events) {
      const glm::dvec3 at = Point({1, 2, 3});
      EXPECT_STREQ(event.name, "beat");
      EXPECT_THAT(event.payload,
                  testing::ContainsRegex(absl::Substitute(R"(\[$0(\.0)?,$1(\.0)?,$2)", at.x, at.y, at.z)));
    }
    const auto strikes = CopyItems<posecast_hit>(Step(2).retracted_strikes);
    ASSERT_EQ(strikes.size(), confirms ? 0 : 1);
    for (const posecast_hit& strike : strikes) EXPECT_TRUE(IsAt(strike.point, {2, 1, 0.92}, 0.01));
  }
}

TEST_P(CGameServer, EqualStatesHaveEqualHashes) {
  const uint64_t id = Spawn();
  Step(2);
  const auto hash_of = [&](uint64_t character, uint64_t expected_tick) {
    uint64_t tick = 0;
    uint64_t hash = 0;
    POSECAST_EXPECT_DONE(hash, character, &tick, &hash);
    EXPECT_EQ(tick, expected_tick);
    return hash;
  };
  const uint64_t world = hash_of(0, 2);
  const uint64_t character = hash_of(id, 2);
  EXPECT_NE(world, character);
  posecast_bytes snapshot{};
  POSECAST_EXPECT_DONE(save_snapshot, 0, &snapshot);
  Send(Command(POSECAST_SET_BOOL, id, "go", 1));
  Step();
  EXPECT_NE(hash_of(0, 3), world);
  EXPECT_NE(hash_of(id, 3), character);
  POSECAST_EXPECT_DONE(load_snapshot, 0, snapshot.data, snapshot.size);
  EXPECT_EQ(hash_of(0, 2), world);
  EXPECT_EQ(hash_of(id, 2), character);
  uint64_t unused = 0;
  EXPECT_EQ(POSECAST_ON_WORLD(hash, 99, &unused, &unused), POSECAST_NOT_FOUND);
}

}  // namespace
}  // namespace posecast::test
