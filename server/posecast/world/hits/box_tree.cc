#include "posecast/world/hits/box_tree.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>

#include "posecast/base/per_thread.h"
#include "posecast/base/prefetch.h"

namespace posecast::world_internal {
namespace {

// Moves each bit i of `number` to bit 2i, so that two numbers can be interleaved into a Z-order (Morton) key.
uint64_t SpreadBits(uint16_t number) {
  uint32_t bits = number;
  bits = (bits | bits << 8) & 0x00ff00ff;
  bits = (bits | bits << 4) & 0x0f0f0f0f;
  bits = (bits | bits << 2) & 0x33333333;
  return (bits | bits << 1) & 0x55555555;
}

// Sorts the keys by their upper 32 bits, with a stable radix sort.
void SortByHighHalf(std::vector<uint64_t>& keys) {
  static const PerThread<std::vector<uint64_t>> sorted_scratch;
  std::vector<uint64_t>& sorted = sorted_scratch.Get();
  sorted.resize(keys.size());
  for (int shift = 32; shift < 64; shift += 8) {
    std::array<uint32_t, 257> starts{};
    for (const uint64_t key : keys) ++starts[(key >> shift & 255) + 1];
    for (size_t i = 1; i < starts.size(); ++i) starts[i] += starts[i - 1];
    for (const uint64_t key : keys) sorted[starts[key >> shift & 255]++] = key;
    keys.swap(sorted);
  }
}

// The entry distance that stands for a miss.
constexpr double kNever = std::numeric_limits<double>::infinity();

// Returns the distance along `beam` at which it enters the box with corners `least` and `most`, or kNever. `slopes` has
// the reciprocals of the beam's direction.
double EntryToBox(const Beam& beam, const glm::dvec3& slopes, const glm::dvec3& least, const glm::dvec3& most) {
  const glm::dvec3 a = (least - beam.radius - beam.origin) * slopes;
  const glm::dvec3 b = (most + beam.radius - beam.origin) * slopes;
  const glm::dvec3 near = glm::min(a, b);
  const glm::dvec3 far = glm::max(a, b);
  const double entry = std::max({near.x, near.y, near.z, 0.0});
  return entry <= std::min({far.x, far.y, far.z}) ? entry : kNever;
}

// Returns the distance along `beam` at which it enters the sphere with `centre` and `own_radius`, or kNever.
double EntryToSphere(const Beam& beam, const glm::dvec3& centre, double own_radius) {
  const double along = glm::dot(centre - beam.origin, beam.direction);
  const glm::dvec3 aside = centre - beam.At(along);
  const double radius = own_radius + beam.radius;
  const double square = radius * radius - glm::dot(aside, aside);
  if (square < 0 || along + std::sqrt(square) < 0) return kNever;
  return std::max(along - std::sqrt(square), 0.0);
}

}  // namespace

void BoxTree::Build(std::span<const Sphere> spheres) {
  glm::dvec3 least(kNever);
  glm::dvec3 most(-kNever);
  for (const Sphere& sphere : spheres) {
    least = glm::min(least, sphere.centre);
    most = glm::max(most, sphere.centre);
  }
  const double scale = UINT16_MAX / std::max({most.x - least.x, most.z - least.z, 1.0});
  static const PerThread<std::vector<uint64_t>> keys_scratch;
  std::vector<uint64_t>& keys = keys_scratch.Get();
  keys.resize(spheres.size());
  for (size_t i = 0; i < spheres.size(); ++i) {
    const glm::dvec3 cell = (spheres[i].centre - least) * scale;
    keys[i] = SpreadBits(static_cast<uint16_t>(cell.x)) << 33 | SpreadBits(static_cast<uint16_t>(cell.z)) << 32 | i;
  }
  SortByHighHalf(keys);
  spheres_.resize(spheres.size());
  origin_ = least;
  for (size_t i = 0; i < keys.size(); ++i) {
    const auto& [centre, radius, item] = spheres[static_cast<uint32_t>(keys[i])];
    const glm::dvec3 offset = centre - origin_;
    const double rounding = 4 * std::numeric_limits<float>::epsilon() * (radius + offset.x + offset.y + offset.z);
    spheres_[i] = {offset, static_cast<float>(radius + rounding), item};
  }

  size_t level = 0;
  for (size_t count = spheres_.size(); level == 0 || count > 1; count = levels_[level++].size()) {
    if (level == levels_.size()) levels_.emplace_back();
    levels_[level].assign((count + kFanOut - 1) / kFanOut, {glm::vec3(kNever), glm::vec3(-kNever)});
    for (size_t i = 0; i < count; ++i) {
      const Box inner = level > 0
                            ? levels_[level - 1][i]
                            : Box{spheres_[i].centre - spheres_[i].radius, spheres_[i].centre + spheres_[i].radius};
      Box& box = levels_[level][i / kFanOut];
      box = {glm::min(box.least, inner.least), glm::max(box.most, inner.most)};
    }
  }
  levels_.resize(level);
}

void BoxTree::Visit(const Beam& beam, absl::FunctionRef<void(uint32_t item)> prefetch,
                    absl::FunctionRef<double(uint32_t item)> visit) const {
  // A sphere or a box that the beam enters, and that is still to be visited.
  struct Candidate {
    double entry;
    uint32_t depth;  // 0 for a sphere, and for a box its level plus 1.
    uint32_t index;
  };
  if (spheres_.empty()) return;
  const Beam local{beam.origin - origin_, beam.direction, beam.length, beam.radius};
  glm::dvec3 slopes;
  for (int axis = 0; axis < 3; ++axis)
    slopes[axis] = 1 / std::copysign(std::max(std::abs(beam.direction[axis]), 1e-30), beam.direction[axis]);

  static const PerThread<std::vector<Candidate>> heap_scratch;
  std::vector<Candidate>& heap = heap_scratch.Get();
  heap = {{0, static_cast<uint32_t>(levels_.size()), 0}};
  for (double limit = beam.length; !heap.empty() && heap.front().entry <= limit;) {
    std::ranges::pop_heap(heap, std::greater(), &Candidate::entry);
    const auto [entry, depth, index] = heap.back();
    heap.pop_back();
    if (depth == 0) {
      limit = visit(spheres_[index].item);
      continue;
    }
    const size_t end = std::min((index + 1) * kFanOut, depth == 1 ? spheres_.size() : levels_[depth - 2].size());
    for (uint32_t i = index * kFanOut; i < end; ++i) {
      const double own = depth == 1
                             ? EntryToSphere(local, spheres_[i].centre, spheres_[i].radius)
                             : EntryToBox(local, slopes, levels_[depth - 2][i].least, levels_[depth - 2][i].most);
      if (own > limit) continue;
      if (depth == 1) prefetch(spheres_[i].item);
      if (depth == 2) Prefetch(std::span(spheres_).subspan(i * kFanOut), kFanOut);
      if (depth > 2) Prefetch(std::span(levels_[depth - 3]).subspan(i * kFanOut), kFanOut);
      heap.push_back({own, depth - 1, i});
      std::ranges::push_heap(heap, std::greater(), &Candidate::entry);
    }
  }
}

}  // namespace posecast::world_internal
