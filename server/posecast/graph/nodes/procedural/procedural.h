#pragma once

#include <optional>
#include <string>

#include "posecast/graph/compile/node_compiler.h"

namespace posecast::graph {

// A node that changes a few joints of its input's pose, by a `weight`. Logic only reads its expressions; the kernels do
// the rest.
class Procedural : public Modifier {
 public:
  Advanced Advance(Context& context, const Branch& branch) const final {
    ReadAll(context);
    return input().Advance(context, branch);
  }

  double WriteRecipe(const Context& context, RecipeWriter recipe) const final {
    const double presence = input().WriteRecipe(context, recipe);
    if (presence > 0 && context[last_weight_] > 0) DescribeChange(context, recipe, context[last_weight_]);
    return presence;
  }

 protected:
  template <typename Message>
  Procedural(const Message& message, const NodeCompiler& compiler)
      : Modifier(compiler.Input("pose", message.pose(), compiler.sync())),
        weight_(compiler.Number("weight", message.has_weight(), message.weight(), 1)),
        last_weight_(compiler.AddField<double>("weight", kAnyWeight)) {}

  struct Limb {
    uint16_t upper = 0;
    uint16_t middle = 0;
    uint16_t end = 0;
  };

  // All 0 after an error. An empty name is the parent of the joint below.
  static Limb FindLimb(const std::string& upper, const std::string& middle, const std::string& end,
                       const NodeCompiler& compiler);
  // After its three arguments.
  static void WriteForLimb(RecipeWriter recipe, Operation::Kind kind, double value, const Limb& limb);

 private:
  virtual void Read(Context& context) const = 0;
  virtual void DescribeChange(const Context& context, RecipeWriter recipe, double weight) const = 0;

  void OnStart(Context& context, const Branch& branch, const Offset& offset) const final {
    ReadAll(context);
    input().Start(context, branch, offset);
  }

  void ReadAll(Context& context) const {
    context[last_weight_] = Bounded(Number(weight_, context), 0, 1);
    Read(context);
  }

  Expression weight_;
  Field<double> last_weight_;
};

}  // namespace posecast::graph
