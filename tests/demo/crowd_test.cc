// The demo's crowd: its characters walk around, stay together, and plant their feet.
#include <algorithm>
#include <cmath>

#include "harness/temp_folder.h"
#include "harness/worlds.h"
#include "posecast/demo/crowd.h"
#include "posecast/ragdoll/physics.h"
#include "support/graphs/test_character.h"
#include "support/matchers.h"
#include "support/models/figure_writer.h"

namespace posecast::test {
namespace {

constexpr int kCrowdSize = 9;
constexpr int kCrowdTickRate = 30;
constexpr int kCrowdSeconds = 90;

double MetresOverGround(const glm::dvec3& from, const glm::dvec3& to) {
  return std::hypot(to.x - from.x, to.z - from.z);
}

// What a crowd did, as its world's Locate tells it.
struct CrowdRecord {
  std::vector<double> paths = std::vector<double>(kCrowdSize);  // The metres that each character went.
  double furthest = 0;                                          // The most metres that any was from its start.
  double sharpest_turn = 0;                                     // In degrees a tick.
  // For each tick on which a character went at over 0.5 m/s, how far its stillest foot moved, over how far it did.
  std::vector<double> slips;

  double MedianSlip() {
    std::ranges::sort(slips);
    return slips.at(slips.size() / 2);
  }
};

// Plays a crowd, and steers each character once in `interval` ticks.
CrowdRecord PlayCrowd(const std::optional<demo::CharacterAssets>& loaded, double falls = 0, int interval = 1) {
  const demo::CharacterAssets assets = loaded.value_or(demo::CharacterAssets());
  if (assets.catalog == nullptr) throw std::runtime_error("the character did not load");
  World world = NewWorld(assets.catalog, {.tick_rate = kCrowdTickRate}, {CallersThread, MakePhysics()});
  demo::Crowd crowd(assets, kCrowdSize, falls);
  const std::vector<NewCharacter> spawns = crowd.Spawns();
  for (const NewCharacter& spawn : spawns) EXPECT_THAT(world.Spawn(spawn), IsOk());

  CrowdRecord record;
  std::vector<Location> before(kCrowdSize);
  for (int tick = 0; tick < kCrowdSeconds * kCrowdTickRate; ++tick) {
    world.Step();
    for (size_t i = 0; i < kCrowdSize; ++i) {
      const CharacterId id = world.characters()[i];
      const Location now = world.Locate({.character = id, .joints = {"foot_l", "foot_r"}}).value();
      if (tick % interval == 0) {
        EXPECT_THAT(world.Send(id, crowd.Steer(i, now.placement, 1.0 * tick / kCrowdTickRate)), IsOk());
      }
      const Location last = std::exchange(before[i], now);
      if (tick == 0) continue;

      const double step = MetresOverGround(last.placement.position, now.placement.position);
      record.paths[i] += step;
      record.furthest =
          std::max(record.furthest, MetresOverGround(spawns[i].placement.position, now.placement.position));
      const double cosine = std::min(std::abs(glm::dot(last.placement.rotation, now.placement.rotation)), 1.0);
      record.sharpest_turn = std::max(record.sharpest_turn, glm::degrees(2 * std::acos(cosine)));
      const double stillest = std::min(MetresOverGround(last.joints[0].position, now.joints[0].position),
                                       MetresOverGround(last.joints[1].position, now.joints[1].position));
      if (step * kCrowdTickRate > 0.5) record.slips.push_back(stillest / step);
    }
  }
  return record;
}

// Expects that each character went a good way, within 12 m of its start, and turned at under 180 degrees a second.
void ExpectWandering(const CrowdRecord& record) {
  EXPECT_THAT(record.paths, testing::Each(testing::Gt(20)));
  EXPECT_GT(record.furthest, 4);
  EXPECT_LT(record.furthest, 12);
  EXPECT_LT(record.sharpest_turn, 180.0 / kCrowdTickRate);
}

std::optional<demo::CharacterAssets> TravellingMannequin() {
  Diagnostics diagnostics;
  return demo::LoadMannequin(diagnostics, demo::GaitMotion::kTravelling);
}

TEST(DemoCrowd, MannequinsWanderWithTheirFeetPlanted) {
  CrowdRecord record = PlayCrowd(TravellingMannequin());
  ExpectWandering(record);
  EXPECT_LT(record.MedianSlip(), 0.25);
}

TEST(DemoCrowd, StaysTogetherThroughFallsAndWhenSeldomSteered) {
  ExpectWandering(PlayCrowd(TravellingMannequin(), 0.05));
  EXPECT_LT(PlayCrowd(TravellingMannequin(), 0, kCrowdTickRate).furthest, 16);
}

TEST(DemoCrowd, LeavesTheMannequinsOwnFilesOnTheSpot) {
  Diagnostics diagnostics;
  const auto catalog = demo::LoadMannequin(diagnostics).value_or(demo::CharacterAssets()).catalog;
  TestCharacter actor(catalog, {"mannequin"}, kCrowdTickRate);
  EXPECT_EQ(actor.Set("forward", 2.0).Step(kCrowdTickRate).placement().position, glm::dvec3(0.0));
}

// The parameters are the file that the demo is given, and the metres that the hips travel in a cycle of the walk.
class DemoCrowdOf : public testing::TestWithParam<std::pair<std::string, double>> {};

TEST_P(DemoCrowdOf, WandersWithItsFeetPlanted) {
  const auto& [file, metres] = GetParam();
  FigureWriter person = FigureWriter::Person();
  person.AddClip("Idle", 2, {{"spine", {}, [](double u) { return glm::angleAxis(u * (1 - u), glm::dvec3(1, 0, 0)); }}});
  person.AddClip("Walk", 1, FigureWriter::Gait(metres));
  const TempFolder folder;
  folder.Write("hero.gltf", person.Gltf());
  folder.Write("hero.rig.json", R"({"model": "hero.gltf"})");
  folder.Write("hero.graph.json", R"({"rig": "hero.rig.json", "parameters": {"go": {"type": "bool"}},
      "pose": {"blend": {"from": "Idle", "to": "Walk", "by": "go ? 1 : 0"}}})");
  Diagnostics diagnostics;
  CrowdRecord record =
      PlayCrowd(demo::LoadUsersCharacter(folder.path() / file, diagnostics, demo::GaitMotion::kTravelling));
  ExpectWandering(record);
  EXPECT_LT(record.MedianSlip(), 0.25);
}

INSTANTIATE_TEST_SUITE_P(AUsersFile, DemoCrowdOf,
                         testing::Values(std::pair("hero.gltf", 0.0), std::pair("hero.gltf", 1.3),
                                         std::pair("hero.rig.json", 0.0), std::pair("hero.graph.json", 0.0)));

}  // namespace
}  // namespace posecast::test
