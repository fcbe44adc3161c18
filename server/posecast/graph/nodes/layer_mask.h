// The `mask` of a layer, which says how much the layer affects each joint.
#pragma once

#include <optional>
#include <vector>

#include "posecast/graph/compile/node_compiler.h"

namespace posecast::v1 {
class MaskChoice;
}

namespace posecast::graph {

// A layer's mask: one of the rig's or the graph's, which an expression may choose, or a blend of two such masks.
class LayerMask {
 public:
  // Makes the mask that covers the whole body.
  LayerMask() = default;
  LayerMask(const v1::MaskChoice& message, const NodeCompiler& compiler);

  // Evaluates the mask's expressions for this tick, if it has any.
  void Read(Context& context) const {
    if (varies_) ReadExpressions(context);
  }
  // Returns the joint's weight, or nothing if an expression chooses the mask or its name was an error.
  std::optional<float> FixedWeight(const Program& program, int joint) const {
    if (!varies_ && from_.mask == Operation::kNone) return 1;
    if (varies_ || from_.mask >= program.library.masks.size()) return std::nullopt;
    return program.library.masks[from_.mask][joint];
  }

  // Writes the operation that must come just before the layer's mix, if any, and returns the mask to give that mix.
  uint16_t WriteRecipe(const Context& context, RecipeWriter recipe) const {
    if (!varies_) return from_.mask;
    const auto& [from, to, share] = context[last_];
    if (share > 0) recipe.BlendMask(share, to);
    return from;
  }

 private:
  // One mask, which is either fixed or chosen by an expression.
  struct Choice {
    // Returns the library index of the mask that applies now.
    uint16_t Read(const Context& context) const;

    uint16_t mask = Operation::kNone;  // The fixed mask; or, with `name`, the one for an id that names no mask.
    std::optional<Expression> name;
    std::vector<std::pair<uint64_t, uint16_t>> named;  // Each mask's id and library index.
  };

  // The two masks and the share of `to` that the expressions last gave. This is a field of the character's state.
  struct Selection {
    uint16_t from;
    uint16_t to;
    float share;
  };

  static Choice CompileChoice(const v1::MaskChoice& message, const NodeCompiler& compiler);
  void ReadExpressions(Context& context) const;

  bool varies_ = false;  // Whether the mask has any expression.
  Choice from_;
  Choice to_;
  Expression by_;
  Field<Selection> last_;
};

// Reports what is wrong with a file's `masks`, whether or not they are used.
void CheckMasks(const NodeCompiler& file);

}  // namespace posecast::graph
