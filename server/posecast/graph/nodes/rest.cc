// The rest node, which also serves as the pose of a state that has none.
#include "posecast/graph/nodes/kinds.h"

namespace posecast::graph {
namespace {

// Shows the skeleton's rest pose. With `is_off`, it shows nothing when it is inside a layer.
class Rest final : public Node {
 public:
  explicit Rest(bool is_off) : is_off_(is_off) {}

  UpdateResult Advance(Context& /*context*/, const Branch& branch) const override {
    return {.coverage = is_off_ && branch.in_layer ? 0.0 : 1.0};
  }

  double WriteRecipe(const Context& /*context*/, RecipeWriter recipe) const override {
    if (is_off_ && recipe.in_layer()) return 0;
    recipe.Rest();
    return 1;
  }

 private:
  void OnStart(Context& /*context*/, const Branch& /*branch*/, const StartOffset& /*offset*/) const override {}

  bool is_off_;
};

}  // namespace

NodePointer MakeRest() { return std::make_unique<Rest>(false); }
NodePointer MakeOff() { return std::make_unique<Rest>(true); }

}  // namespace posecast::graph
