#include "posecast/world/trace.h"

#include <algorithm>
#include <cmath>

namespace posecast {

// The rig's bounds hold for mixes of clips. The slack is what adding poses and changing joints can add to them.
Trace::Bounds Trace::bounds() const {
  const HitBounds& rig = who->rig->hit_bounds;
  float travel = rig.rest_travel;
  float slack = 0;
  for (size_t i = 0; i < operations.size(); ++i) {
    using enum Operation::Kind;
    const auto& [kind, library, index, value] = operations[i];
    if (kind == kSample) travel = std::max(travel, who->libraries[library]->travels[index]);
    if (kind == kAdd) slack += rig.reach / 8;
    if (kind == kScale) slack += (travel + rig.reach + slack) * std::max(std::abs(operations[i - 1].value) - 1, 0.0f);
    if (kind != kTranslate) continue;
    const float length =
        glm::length(glm::vec3(operations[i - 3].value, operations[i - 2].value, operations[i - 1].value));
    const uint16_t mode = operations[i - 3].index;
    if ((mode & Operation::kInModelSpace) != 0) {
      slack += length + ((mode & Operation::kReplace) != 0 ? travel + rig.reach : 0);
    } else {
      const float spared = mode == Operation::kReplace ? glm::length(who->rig->skeleton()[index].rest.translation) : 0;
      slack += rig.units[index] * std::max(length - spared, 0.0f);
    }
  }
  return {rig.reach > 0 ? travel + rig.reach + slack : 0, slack};
}

}  // namespace posecast
