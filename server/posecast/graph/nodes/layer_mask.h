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
  // Returns the mask's weight for `joint`, or nothing if the mask depends on an expression or its name was invalid.
  std::optional<float> FixedWeight(const Program& program, int joint) const {
    if (!varies_ && from_.mask == Operation::kNone) return 1;
    if (varies_ || from_.mask >= program.library.masks.size()) return std::nullopt;
    return program.library.masks[from_.mask][joint];
  }

  // Returns the index of the mask to pass to the layer's mix. If two masks are blended, this also writes the kBlendMask
  // operation, which must come just before that mix.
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
    std::optional<Expression> name;    // The `choose` expression, which gives the id of a mask's name.
    std::vector<std::pair<uint64_t, uint16_t>> named;  // Each mask's id and library index.
  };

  // The two masks and the share of `to` that the expressions last gave. This is a field of the character's state.
  struct Selection {
    uint16_t from;
    uint16_t to;
    float share;
  };

  // Compiles a mask that is given by a name or by a `choose` expression.
  static Choice CompileChoice(const v1::MaskChoice& message, const NodeCompiler& compiler);
  // Evaluates the two choices and the blend between them, and stores the results in `last_`.
  void ReadExpressions(Context& context) const;

  bool varies_ = false;  // Whether the mask has any expression.
  Choice from_;          // The only mask, or the first of two that are blended.
  Choice to_;
  Expression by_;  // The weight of `to_` in the blend.
  Field<Selection> last_;
};

// Reports what is wrong with a file's `masks`, whether or not they are used.
void CheckMasks(const NodeCompiler& file);

}  // namespace posecast::graph
