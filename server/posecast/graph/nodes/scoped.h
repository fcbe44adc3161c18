// The node that the compiler wraps around one which has `values`, `tags`, or functions that remember.
#pragma once

#include <vector>

#include "posecast/graph/runtime/node.h"

namespace posecast::graph {

// Wraps a node so that its values and filters start afresh whenever it does, and its tags stay open while it runs. The
// tags are indices in the program's event_types, and are sampled at `origin`.
NodePointer MakeScoped(NodePointer node, ValueLifetime lifetime, std::vector<uint32_t> tags, uint32_t origin);

}  // namespace posecast::graph
