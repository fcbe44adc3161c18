#pragma once

#include "posecast/graph/runtime/node.h"

namespace posecast::graph {

// A fade from the frozen last pose of a graph that game code has replaced, to the one that runs in its place.
class Dissolve {
 public:
  constexpr explicit Dissolve(Field<DissolveClock> clock) : clock_(clock) {}

  // Freezes the recipe in the workspace. If there is no room for it, there is no fade.
  static DissolveClock From(Workspace& workspace, double presence, double duration) {
    const std::optional<uint16_t> id = workspace.frozen.Add(workspace.recipe, presence);
    return id ? DissolveClock{0, static_cast<float>(duration), *id} : DissolveClock{};
  }

  void Set(Context& context, const DissolveClock& clock) const { context[clock_] = clock; }

  bool CanRun(const Context& context) const {
    return context[clock_].frozen == 0 || context.workspace().frozen.Has(context[clock_].frozen);
  }

  Branch LiveBranch(const Context& context, const Branch& branch) const {
    return context[clock_].frozen == 0 ? branch : branch.Weighted(Share(context[clock_]), true);
  }

  template <typename AdvanceLive>
  Advanced Advance(Context& context, const Branch& branch, AdvanceLive advance) const {
    DissolveClock& clock = context[clock_];
    if (clock.frozen != 0) {
      clock.seconds += branch.seconds;
      if (clock.seconds >= clock.duration - kTimeTolerance) clock = {};
    }
    if (clock.frozen == 0) return advance(branch);

    context.workspace().arcs.may_flip = true;
    const double share = Share(clock);
    const Advanced live = advance(branch.Weighted(share, true));
    return {live.motion * share, live.presence * share + context.workspace().frozen.Keep(clock.frozen) * (1 - share)};
  }

  template <typename DescribeLive>
  double WriteRecipe(const Context& context, RecipeWriter recipe, DescribeLive describe) const {
    const DissolveClock& clock = context[clock_];
    if (clock.frozen == 0) return describe();
    const double under = context.workspace().frozen.WriteRecipe(clock.frozen, recipe.operations());
    if (clock.seconds == 0) return under;
    return recipe.FadeIn(under, describe(), Share(clock), context.workspace().arcs, {clock.frozen, MixSite::kDissolve});
  }

 private:
  static double Share(const DissolveClock& clock) { return clock.seconds / clock.duration; }

  Field<DissolveClock> clock_;
};

}  // namespace posecast::graph
