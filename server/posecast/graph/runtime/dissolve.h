// The fade that hides the replacement of one graph by another.
#pragma once

#include "posecast/graph/runtime/node.h"

namespace posecast::graph {

// Fades from the frozen last pose of a graph that game code has replaced, to the live graph that runs instead. Each
// slot has a dissolve, and so has the main graph. The fade's progress is a DissolveClock in the character's state.
class Dissolve {
 public:
  constexpr explicit Dissolve(Field<DissolveClock> clock) : clock_(clock) {}

  // Freezes the recipe in `workspace.recipe`, and returns the clock for a fade from that pose over `duration` seconds.
  // If there is no room for another frozen pose, returns a zero clock, which means no fade.
  static DissolveClock From(Workspace& workspace, double coverage, double duration) {
    const std::optional<uint16_t> id = workspace.frozen.Add(workspace.recipe, coverage);
    return id ? DissolveClock{0, static_cast<float>(duration), *id} : DissolveClock{};
  }

  // Replaces the fade that is in progress with `clock`. A zero clock cancels the fade.
  void Set(Context& context, const DissolveClock& clock) const { context[clock_] = clock; }

  // Validates state from a snapshot: returns false if the clock refers to a frozen pose that does not exist.
  bool IsStateConsistent(const Context& context) const {
    return context[clock_].frozen == 0 || context.workspace().frozen.Has(context[clock_].frozen);
  }

  // Returns the branch that the live graph runs in, whose weight grows as the fade goes on.
  Branch LiveBranch(const Context& context, const Branch& branch) const {
    return context[clock_].frozen == 0 ? branch : branch.Weighted(Progress(context[clock_]), true);
  }

  // Advances the fade, and calls `advance` with the live graph's branch. Returns the live graph's result, blended with
  // the frozen pose's.
  template <typename AdvanceLive>
  UpdateResult Advance(Context& context, const Branch& branch, AdvanceLive advance) const {
    DissolveClock& clock = context[clock_];
    if (clock.frozen != 0) {
      clock.seconds += branch.seconds;
      if (clock.seconds >= clock.duration - kTimeTolerance) clock = {};
    }
    if (clock.frozen == 0) return advance(branch);

    context.workspace().arcs.may_flip = true;
    const double share = Progress(clock);
    const UpdateResult live = advance(branch.Weighted(share, true));
    return {live.motion * share, live.coverage * share + context.workspace().frozen.Keep(clock.frozen) * (1 - share)};
  }

  // Writes the mix of the frozen pose and the one that `write_live` writes, and returns its coverage.
  template <typename WriteLive>
  double WriteRecipe(const Context& context, RecipeWriter recipe, WriteLive write_live) const {
    const DissolveClock& clock = context[clock_];
    if (clock.frozen == 0) return write_live();
    const double under = context.workspace().frozen.WriteRecipe(clock.frozen, recipe.operations());
    if (clock.seconds == 0) return under;
    return recipe.FadeIn(under, write_live(), Progress(clock), context.workspace().arcs,
                         {clock.frozen, MixSite::kDissolve});
  }

 private:
  // Returns the live graph's weight, from 0 to 1.
  static double Progress(const DissolveClock& clock) { return clock.seconds / clock.duration; }

  Field<DissolveClock> clock_;
};

}  // namespace posecast::graph
