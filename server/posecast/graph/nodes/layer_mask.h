#pragma once

#include <optional>
#include <vector>

#include "posecast/graph/compile/node_compiler.h"

namespace posecast::v1 {
class MaskChoice;
}

namespace posecast::graph {

// A layer's mask: one of the rig's or the graph's, which an expression may choose, or a blend of two such.
class LayerMask {
 public:
  // The whole body.
  LayerMask() = default;
  LayerMask(const v1::MaskChoice& message, const NodeCompiler& compiler);

  void Read(Context& context) const {
    if (varies_) ReadExpressions(context);
  }
  // The joint's weight, or nothing if an expression chooses the mask or its name was an error.
  std::optional<float> FixedWeight(const Program& program, int joint) const {
    if (!varies_ && from_.mask == Operation::kNone) return 1;
    if (varies_ || from_.mask >= program.library.masks.size()) return std::nullopt;
    return program.library.masks[from_.mask][joint];
  }

  // Writes what must come just before the mix, and returns the mask to give it.
  uint16_t WriteRecipe(const Context& context, RecipeWriter recipe) const {
    if (!varies_) return from_.mask;
    const auto& [from, to, share] = context[last_];
    if (share > 0) recipe.BlendMask(share, to);
    return from;
  }

 private:
  struct Choice {
    uint16_t Read(const Context& context) const;

    uint16_t mask = Operation::kNone;  // If there is an expression, the one for an id that names none.
    std::optional<Expression> name;
    std::vector<std::pair<uint64_t, uint16_t>> named;
  };

  struct Reading {
    uint16_t from;
    uint16_t to;
    float share;
  };

  static Choice CompileChoice(const v1::MaskChoice& message, const NodeCompiler& compiler);
  void ReadExpressions(Context& context) const;

  bool varies_ = false;
  Choice from_;
  Choice to_;
  Expression by_;
  Field<Reading> last_;
};

// Reports what is wrong with a file's `masks`, used or not.
void CheckMasks(const NodeCompiler& file);

}  // namespace posecast::graph
