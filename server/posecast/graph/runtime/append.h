// A cheaper push_back, for the lists that every tick fills.
#pragma once

#include <vector>

#include <absl/base/attributes.h>

namespace posecast::graph {

// Increases the capacity of a full list. It is kept out of line, so that Append stays small.
template <typename T>
ABSL_ATTRIBUTE_NOINLINE ABSL_ATTRIBUTE_COLD void Grow(std::vector<T>& list) {
  list.reserve(2 * list.size() + 16);
}

// Appends `item` as push_back does, but with the reallocation out of line. A tick's lists soon stop growing, and
// push_back's inlined growth code would cost the caller more than all the rest of a small node's work.
template <typename T>
ABSL_ATTRIBUTE_ALWAYS_INLINE inline void Append(std::vector<T>& list, const T& item) {
  const auto is_full = [&] { return list.data() + list.size() == list.data() + list.capacity(); };
  if (is_full()) Grow(list);
#ifdef __GNUC__
  if (is_full()) __builtin_unreachable();
#endif
  list.push_back(item);
}

}  // namespace posecast::graph
