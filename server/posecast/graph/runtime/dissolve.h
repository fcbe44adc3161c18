// The fade that hides the replacement of one graph by another.
#pragma once

#include "posecast/graph/inertia/coasting.h"
#include "posecast/graph/runtime/node.h"

namespace posecast::graph {

// Fades from the frozen last pose of a graph that has been replaced, to the live graph that runs instead. Each slot has
// a dissolve, and so has the main graph. The fade's progress is a DissolveClock in the character's state.
//
// After a reload, the frozen pose is instead the difference between the old version and the new. It is added to the
// live pose as it dies away, so the joints that the reload has not changed move on as they would have.
class Dissolve {
 public:
  constexpr explicit Dissolve(Field<DissolveClock> clock) : clock_(clock) {}

  // Freezes the pose of `source`, and returns the clock for a fade from that pose over `duration` seconds. If there is
  // no room for another frozen pose, returns a zero clock, which means no fade.
  static DissolveClock From(const Context& context, const Branch& branch, const CoastingSource& source, double duration,
                            DissolveClock::Kind kind);

  // Replaces the fade that is in progress with `clock`. A zero clock cancels the fade.
  void Set(Context& context, const DissolveClock& clock) const { context[clock_] = clock; }

  // Validates state from a snapshot: returns false if the clock refers to a frozen pose that does not exist.
  bool IsStateConsistent(const Context& context) const {
    return context[clock_].frozen == 0 || context.workspace().frozen.Has(context[clock_].frozen);
  }

  // Returns the branch that the live graph runs in, whose weight grows as the fade goes on.
  Branch LiveBranch(const Context& context, const Branch& branch) const {
    return context[clock_].frozen == 0 ? branch : branch.Weighted(LogicShare(context[clock_]), true);
  }

  // Advances the fade, and calls `advance` with the live graph's branch. Returns the live graph's result, blended with
  // the frozen pose's.
  template <typename AdvanceLive>
  UpdateResult Advance(Context& context, const Branch& branch, AdvanceLive advance) const {
    DissolveClock& clock = context[clock_];
    if (clock.frozen != 0) {
      // A reload must show even on a character that is paused.
      clock.seconds += clock.kind == DissolveClock::Kind::kReload ? context.workspace().tick_seconds : branch.seconds;
      if (clock.seconds >= clock.duration - kTimeTolerance) clock = {};
    }
    if (clock.frozen == 0) return advance(branch);
    return WithFrozen(context, branch, advance(branch.Weighted(LogicShare(clock), true)));
  }

  // Writes the mix of the frozen pose and the one that `write_live` writes, and returns its coverage.
  template <typename WriteLive>
  double WriteRecipe(const Context& context, RecipeWriter recipe, WriteLive write_live) const {
    const DissolveClock& clock = context[clock_];
    if (clock.frozen == 0) return write_live();
    if (clock.kind == DissolveClock::Kind::kReload) {
      const double coverage = write_live();
      WriteFrozen(context.workspace().frozen, clock.frozen, clock.seconds, recipe);
      recipe.Rest();
      recipe.Add(1 - PoseShare(clock), Operation::kNone);
      return coverage;
    }
    const double under = WriteFrozen(context.workspace().frozen, clock.frozen, clock.seconds, recipe);
    if (clock.seconds == 0) return under;
    return recipe.FadeIn(under, write_live(), PoseShare(clock), context.workspace().arcs,
                         {clock.frozen, MixSite::kDissolve});
  }

 private:
  // Returns the live graph's weight in the pose, from 0 to 1.
  static double PoseShare(const DissolveClock& clock);
  // Returns the live graph's weight in root motion and events. The fade of a reload is only for the eye, so there the
  // live graph has all of it.
  static double LogicShare(const DissolveClock& clock) {
    return clock.kind == DissolveClock::Kind::kReload ? 1 : PoseShare(clock);
  }
  // Blends the live graph's result with the frozen pose's.
  UpdateResult WithFrozen(const Context& context, const Branch& branch, const UpdateResult& live) const;

  Field<DissolveClock> clock_;
};

}  // namespace posecast::graph
