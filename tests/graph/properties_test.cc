#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "support/graphs/random_graph.h"
#include "support/graphs/test_character.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

constexpr uint32_t kSeeds = 60;

TestCharacter RandomActor(RandomGraphs& random) {
  const PuppetFolder folder("", random.Rig());
  random.WriteGraphs(folder);
  return TestCharacter(folder, {"main"}, 20);
}

void Disturb(TestCharacter& actor, RandomGraphs& random) {
  actor.Send(random.Input());
  if (random.Below(4) == 0) actor.Try(random.Interruption()).IgnoreError();
}

TEST(AnyGraph, GivesUnitRotationsAndNoNan) {
  for (uint32_t seed = 0; seed < kSeeds; ++seed) {
    RandomGraphs random(seed);
    TestCharacter actor = RandomActor(random);
    for (int tick = 0; tick < 100; ++tick) {
      Disturb(actor, random);
      if (tick % 25 == 24) actor.Set("x", tick % 2 == 0 ? 1e300 : -1e300);
      for (const Transform& joint : actor.Step().Pose()) {
        ASSERT_NEAR(glm::length(joint.rotation), 1, 1e-4) << "seed " << seed << ", tick " << tick;
        ASSERT_TRUE(std::isfinite(glm::length(joint.translation) + glm::length(joint.scale))) << "seed " << seed;
      }
      ASSERT_NEAR(glm::length(actor.placement().rotation), 1, 1e-9) << "seed " << seed;
      ASSERT_TRUE(std::isfinite(glm::length(actor.placement().position))) << "seed " << seed;
    }
  }
}

TEST(AnyGraph, IsNeverInAStateThatASnapshotWouldBeRefusedFor) {
  for (uint32_t seed = 0; seed < kSeeds; ++seed) {
    RandomGraphs random(seed);
    TestCharacter actor = RandomActor(random);
    for (int tick = 0; tick < 60; ++tick) {
      Disturb(actor, random);
      if (tick % 25 == 24) actor.Set("x", tick % 2 == 0 ? 1e300 : -1e300);
      World& world = actor.Step().world();
      ASSERT_THAT(world.LoadSnapshot(world.SaveSnapshot().value()), IsOk()) << "seed " << seed << ", tick " << tick;
    }
  }
}

// Counts the windows of each name that have begun and not ended.
class WindowCounts {
 public:
  // Returns false if a window ended that was not open.
  bool Add(const std::vector<Event>& events) {
    return std::ranges::all_of(events, [&](const Event& event) {
      begun += event.phase == EventPhase::kBegin ? 1 : 0;
      if (event.phase != EventPhase::kPoint) open_[event.name] += event.phase == EventPhase::kBegin ? 1 : -1;
      return open_[event.name] >= 0;
    });
  }

  bool AreExactly(const std::vector<OpenWindow>& windows) const {
    std::map<std::string, int> left = open_;
    for (const OpenWindow& window : windows) left[window.name] -= window.kind == EventKind::kId ? 0 : 1;
    return std::ranges::all_of(left, [](const auto& entry) { return entry.second == 0; });
  }

  int begun = 0;

 private:
  std::map<std::string, int> open_;
};

TEST(AnyGraph, EndsEachWindowThatItBeginsExactlyOnce) {
  WindowCounts counts;
  for (uint32_t seed = 0; seed < kSeeds; ++seed) {
    RandomGraphs random(seed);
    TestCharacter actor = RandomActor(random);
    for (int tick = 0; tick < 150; ++tick) {
      ASSERT_TRUE(counts.Add(actor.Events()) && counts.AreExactly(actor.Get().windows))
          << "seed " << seed << ", tick " << tick;
      Disturb(actor, random);
      if (random.Below(8) == 0) actor.Try(Play{"machine0", "b"}).IgnoreError();
      actor.Step();
    }
    ASSERT_TRUE(counts.Add(actor.Events()));
    ASSERT_THAT(actor.world().Despawn(actor.id()), IsOk());
    ASSERT_TRUE(counts.Add(actor.Step().Events()) && counts.AreExactly({})) << "seed " << seed;
  }
  EXPECT_GT(counts.begun, 1000);
}

