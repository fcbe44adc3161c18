#include "posecast/demo/mannequin/animation/curve.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>
#include <vector>

namespace posecast::mannequin {
namespace {

float Slope(const Key<float>& from, const Key<float>& to) { return (to.value - from.value) / (to.time - from.time); }

// Returns the curve's slope at key `i`: the harmonic mean of the slopes on either side, or 0 at an end or a turning
// point. That mean is at most twice the lesser slope, which rules out overshoot.
float Tangent(std::span<const Key<float>> keys, std::size_t i) {
  if (i == 0 || i + 1 == keys.size()) return 0;
  const float before = Slope(keys[i - 1], keys[i]);
  const float after = Slope(keys[i], keys[i + 1]);
  return before * after > 0 ? 2 * before * after / (before + after) : 0;
}

// Evaluates the cubic Hermite spline through the keys.
float Hermite(float time, std::span<const Key<float>> keys) {
  if (time <= keys.front().time) return keys.front().value;
  if (time >= keys.back().time) return keys.back().value;
  const std::size_t next = std::ranges::upper_bound(keys, time, {}, &Key<float>::time) - keys.begin();
  const Key<float>& from = keys[next - 1];
  const Key<float>& to = keys[next];
  const float span = to.time - from.time;
  const float u = (time - from.time) / span;
  return std::lerp(from.value, to.value, u * u * (3 - 2 * u)) +
         span * u * (1 - u) * ((1 - u) * Tangent(keys, next - 1) - u * Tangent(keys, next));
}

}  // namespace

float Curve(float time, std::initializer_list<Key<float>> keys) { return Hermite(time, keys); }

glm::vec3 Curve3(float time, std::initializer_list<Key<glm::vec3>> keys) {
  glm::vec3 result;
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<Key<float>> component;
    for (const auto& key : keys) component.push_back({key.time, key.value[axis]});
    result[axis] = Hermite(time, component);
  }
  return result;
}

float Wave(float phase, float peak) { return std::cos(2 * std::numbers::pi_v<float> * (phase - peak)); }

}  // namespace posecast::mannequin
