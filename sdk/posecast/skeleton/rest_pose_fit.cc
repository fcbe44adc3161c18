#include "posecast/skeleton/rest_pose_fit.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <optional>
#include <random>
#include <tuple>
#include <vector>

#include <glm/gtc/quaternion.hpp>

namespace posecast::internal {
namespace {

// With a quarter of the joints in agreement, this many random triples all miss them once in seven million skeletons.
constexpr int kFitTrials = 1000;
// The share of the weight that must agree with a fit.
constexpr double kMinConsensus = 0.25;

using Triple = std::array<RestPoint, 3>;

struct Similarity {
  glm::dvec3 operator()(const glm::dvec3& point) const { return axes * point * scale + offset; }

  glm::dmat3 axes{1.0};  // A rotation, which may also mirror.
  double scale = 1;
  glm::dvec3 offset{0.0};
};

// Returns the 24 rotations that take axes to axes. Those that keep +Y up come first, and then the smaller ones.
std::vector<glm::dmat3> QuarterTurns() {
  const std::array<glm::dvec3, 6> directions = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {-1, 0, 0}, {0, -1, 0}, {0, 0, -1}}};
  std::vector<glm::dmat3> turns;
  for (const glm::dvec3& x : directions) {
    for (const glm::dvec3& y : directions) {
      if (glm::dot(x, y) == 0) turns.emplace_back(x, y, glm::cross(x, y));
    }
  }
  std::ranges::sort(turns, std::greater(), [](const glm::dmat3& turn) {
    // The first two axes break ties, so that the order is the same on every platform.
    const glm::dvec3 digits(1, 2, 3);
    return std::tuple(turn[1].y == 1, turn[0].x + turn[1].y + turn[2].z, glm::dot(turn[0], digits),
                      glm::dot(turn[1], digits));
  });
  return turns;
}

// Returns three points that are far apart in the rig: the two ends of a long line, and the point farthest from it.
Triple WidestTriple(std::span<const RestPoint> points) {
  const auto farthest_from = [&](const RestPoint& from) {
    return std::ranges::max(points, {}, [&](const RestPoint& point) { return glm::distance(point.rig, from.rig); });
  };
  const RestPoint a = farthest_from(points.front());
  const RestPoint b = farthest_from(a);
  return {a, b, std::ranges::max(points, {}, [&](const RestPoint& point) {
            return glm::length(glm::cross(b.rig - a.rig, point.rig - a.rig));
          })};
}

// Fits by random sample consensus. Three joints that agree give the similarity to within rounding, so there is nothing
// for least squares to improve.
class Fitter {
 public:
  explicit Fitter(const FitSettings& settings) : tolerance_(settings.tolerance) {
    const double scale = glm::length(settings.axes[0]);
    expected_ = {settings.axes / scale, scale, settings.origin};
    handedness_ = glm::determinant(settings.axes) < 0 ? -1 : 1;
  }

  RestPoseFit Fit(std::span<const RestPoint> points) const {
    if (points.empty()) return ToFit(expected_, false);
    // Importers keep the model's origin, so it can stand in for a joint when the joints lie on one line.
    const bool is_off_origin = std::ranges::any_of(points, [&](const RestPoint& point) {
      return glm::distance(point.engine, expected_.offset) > tolerance_ * expected_.scale;
    });
    if (is_off_origin && IsLine(WidestTriple(points))) {
      std::vector<RestPoint> with_origin(points.begin(), points.end());
      with_origin.push_back({.engine = expected_.offset});
      if (const std::optional<RestPoseFit> fit = FitAll(with_origin)) return *fit;
    }
    if (const std::optional<RestPoseFit> fit = FitAll(points)) return *fit;
    if (const std::optional<RestPoseFit> fit = FitMost(points)) return *fit;
    return ToFit(FitRoughly(points), false);
  }

 private:
  static RestPoseFit ToFit(const Similarity& similarity, bool is_determined) {
    glm::dmat4 matrix(similarity.axes * similarity.scale);
    matrix[3] = glm::dvec4(similarity.offset, 1);
    return {matrix, is_determined};
  }

  bool IsLine(const Triple& triple) const {
    const glm::dvec3 line = triple[1].rig - triple[0].rig;
    return glm::length(line) <= tolerance_ ||
           glm::length(glm::cross(line, triple[2].rig - triple[0].rig)) <= tolerance_ * glm::length(line);
  }

  bool Agrees(const Similarity& similarity, const RestPoint& point) const {
    return glm::distance(similarity(point.rig), point.engine) <= tolerance_ * similarity.scale;
  }

  // Returns axes that take the rig's `line` to the engine's unit `direction`, and are otherwise as expected.
  glm::dmat3 AxesAlong(const glm::dvec3& line, const glm::dvec3& direction) const {
    for (const glm::dmat3& turn : quarter_turns_) {
      if (glm::distance(expected_.axes * turn * line, direction * glm::length(line)) <= tolerance_)
        return expected_.axes * turn;
    }
    return glm::mat3_cast(glm::dquat(glm::normalize(expected_.axes * line), direction)) * expected_.axes;
  }