// With time stopped, nothing but a jump could move a joint.
TEST(AnyGraph, DoesNotJumpWhenAFadeIsInterruptedOrAFadingStateEnteredAgain) {
  int fades_interrupted = 0;
  for (uint32_t seed = 0; seed < kSeeds; ++seed) {
    RandomGraphs random(seed);
    TestCharacter actor = RandomActor(random);
    for (int round = 0; round < 40; ++round) {
      actor.Send(random.Input()).Send(SetRate{1}).Step(2 + random.Below(3));
      const std::vector<Transform> before = actor.Send(SetRate{0}).Step().Pose();
      fades_interrupted += actor.Get().machines.at(0).transition ? 1 : 0;
      actor.Try(random.Interruption()).IgnoreError();
      const std::vector<Transform> after = actor.Step().Pose();
      for (size_t joint = 0; joint < before.size(); ++joint) {
        ASSERT_THAT(after[joint].translation, IsWithin(1e-4, before[joint].translation))
            << "seed " << seed << ", round " << round;
        ASSERT_THAT(after[joint].rotation, IsRotation(before[joint].rotation))
            << "seed " << seed << ", round " << round;
      }
    }
  }
  EXPECT_GT(fades_interrupted, 500);
}

TEST(AnyClip, HasTheSameEventsAndRootMotionAtEveryTickRate) {
  for (uint32_t seed = 0; seed < kSeeds; ++seed) {
    RandomGraphs random(seed);
    const PuppetFolder folder("", random.Rig());
    build::Clip clip(std::array{"A", "C", "Travel", "Turn"}[seed % 4]);
    clip.Speed(random.Between(0.1, seed % 5 == 0 ? 40 : 3)).Reverse(random.Below(3) == 0).Loop(random.Below(4) > 0);
    const build::Pose pose = seed % 3 == 0 ? build::Pose(build::Blend(clip, "Bend", 0)) : build::Pose(clip);
    folder.Write("main.graph.json", build::Graph("puppet.rig.json").Pose(pose).ToJson());
    const auto catalog = folder.Load();

    const auto run = [&](int tick_rate) {
      TestCharacter actor(catalog, {"main"}, tick_rate);
      std::map<std::pair<std::string, EventPhase>, int> counts;
      for (int tick = 0; tick < tick_rate * 13 / 4; ++tick) {
        for (const Event& event : actor.Step().Events()) ++counts[{event.name, event.phase}];
      }
      return std::pair(counts, actor.placement());
    };
    const auto [counts, placement] = run(20);
    for (const int tick_rate : {60, 128}) {
      const auto [other_counts, other] = run(tick_rate);
      EXPECT_EQ(other_counts, counts) << "seed " << seed << " at " << tick_rate;
      EXPECT_THAT(other.position, IsWithin(1e-6, placement.position)) << "seed " << seed << " at " << tick_rate;
      EXPECT_THAT(other.rotation, IsRotation(placement.rotation)) << "seed " << seed << " at " << tick_rate;
    }
  }
}

// Each loop lasts 1 s, and a tick of a third of a second is no number that a double holds.
TEST(AnyLoop, KeepsItsPeriodAfterThirtyDays) {
  constexpr int kTicksInASecond = 3;
  constexpr int kRate = 8;
  constexpr int kSeconds = 30 * 24 * 3600;
  TestCharacter actor(PuppetFolder(R"("sync_groups": {"g": {}}, "pose": {"layers": {"base": "A", "layers": [
      {"weight": 0.5, "pose": {"blend": {"from": "C", "to": "B", "by": "1 / 3"}}}, {"weight": 0.5, "pose": {"clip": {"name": "D"}, "sync_group": "g"}}]}})",
                                   R"("clips": {"A": {"tracks": [{"events": [{"time": 0.5, "cue": "beat"}]}]}})"),
                      {"main"}, kTicksInASecond);
  actor.Send(SetRate{kRate});
  size_t beats = 0;
  for (int tick = 0; tick < kSeconds / kRate * kTicksInASecond; ++tick) {
    actor.world().Step();
    beats += actor.world().events().size();
  }
  EXPECT_EQ(beats, kSeconds);
  actor.Send(SetRate{1}).Step();
  EXPECT_NEAR(actor.Time('A'), 1.0 / 3, kPoseTolerance);
  EXPECT_NEAR(actor.Time('B'), 2.0 / 3, kPoseTolerance);
  EXPECT_NEAR(actor.Time('D'), 1.0 / 3, kPoseTolerance);
}

}  // namespace
}  // namespace posecast::test
