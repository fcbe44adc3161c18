// The history of past ticks, and the containers that find ids and keep events.
#include <random>

#include "harness/worlds.h"
#include "posecast/world/characters/id_search.h"
#include "posecast/world/rollback/event_ring.h"
#include "posecast/world/tick/event_numbering.h"
#include "support/graphs/test_character.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

// Returns the time of clip B in the pose of each item of the list, or -1 for an item that PosePast leaves out.
std::vector<double> TimesAt(const World& world, const std::vector<CharacterAt>& list) {
  std::vector<double> times(list.size(), -1);
  const absl::Status status = world.PosePast(list, [&](std::span<const uint32_t> which, PoseBatch& poses) {
    const int probe = poses.skeleton().Find("b").value_or(0);
    for (int i = 0; i < poses.size(); ++i) times[which[i]] = poses.Local(i, probe).translation.x;
  });
  EXPECT_THAT(status, IsOk());
  return times;
}

TEST(History, PosesEachCharacterAtATickOfItsOwnWhileOthersComeAndGo) {
  World world = NewWorld(PuppetFolder(R"("pose": "B")").Load(), 10);
  // Forty characters appear on each tick, and every third one leaves two ticks later.
  const auto first_tick = [](CharacterId id) { return 1 + (id - 1) / 40; };
  for (uint64_t tick = 1; tick <= 15; ++tick) {
    for (int i = 0; i < 40; ++i) ASSERT_THAT(world.Spawn({"main"}), IsOk());
    for (const CharacterId id : world.characters()) {
      if (id % 3 != 0 || first_tick(id) + 2 != tick) continue;
      ASSERT_THAT(world.Despawn(id), IsOk());
    }
    world.Step();
  }
  std::vector<CharacterAt> list;
  std::vector<double> expected;
  for (CharacterId id = 1; id <= 610; ++id) {
    const uint64_t tick = 5 + id * 7 % 11;
    const bool was_there = tick >= first_tick(id) && (id % 3 != 0 || tick < first_tick(id) + 2);
    list.push_back({id, tick});
    expected.push_back(was_there ? 0.1 * static_cast<double>(tick - first_tick(id)) : -1);
  }
  EXPECT_THAT(TimesAt(world, list), testing::Pointwise(testing::DoubleNear(kPoseTolerance), expected));
}

TEST(History, RefusesToPoseATickThatItDoesNotHave) {
  TestCharacter actor(R"("pose": "B")");
  World& world = actor.Step(29).world();
  const auto pose_at = [&](uint64_t tick) {
    return world.PosePast({{{actor.id(), tick}}}, [](auto /*which*/, auto& /*poses*/) {});
  };
  world.BeginTick();
  EXPECT_THAT(pose_at(20), IsOk()) << "a whole second, even in the middle of a tick";
  EXPECT_THAT(pose_at(19), Fails(absl::StatusCode::kOutOfRange, "has ticks 20 to 30"));
  EXPECT_THAT(pose_at(31), Fails(absl::StatusCode::kOutOfRange, "tick 31"));
}

TEST(History, HasThePoseOfACharacterWhereItWasCorrectedTo) {
  TestCharacter actor(R"("parameters": {"goal": {"type": "target"}},
      "pose": {"two_bone_ik": {"pose": {"rest": {}}, "joint": "hand", "target": "goal"}})");
  World& world = actor.Set("goal", Target{Target::Space::kWorld, {0.6, 1.3, 0.2}}).world();
  world.BeginTick();
  ASSERT_THAT(world.Correct({actor.id(), {{{0.1, 0, 0}}}}), IsOk());
  world.EndTick();
  EXPECT_THAT(actor.Joint("hand").translation, IsAt(0.5, 1.3, 0.2));
}

TEST(Ids, AreFoundWhereABinarySearchFindsThem) {
  for (unsigned kept = 0; kept < 1 << 8; ++kept) {
    std::vector<CharacterId> ids;
    for (CharacterId id = 1; id <= 8; ++id) {
      if ((kept >> (id - 1) & 1) != 0) ids.push_back(id);
    }
    for (CharacterId id = 0; id <= 9; ++id) {
      ASSERT_EQ(world_internal::LowerBoundOfId(id, ids.size(), [&](size_t index) { return ids.at(index); }),
                std::ranges::lower_bound(ids, id) - ids.begin());
    }
  }
}

TEST(EventRing, GivesBackEachListHoweverOftenOthersAreReplaced) {
  const EventType type(EventKind::kCue, "step", "Walk");
  const std::string slot = "held";
  const auto parts = [](const WorldEvent& e) {
    return std::tuple(e.type, e.slot, e.phase, e.weight, e.fraction, e.character, e.index, e.parent);
  };
  std::mt19937 random(1);
  world_internal::EventRing ring(7);
  std::array<std::vector<WorldEvent>, 7> lists;
  for (size_t turn = 0; turn < 500; ++turn) {
    const size_t list = turn % 3 == 0 ? random() % 7 : turn % 7;
    std::vector<WorldEvent>& events = lists[list];
    events.resize(random() % (turn % 50 == 0 ? 400 : 40));
    CharacterId character = 1;
    for (WorldEvent& event : events) {
      character += random() % 9 == 0 ? random() % 20'000 : random() % 2;
      event = {{&type, random() % 5 == 0 ? &slot : nullptr, static_cast<EventPhase>(1 + random() % 3),
                0.25f * (random() % 5), 0.5f},
               character,
               0,
               random() % 5 == 0 ? random() : 0};
    }
    Renumber(events);
    ring.Set(list, events);
    for (size_t each = 0; each < lists.size(); ++each)
      ASSERT_TRUE(std::ranges::equal(ring.Get(each), lists[each], {}, parts, parts)) << turn;
  }
}

}  // namespace
}  // namespace posecast::test
