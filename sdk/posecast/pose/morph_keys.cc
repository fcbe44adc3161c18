#include "posecast/pose/morph_keys.h"

#include <algorithm>

#include "posecast/base/assert.h"
#include "posecast/pose/clip.h"

namespace posecast {

void MorphKeys::Sample(float time, const Skeleton& skeleton, std::span<float> out) const {
  if (empty()) return;
  POSECAST_ASSERT(!times.empty() && weights.size() == times.size() * morphs.size() &&
                  out.size() == skeleton.morphs().size());
  // With the tolerance, a playhead that lands on a step is after it however its time was rounded.
  const size_t after = std::ranges::upper_bound(times, time + kTimeTolerance) - times.begin();
  const size_t from = std::max<size_t>(after, 1) - 1;
  const size_t to = std::min(after, times.size() - 1);
  const float share = to > from ? std::max(time - times[from], 0.0f) / (times[to] - times[from]) : 0;
  size_t i = 0;
  for (const int morph : skeleton.morphs_by_name()) {
    int order = -1;
    while (i < morphs.size() && (order = morphs[i].compare(skeleton.morphs()[morph].name)) < 0) ++i;
    if (order != 0) continue;
    out[morph] = glm::mix(weights[from * morphs.size() + i], weights[to * morphs.size() + i], share);
    ++i;
  }
}

}  // namespace posecast
