#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "posecast/pose/recipe.h"

namespace posecast::graph {

// A state has one set of fields. When it is entered again while it is still fading out, its earlier use lives on
// here, as the recipe that it had. So does the last pose of a graph that is replaced with a fade.
class FrozenPoses {
 public:
  struct Pose {
    uint16_t id;
    uint16_t operations;
    float presence;
  };

  void Load(std::span<const Pose> poses, std::span<const Operation> operations);
  void Clear() {
    poses_.clear();
    operations_.clear();
    kept_.clear();
  }
  std::span<const Pose> poses() const { return poses_; }
  std::span<const Operation> operations() const { return operations_; }

  bool Has(uint32_t id) const { return std::ranges::find(poses_, id, &Pose::id) != poses_.end(); }

  // Returns its id, which is never 0; or nothing if there is no room for it.
  std::optional<uint16_t> Add(std::span<const Operation> recipe, double presence);
  // Appends the pose's operations, and returns its presence.
  double WriteRecipe(uint16_t id, std::vector<Operation>& recipe) const;

  // Says that a machine still fades from the pose, and returns its presence.
  double Keep(uint16_t id);
  // Removes those that were neither added nor kept since Load.
  void Sweep();
  bool Uses(uint8_t library) const;
  void Renumber(uint8_t library, uint8_t to);

 private:
  std::vector<Pose> poses_;
  std::vector<Operation> operations_;  // Each pose's, in their order.
  std::vector<uint16_t> kept_;
};

}  // namespace posecast::graph
