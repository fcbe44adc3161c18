// The `hits` benchmark: the time of a rewound ray, and how exactly a rewind matches what a client saw.
#include <cmath>

#include <fmt/core.h>

#include "bench/bench.h"
#include "bench/workloads.h"
#include "harness/rewind_error.h"
#include "posecast/base/status_macros.h"

namespace posecast::bench {
namespace {

constexpr int kRaysATick = 200;
constexpr int kRayRounds = 61;
constexpr double kSpacing = 3;

// A crowd on a grid, and rays to cast into it. Each ray goes from one character's eyes towards another up to 30 m away,
// at a random past moment.
class ShootingRange {
 public:
  explicit ShootingRange(World world)
      : world_(std::move(world)), side_(static_cast<int>(std::sqrt(world_.characters().size()))) {
    for (const CharacterId id : world_.characters()) {
      const glm::dvec3 cell(glm::ivec3((id - 1) % side_, 0, (id - 1) / side_));
      world_.Send(id, {{Place{{kSpacing * (cell + glm::dvec3(RandomFraction(), 0, RandomFraction()) / 2.0)}, true}}})
          .IgnoreError();
    }
    for (int tick = 0; tick < 40; ++tick) Prepare();
    Shoot();
  }

  // Runs a tick, and makes new rays.
  void Prepare() {
    world_.Step();
    queries_.clear();
    while (queries_.size() < kRaysATick) {
      const glm::ivec2 from = glm::dvec2(RandomFraction(), RandomFraction()) * static_cast<double>(side_);
      const glm::ivec2 to =
          glm::clamp(from + glm::ivec2(glm::dvec2(RandomFraction(), RandomFraction()) * 15.0) - 7, 0, side_ - 1);
      if (from == to) continue;
      const glm::dvec3 eye = world_.placement(IdAt(from)).position + glm::dvec3(0, 1.6, 0);
      const glm::dvec3 aim = world_.placement(IdAt(to)).position +
                             glm::dvec3(RandomFraction() - 0.5, 0.8 + RandomFraction(), RandomFraction() - 0.5);
      queries_.push_back({Ray{eye, aim - eye, 100}, SecondsAgo{RandomFraction()}, {.ignore = {IdAt(from)}}});
    }
  }

  // Casts the rays. This is the part that is measured.
  void Shoot() {
    for (const HitQuery& query : queries_) hits_ += world_.FindHits(query).value().size();
    rays_ += queries_.size();
  }

  double share_that_hit() const { return static_cast<double>(hits_) / static_cast<double>(rays_); }

 private:
  // Returns a random number from 0 to 1.
  double RandomFraction() { return std::uniform_real_distribution(0.0, 1.0)(random_); }
  CharacterId IdAt(const glm::ivec2& cell) const { return 1 + cell.x + cell.y * side_; }

  World world_;
  int side_;
  std::mt19937 random_{1};
  std::vector<HitQuery> queries_;
  size_t hits_ = 0;
  size_t rays_ = 0;
};

}  // namespace

Figures Hits(const Options& options) {
  POSECAST_ASSIGN(World few, MakeCrowd(options.rig, 100));
  POSECAST_ASSIGN(World many, MakeCrowd(options.rig, 10'000));
  ShootingRange small(std::move(few));
  ShootingRange large(std::move(many));
  const std::vector<double> times = TimeInterleaved(
      {[&] { small.Prepare(); }, [&] { small.Shoot(); }, [&] { large.Prepare(); }, [&] { large.Shoot(); }}, kRayRounds);

  POSECAST_ASSIGN(const demo::CharacterAssets assets, LoadHero(options.graph));
  double error = 0;
  for (const double rate : {30, 60}) {
    for (const double round_trip : {0.0, 0.1, 0.25})
      error = std::max(error, test::RewindError(assets, rate, round_trip, static_cast<int>(2.5 * rate)));
  }
  return std::vector<Figure>{
      {"hits.ray_ns_100", times[1] / kRaysATick, "ns for a rewound ray among 100 characters"},
      {"hits.ray_ns_10000", times[3] / kRaysATick, "among 10,000, with its share of building the index"},
      {"hits.hit_percent", 100 * large.share_that_hit(), "% of those hit someone"},
      {"hits.rewind_error_mm", 1000 * error, "mm from what a real client showed of a hero, at worst"}};
}

}  // namespace posecast::bench
