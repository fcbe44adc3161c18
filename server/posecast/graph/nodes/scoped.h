// The node that the compiler wraps around one which has `values`, `tags`, or calls of stateful functions such as
// spring().
#pragma once

#include <vector>

#include "posecast/graph/runtime/node.h"

namespace posecast::graph {

// Wraps `node` so that the values and filters (calls of stateful functions) in `lifetime` are reset whenever it starts,
// and so that the windows in `tags` stay open while it runs. The tags are indices in the program's event_types, and are
// sampled at `origin`.
NodePointer MakeScoped(NodePointer node, ExpressionState lifetime, std::vector<uint32_t> tags, uint32_t origin);

}  // namespace posecast::graph
