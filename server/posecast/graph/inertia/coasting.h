// Inertial fades. The pose that is left stops running, and *coasts*: it carries on at the velocity that it had, and
// slows down, while the new pose fades in over it.
//
// A coasting pose is a frozen pose that holds two recipes a moment apart. It shows as a mix that extrapolates from the
// first through the second, so it is still a pure function of its recipe.
#pragma once

#include <optional>
#include <vector>

#include "posecast/graph/runtime/node.h"

namespace posecast::graph {

// The part of a graph that is to stop running, such as a machine or a slot.
struct CoastingSource {
  // Describes clips that have reached their end during this very tick. They have stopped, but were last seen moving.
  struct Ending {
    double length;    // The seconds that the clips took to play.
    Motion velocity;  // The root motion of a second, as they ended.
  };

  absl::FunctionRef<double(const Context& context, RecipeWriter recipe)> write_recipe;
  absl::FunctionRef<UpdateResult(Context& context, const Branch& branch)> advance;
  std::optional<Ending> ending;
};

// Freezes the source's pose with its velocity, which comes from running a copy of it a little way ahead. Returns the id
// of the frozen pose, or nothing if the character has no room for it.
std::optional<uint16_t> StartCoasting(const Context& context, const Branch& branch, const CoastingSource& source);

// Returns the recipe that the source would have after an advance of no time. A graph that has just been reloaded needs
// that, since some of its nodes work out what they show only as they advance.
std::vector<Operation> SettledRecipe(const Context& context, const CoastingSource& source);
// Freezes the difference between the frozen pose `from` and the source's settled pose, with the velocity of that
// difference. It is stored as the rest pose plus the difference. A joint that moves alike in both has none.
std::optional<uint16_t> StartCoastingDifference(const Context& context, uint16_t from, const CoastingSource& source);

// Returns whether a frozen pose coasts, rather than standing still.
bool IsCoasting(const FrozenPoses& frozen, uint16_t id);

// The next two take any frozen pose, which has been frozen for `age` seconds. KeepFrozen marks the pose as still in
// use, and returns its coverage and its root motion over an advance of `seconds`.
UpdateResult KeepFrozen(FrozenPoses& frozen, uint16_t id, double age, double seconds);
// Writes the pose, and returns its coverage.
double WriteFrozen(const FrozenPoses& frozen, uint16_t id, double age, RecipeWriter recipe);

}  // namespace posecast::graph
