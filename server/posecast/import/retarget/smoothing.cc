#include "posecast/import/retarget/smoothing.h"

#include <algorithm>

#include "posecast/base/assert.h"

namespace posecast {

std::vector<glm::dvec3> Smooth(std::span<const float> times, std::span<const KeyWish> wishes, bool is_loop) {
  POSECAST_ASSERT(!times.empty() && times.size() == wishes.size());
  const size_t intervals = times.size() - 1;
  if (intervals == 0) return {wishes.front().value};
  // A loop is solved as three copies in a row, of which the middle one is kept.
  const size_t count = (is_loop ? 3 : 1) * intervals + 1;

  // The wishes make a tridiagonal system, in which `ties` couple each key with the next.
  std::vector<double> diagonal(count);
  std::vector<double> ties(count);
  std::vector<glm::dvec3> values(count, glm::dvec3(0.0));
  for (size_t at = 0; at + 1 < count; ++at) {
    const size_t key = at % intervals;
    const double seconds = static_cast<double>(times[key + 1]) - times[key];
    ties[at] = seconds > 0 ? wishes[key].stiffness * wishes[key].stiffness / seconds : 0;
    for (const size_t end : {0, 1}) {
      const double weight = wishes[key + end].weight * std::max(seconds, 1e-6) / 2;
      diagonal[at + end] += weight + ties[at];
      values[at + end] += wishes[key + end].value * weight + wishes[key].step * (end == 0 ? -ties[at] : ties[at]);
    }
  }
  for (size_t at = 1; at < count; ++at) {
    const double factor = ties[at - 1] / diagonal[at - 1];
    diagonal[at] -= factor * ties[at - 1];
    values[at] += values[at - 1] * factor;
  }
  values.back() /= diagonal.back();
  for (size_t at = count - 1; at-- > 0;) values[at] = (values[at] + values[at + 1] * ties[at]) / diagonal[at];
  if (!is_loop) return values;

  const auto middle = std::span(values).subspan(intervals, times.size());
  const glm::dvec3 gap = middle.back() - middle.front();
  for (size_t key = 0; key < middle.size(); ++key)
    middle[key] -= gap * (static_cast<double>(key) / static_cast<double>(intervals));
  return {middle.begin(), middle.end()};
}

}  // namespace posecast
