#pragma once

#include <vector>

#include "posecast/graph/runtime/node.h"

namespace posecast::graph {

// Gives a node's values and filters their lifetime, and keeps its tags open. The tags are indices of the program's
// event_types, and come from `origin`.
NodePointer MakeScoped(NodePointer node, Lifetime lifetime, std::vector<uint32_t> tags, uint32_t origin);

}  // namespace posecast::graph
