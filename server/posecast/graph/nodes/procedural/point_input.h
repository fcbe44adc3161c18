// A procedural node's input of the type `target`.
#pragma once

#include <string>
#include <string_view>

#include "posecast/graph/compile/node_compiler.h"

namespace posecast::graph {

// Evaluates a node's expression for a target, and passes the point on to the recipe. Graph logic knows no joints, so a
// point in a joint's space stays in that space until the kernels run.
class PointInput {
 public:
  // Compiles the expression `text`, which is the node's member `key`. `has` says whether the file gives that member.
  PointInput(std::string_view key, bool has, const std::string& text, const NodeCompiler& compiler);

  // Evaluates the expression, and keeps the result in the character's state.
  void Read(Context& context) const;
  // Returns whether the expression gave a point when it was last evaluated, rather than an unset target.
  bool is_set(const Context& context) const { return space(context) != Target::Space::kUnset; }
  // Writes the point as three arguments. A point in the world is converted to character space.
  void WriteRecipe(const Context& context, RecipeWriter recipe) const;

 private:
  // Returns the coordinate space of the stored point.
  Target::Space space(const Context& context) const {
    return static_cast<Target::Space>(static_cast<int>(context[cells_[3]]));
  }

  Expression expression_;
  Field<double> cells_;  // The last result: x, y, z, the space, and the joint's index if it is in a joint's space.
};

}  // namespace posecast::graph
