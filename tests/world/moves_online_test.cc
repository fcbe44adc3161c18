// With warping, inertial fades, footwork and aiming all running, the server rewinds to what a client has shown.
#include "harness/streamed_world.h"
#include "posecast/playback/playback.h"
#include "support/graphs/athlete.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

constexpr const char* kEveryMove = R"j(
    "parameters": {"foe": {"type": "target"}, "velocity": {"type": "vector"}, "to_stop": {"type": "float"}},
    "pose": {"aim": {"target": "foe", "socket": "muzzle", "chain": ["spine", "chest"], "grip": "hand_l",
      "pose": {"foot_lock": {"hips": "hips", "feet": ["foot_l", "foot_r"], "pose": {"machine": {"initial": "walk", "states": {
        "walk": {"pose": {"stride": {"pose": "Walk", "velocity": "velocity", "hips": "hips", "feet": ["foot_l", "foot_r"], "spine": ["spine"]}}},
        "cut": {"pose": {"warp": {"pose": "SwordSwing", "window": "lunge", "to": "foe", "face": true, "stop_short": 1, "max_stretch": 1}}},
        "stop": {"pose": {"clip": {"name": "Roll", "distance_to": "to_stop"}}}}}}}}}})j";

TEST(MovesOnline, RewoundHitboxesAreWithinThreeMillimetresOfAClients) {
  constexpr double kRate = 30;
  const auto catalog = AthleteFolder(kEveryMove).Load();
  for (const Encoding encoding : {Encoding::kPoses, Encoding::kRecipes}) {
    StreamedWorld venue(catalog, {.tick_rate = kRate});
    const CharacterId id = venue.Spawn();
    TestSubscriber& watcher = venue.Join({.encoding = encoding, .recipe_version = kRecipeVersion});
    Playback playback({.min_delay_seconds = 0.1});
    double worst = 0;
    int compared = 0;
    for (int tick = 0; tick < 300; ++tick) {
      const Placement at = venue.world.tick() > 0 ? venue.world.placement(id) : Placement{};
      const glm::dvec3 velocity = Turn(80 * std::sin(tick / 17.0), kY) * (1.7 * kZ);
      venue.Send(id, SetParameter{"velocity", velocity});
      venue.Send(id, SetParameter{"to_stop", std::max(80 - tick % 100, 0) / 20.0});
      venue.Send(id, SetParameter{"foe", InWorld(at.position + Turn(tick, kY) * glm::dvec3(0, 1.5, 3))});
      if (tick % 100 < 40)
        venue.Send(id, Place{{at.position + at.rotation * velocity / kRate, at.rotation * Turn(1, kY)}});
      // The three fades at ticks 60 to 66 interrupt each other.
      for (const auto& [when, state] : {std::pair{40, "cut"}, {60, "stop"}, {63, "cut"}, {66, "stop"}, {90, "walk"}}) {
        if (tick % 100 == when) venue.Send(id, Play{"main", state, 0.3, FadeKind::kInertial});
      }
      venue.Tick();
      playback.Add(watcher.TakeLast(), 0);
      for (const double part : {0.37, 0.63}) {
        const Character* shown = playback.Advance(part / kRate).Find(id);
        if (shown == nullptr) continue;
        const Location rewound =
            venue.world.Locate({.character = id, .when = shown->moment(), .hitboxes = true}).value();
        for (size_t i = 0; i < rewound.hitboxes.size(); ++i, ++compared) {
          const glm::dvec3 seen = shown->TransformOf(shown->rig().hitboxes[i])[3];
          worst = std::max(worst, glm::distance(seen, rewound.hitboxes[i].position));
        }
      }
    }
    EXPECT_GT(compared, 5000);
    EXPECT_LT(worst, 0.003);
    RecordProperty(encoding == Encoding::kPoses ? "poses_mm" : "recipes_mm", std::to_string(1000 * worst));
  }
}

TEST(MovesOnline, AClientThatCannotRunTheirRecipesIsToldSo) {
  StreamedWorld venue(AthleteFolder(kEveryMove).Load(), {});
  venue.Send(venue.Spawn(), SetParameter{"foe", InWorld({0, 1, 5})});
  const TestSubscriber& watcher = venue.Join({.encoding = Encoding::kRecipes, .recipe_version = 1});
  venue.Tick(3);
  EXPECT_EQ(watcher.closed.code(), absl::StatusCode::kFailedPrecondition);
}

}  // namespace
}  // namespace posecast::test
