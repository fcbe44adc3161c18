// The `wire` benchmark: how many bytes a stream takes, and how far off its poses are.

#include <algorithm>

#include <fmt/core.h>

#include "bench/bench.h"
#include "bench/workloads.h"
#include "harness/pose_distance.h"
#include "harness/streamed_world.h"
#include "harness/worlds.h"
#include "posecast/base/status_macros.h"

namespace posecast::bench {
namespace {

using test::StreamedWorld;
using test::TestSubscriber;

constexpr int kMeasuredCharacters = 200;
constexpr int kSettlingTicks = 30;
constexpr int kMeasuredTicks = 600;

// The size and the error of one kind of stream.
struct Cost {
  double bytes = 0;  // Bytes a character a frame once the stream has settled, including a share of the frame's header.
  double error = 0;  // The worst error from the first frame on, in metres.
};

// The costs of poses in each of the three finest tiers, and of recipes.
struct Costs {
  Cost fine;
  Cost middle;
  Cost coarse;
  Cost recipes;
};

// Streams the world in all four ways for `ticks` ticks, calling `give_input` before each. Fails if a tier exceeds its
// error.
absl::StatusOr<Costs> Measure(World world, int ticks, const std::function<void(StreamedWorld&)>& give_input = nullptr) {
  StreamedWorld venue(std::move(world));
  Costs costs;
  const std::array watchers = {std::pair(&venue.Join(), &costs.fine),
                               std::pair(&venue.Join({{.finest_tier = 1}}), &costs.middle),
                               std::pair(&venue.Join({{.finest_tier = 2}}), &costs.coarse),
                               std::pair(&venue.Join({.encoding = Encoding::kRecipes}), &costs.recipes)};
  const double frames = static_cast<double>(venue.world.characters().size()) * ticks;
  for (int tick = -kSettlingTicks; tick < ticks; ++tick) {
    if (give_input) give_input(venue);
    venue.Tick();
    for (const auto& [watcher, cost] : watchers) {
      cost->error = std::max(cost->error, test::PoseDistance(venue.world, watcher->last()));
      if (tick >= 0) cost->bytes += static_cast<double>(watcher->bytes()) / frames;
      watcher->Forget();
    }
  }
  for (size_t tier = 0; tier < 3; ++tier) {
    if (const double error = watchers[tier].second->error; error > DefaultTiers()[tier].error)
      return absl::InternalError(fmt::format("tier {} is off by {} m", tier, error));
  }
  return costs;
}

absl::StatusOr<Costs> MeasureHero(const std::filesystem::path& graph) {
  POSECAST_ASSIGN(const demo::CharacterAssets assets, LoadHero(graph));
  World world = test::NewWorld(assets.catalog, kTickRate);
  std::vector<test::HeroInput> heroes;
  for (uint32_t i = 0; i < kMeasuredCharacters; ++i) {
    POSECAST_TRY(world.Spawn({assets.graph}).status());
    heroes.emplace_back(assets, i);
  }
  world.Step();
  return Measure(std::move(world), kMeasuredTicks, [&](StreamedWorld& venue) {
    for (size_t i = 0; i < heroes.size(); ++i) {
      for (const Command& command : heroes[i].Next()) venue.Send(venue.world.characters()[i], command);
    }
  });
}

absl::StatusOr<Costs> MeasureClips(const std::filesystem::path& rig) {
  POSECAST_ASSIGN(World world, MakeOneCharacterPerClip(rig));
  double longest = 0;
  for (const RigClip& clip : world.rig(1).clips) longest = std::max(longest, clip.duration());
  // The clips play twice over, so that the seam of each loop is measured too.
  return Measure(std::move(world), static_cast<int>(std::min(2 * longest, 120.0) * kTickRate) + 1);
}

}  // namespace

Figures Wire(const Options& options) {
  POSECAST_ASSIGN(World world, MakeCrowd(options.rig, kMeasuredCharacters));
  POSECAST_ASSIGN(const Costs crowd, Measure(std::move(world), kMeasuredTicks));
  POSECAST_ASSIGN(const Costs hero, MeasureHero(options.graph));
  POSECAST_ASSIGN(const Costs clips, MeasureClips(options.rig));
  const auto worst_mm = [&](Cost Costs::* kind) {
    return 1000 * std::max({(crowd.*kind).error, (hero.*kind).error, (clips.*kind).error});
  };
  std::vector<Figure> figures = {
      {"wire.bytes_1mm", crowd.fine.bytes, "bytes a character a frame on crowd, at 1 mm"},
      {"wire.bytes_5mm", crowd.middle.bytes, "at 5 mm"},
      {"wire.bytes_20mm", crowd.coarse.bytes, "at 20 mm"},
      {"wire.hero_bytes_1mm", hero.fine.bytes, "on hero, at 1 mm, with its root, states and events"},
      {"wire.recipe_bytes", hero.recipes.bytes, "on hero, as recipes, likewise"},
      {"wire.worst_error_mm", worst_mm(&Costs::fine),
       "mm off at worst in the 1 mm tier: on crowd, hero and every clip"},
      {"wire.worst_error_20mm", worst_mm(&Costs::coarse), "in the 20 mm tier"},
      {"wire.recipe_error_mm", worst_mm(&Costs::recipes), "as recipes"}};
  POSECAST_ASSIGN(const std::vector<Figure> times, TimeFrames(options));
  figures.insert(figures.end(), times.begin(), times.end());
  return figures;
}

}  // namespace posecast::bench
