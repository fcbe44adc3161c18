// The base class of the nodes that move joints by rule instead of by a clip, such as inverse kinematics.
#pragma once

#include <optional>
#include <string>

#include "posecast/graph/compile/node_compiler.h"

namespace posecast::graph {

// A node that changes a few joints of its input's pose, by a `weight`. Graph logic only reads the node's expressions
// and writes them into the recipe; the pose kernels do the rest.
class Procedural : public Modifier {
 public:
  // The indices of a limb's three joints, such as the hip, knee and ankle.
  struct Limb {
    uint16_t upper = 0;
    uint16_t middle = 0;
    uint16_t end = 0;
  };

  // Finds a limb's joints by name. An empty `middle` means the parent of `end`, and an empty `upper` the parent of the
  // middle joint. On failure, reports an error to the compiler and returns a limb whose indices are all 0.
  static Limb FindLimb(const std::string& upper, const std::string& middle, const std::string& end,
                       const NodeCompiler& compiler);

  UpdateResult Advance(Context& context, const Branch& branch) const override {
    ReadAll(context);
    return input().Advance(context, branch);
  }

  double WriteRecipe(const Context& context, RecipeWriter recipe) const final {
    const double coverage = input().WriteRecipe(context, recipe);
    if (coverage > 0 && context[last_weight_] > 0) WriteChange(context, recipe, context[last_weight_]);
    return coverage;
  }

 protected:
  template <typename Message>
  Procedural(const Message& message, const NodeCompiler& compiler)
      : Modifier(compiler.Input("pose", message.pose(), compiler.sync())),
        weight_(compiler.Number("weight", message.has_weight(), message.weight(), 1)),
        last_weight_(compiler.AddField<double>("weight", kAnyWeight)) {}

  // Returns the node's weight, as last evaluated.
  double weight(const Context& context) const { return context[last_weight_]; }

  // Appends an operation on a limb to the recipe. The caller must have just written its three kArgument operations. An
  // operation has room for only one joint, so the upper and middle joints go in the `index` of the last two arguments.
  static void WriteForLimb(RecipeWriter recipe, Operation::Kind kind, double value, const Limb& limb);

 private:
  // Evaluates the subclass's expressions, and keeps the results in its fields.
  virtual void Read(Context& /*context*/) const {}
  // Clears whatever else the subclass remembers, as the node starts.
  virtual void Reset(Context& /*context*/) const {}
  // Lets the subclass prepare for the pose that is shown before its first advance. The input has been started.
  virtual void AfterStart(Context& /*context*/, const Branch& /*branch*/) const {}
  // Writes the operations that change the pose on top of the stack. `weight` is above 0.
  virtual void WriteChange(const Context& context, RecipeWriter recipe, double weight) const = 0;

  void OnStart(Context& context, const Branch& branch, const StartOffset& offset) const final {
    Reset(context);
    ReadAll(context);
    input().Start(context, branch, offset);
    AfterStart(context, branch);
  }

  // Evaluates and stores the node's weight, and then the subclass's expressions.
  void ReadAll(Context& context) const {
    context[last_weight_] = Bounded(Number(weight_, context), 0, 1);
    Read(context);
  }

  Expression weight_;
  Field<double> last_weight_;  // The value of `weight_` as last evaluated, clamped to [0, 1].
};

}  // namespace posecast::graph
