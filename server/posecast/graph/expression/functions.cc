#include "posecast/graph/expression/functions.h"

namespace posecast::graph {

std::span<const Function> Functions() {
  static const FunctionTable table = [] {
    FunctionTable all;
    for (const auto add : {AddNumbers, AddGeometry, AddSmoothing, AddQueries}) add(all);
    return all;
  }();
  return table;
}

}  // namespace posecast::graph
