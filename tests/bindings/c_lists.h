// Reads the lists that the C libraries give.
#pragma once

#include <vector>

#include "posecast/c/common.h"

namespace posecast::test {

// Returns a copy of the list's items.
template <typename Item>
std::vector<Item> CopyItems(const posecast_list& list) {
  std::vector<Item> items(list.count);
  for (size_t i = 0; i < list.count; ++i)
    items[i] = *reinterpret_cast<const Item*>(static_cast<const char*>(list.items) + i * list.stride);
  return items;
}

}  // namespace posecast::test
