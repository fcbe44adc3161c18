#pragma once

#include <algorithm>
#include <cstddef>

#include "posecast/wire/event.h"

namespace posecast {

// The first place whose id is not below `id`, among `count` rising ones. They rise by at least 1 a place, so only those
// who have left can move one from where its id says.
template <typename IdAt>
size_t FirstPlaceFrom(CharacterId id, size_t count, IdAt id_at) {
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

}  // namespace posecast
