// Poses that no node makes any more, kept as recipes for as long as something fades from them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "posecast/pose/recipe.h"

namespace posecast::graph {

// Holds one character's frozen poses during its tick. It belongs to a Workspace, and so to one thread.
//
// A state has only one set of fields. So when a state is re-entered while it is still fading out, the pose that was
// fading is kept here as a recipe. The last pose of a graph that is replaced with a fade is kept here too, and so is
// that of a state that an inertial fade has stopped.
class FrozenPoses {
 public:
  // One frozen pose, as the state block holds it.
  struct Pose {
    uint16_t id;
    uint16_t operations;  // The number of operations in its recipe.
    float coverage;
  };

  // One frozen pose's recipe and coverage. It is valid until a pose is added or removed.
  struct View {
    std::span<const Operation> operations;
    double coverage;
  };

  // Replaces the contents by the poses from a character's state. All count as unused until Keep is called.
  void Load(std::span<const Pose> poses, std::span<const Operation> operations);
  void Clear() {
    poses_.clear();
    operations_.clear();
    kept_.clear();
  }
  std::span<const Pose> poses() const { return poses_; }
  std::span<const Operation> operations() const { return operations_; }

  bool Has(uint32_t id) const { return std::ranges::find(poses_, id, &Pose::id) != poses_.end(); }

  // Freezes a recipe. Returns the pose's id, which is never 0, or nothing if there is no room for it.
  std::optional<uint16_t> Add(std::span<const Operation> recipe, double coverage);
  // Returns the pose `id`, which must exist.
  View Find(uint16_t id) const;

  // Marks the pose `id` as still in use, so that RemoveUnused keeps it.
  void Keep(uint16_t id) { kept_.push_back(id); }
  // Undoes Add or Keep.
  void Release(uint16_t id) { std::erase(kept_, id); }
  // Removes the poses that have been neither added nor kept since Load.
  void RemoveUnused();
  // Returns whether any pose refers to a clip or mask in `library`.
  bool Uses(uint8_t library) const;
  // Changes the library index `library` to `to` in every operation that refers to it.
  void Renumber(uint8_t library, uint8_t to);

 private:
  std::vector<Pose> poses_;
  std::vector<Operation> operations_;  // The recipes of `poses_`, one after another.
  std::vector<uint16_t> kept_;         // The ids of the poses that are still in use.
};

}  // namespace posecast::graph