  // Returns the similarity that matches the triple's first two points and the plane of its third, if there is one.
  std::optional<Similarity> Through(const Triple& triple, double handedness) const {
    const auto& [a, b, c] = triple;
    Similarity result = expected_;
    if (const double length = glm::distance(a.rig, b.rig); length > tolerance_) {
      result.scale = glm::distance(a.engine, b.engine) / length;
      if (!std::isnormal(result.scale)) return std::nullopt;
      const glm::dvec3 rig_x = glm::normalize(b.rig - a.rig);
      const glm::dvec3 engine_x = glm::normalize(b.engine - a.engine);
      if (IsLine(triple)) {
        result.axes = AxesAlong(b.rig - a.rig, engine_x);
      } else {
        const glm::dvec3 engine_normal = glm::cross(engine_x, c.engine - a.engine);
        if (glm::length(engine_normal) <= tolerance_ * result.scale / 2) return std::nullopt;
        const glm::dvec3 rig_z = glm::normalize(glm::cross(rig_x, c.rig - a.rig));
        const glm::dvec3 engine_z = glm::normalize(engine_normal);
        result.axes = glm::dmat3(engine_x, glm::cross(engine_z, engine_x), engine_z * handedness) *
                      glm::transpose(glm::dmat3(rig_x, glm::cross(rig_z, rig_x), rig_z));
      }
    }
    result.offset = a.engine - result.axes * a.rig * result.scale;
    return result;
  }

  // Returns the fit that every point agrees with, if there is one.
  std::optional<RestPoseFit> FitAll(std::span<const RestPoint> points) const {
    const Triple triple = WidestTriple(points);
    for (const double handedness : {handedness_, -handedness_}) {
      const std::optional<Similarity> similarity = Through(triple, handedness);
      if (similarity && std::ranges::all_of(points, [&](const RestPoint& point) { return Agrees(*similarity, point); }))
        return ToFit(*similarity, !IsLine(triple));
    }
    return std::nullopt;
  }

  // Returns whether the axes differ from the expected ones only by quarter turns and mirrors, as importers' do.
  bool IsAxisAligned(const glm::dmat3& axes) const {
    const glm::dmat3 turn = glm::transpose(expected_.axes) * axes;
    const auto is_axis = [](const glm::dvec3& v) { return std::abs(v.x) + std::abs(v.y) + std::abs(v.z) < 1.01; };
    return is_axis(turn[0]) && is_axis(turn[1]);
  }

  // Returns the fit that the most weight agrees with, if that is enough.
  std::optional<RestPoseFit> FitMost(std::span<const RestPoint> points) const {
    double total = 0;
    for (const RestPoint& point : points) total += point.weight;
    std::optional<Similarity> best;
    double best_score = 0;
    std::vector<RestPoint> best_points;
    std::vector<RestPoint> agreeing;
    // The standard fixes this generator's sequence, so every platform finds the same fit.
    std::minstd_rand random;
    const auto any_point = [&] { return points[random() % points.size()]; };
    for (int trial = 0; trial < kFitTrials; ++trial) {
      const Triple triple = {any_point(), any_point(), any_point()};
      for (const double handedness : {handedness_, -handedness_}) {
        const std::optional<Similarity> similarity = Through(triple, handedness);
        if (!similarity) continue;
        agreeing.clear();
        double weight = 0;
        for (const RestPoint& point : points) {
          if (!Agrees(*similarity, point)) continue;
          agreeing.push_back(point);
          weight += point.weight;
        }
        // Any two points agree with some similarity, so they show nothing.
        if (agreeing.size() < 3 || weight < kMinConsensus * total) continue;
        // A limb that was re-posed agrees with itself too, but seldom along the axes.
        const double score = IsAxisAligned(similarity->axes) ? 2 * weight : weight;
        if (score <= best_score) continue;
        best = similarity;
        best_score = score;
        best_points = agreeing;
      }
    }
    if (!best) return std::nullopt;
    return FitAll(best_points).value_or(ToFit(*best, !IsLine(WidestTriple(best_points))));
  }

  // Returns the quarter turn and scale that suit a skeleton of other proportions best. The origin stays, so that the
  // feet stay on the ground.
  Similarity FitRoughly(std::span<const RestPoint> points) const {
    RestPoint centre;
    for (const RestPoint& point : points) {
      centre.rig += point.rig / static_cast<double>(points.size());
      centre.engine += point.engine / static_cast<double>(points.size());
    }
    double rig_spread = 0;
    double engine_spread = 0;
    for (const RestPoint& point : points) {
      rig_spread += glm::distance(point.rig, centre.rig);
      engine_spread += glm::distance(point.engine, centre.engine);
    }
    if (rig_spread <= tolerance_ || engine_spread <= tolerance_ * expected_.scale) return expected_;
    const glm::dmat3 turn = std::ranges::max(quarter_turns_, {}, [&](const glm::dmat3& candidate) {
      double correlation = 0;
      for (const RestPoint& point : points)
        correlation += glm::dot(expected_.axes * (candidate * (point.rig - centre.rig)), point.engine - centre.engine);
      return correlation;
    });
    return {expected_.axes * turn, engine_spread / rig_spread, expected_.offset};
  }

  double tolerance_;
  Similarity expected_;
  double handedness_ = 1;  // -1 if the expected axes mirror, and otherwise 1.
  std::vector<glm::dmat3> quarter_turns_ = QuarterTurns();
};

}  // namespace

RestPoseFit FitRestPose(std::span<const RestPoint> points, const FitSettings& settings) {
  return Fitter(settings).Fit(points);
}

}  // namespace posecast::internal
