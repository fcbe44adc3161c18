#pragma once

#include <string>
#include <string_view>

#include "posecast/graph/compile/node_compiler.h"

namespace posecast::graph {

// A node's expression for a target, and its way into a recipe. Logic knows no joints, so a point in a joint's space
// stays that until the kernels run.
class PointInput {
 public:
  PointInput(std::string_view key, bool has, const std::string& text, const NodeCompiler& compiler);

  void Read(Context& context) const;
  bool is_set(const Context& context) const { return space(context) != Target::Space::kUnset; }
  // Writes three arguments.
  void WriteRecipe(const Context& context, RecipeWriter recipe) const;

 private:
  Target::Space space(const Context& context) const {
    return static_cast<Target::Space>(static_cast<int>(context[cells_[3]]));
  }

  Expression expression_;
  Field<double> cells_;
};

}  // namespace posecast::graph
