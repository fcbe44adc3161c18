// A search in a sorted list of character ids, which takes constant time when few characters have left.
#pragma once

#include <algorithm>
#include <cstddef>

#include "posecast/wire/event.h"

namespace posecast::world_internal {

// Returns the first index whose id is not below `id`, like std::lower_bound. `id_at(i)` returns the i-th of `count`
// strictly increasing ids. Neighbouring ids differ by at least 1, so the distances from `id` to the first and last ids
// bound its index. The binary search then covers only as many entries as there are missing ids.
template <typename IdAt>
size_t LowerBoundOfId(CharacterId id, size_t count, IdAt id_at) {
  if (count == 0 || id <= id_at(0)) return 0;
  const size_t last = count - 1;
  if (id > id_at(last)) return count;
  size_t least = last - std::min<size_t>(id_at(last) - id, last);
  for (size_t most = std::min<size_t>(id - id_at(0), last); least < most;) {
    const size_t middle = (least + most) / 2;
    id_at(middle) < id ? least = middle + 1 : most = middle;
  }
  return least;
}

}  // namespace posecast::world_internal
