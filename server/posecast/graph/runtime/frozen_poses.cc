#include "posecast/graph/runtime/frozen_poses.h"

#include <algorithm>

#include "posecast/base/assert.h"

namespace posecast::graph {
namespace {

// A frozen pose can contain others, through nested machines, so their total size needs a bound of its own.
constexpr size_t kMaxFrozenOperations = 4096;

}  // namespace

void FrozenPoses::Load(std::span<const Pose> poses, std::span<const Operation> operations) {
  kept_.clear();
  poses_.assign(poses.begin(), poses.end());
  operations_.assign(operations.begin(), operations.end());
}

std::optional<uint16_t> FrozenPoses::Add(std::span<const Operation> recipe, double coverage) {
  if (poses_.size() + operations_.size() + recipe.size() > kMaxFrozenOperations) return std::nullopt;
  uint16_t id = 1;
  while (Has(id)) ++id;
  poses_.push_back({id, static_cast<uint16_t>(recipe.size()), static_cast<float>(coverage)});
  operations_.insert(operations_.end(), recipe.begin(), recipe.end());
  kept_.push_back(id);
  return id;
}

FrozenPoses::View FrozenPoses::Find(uint16_t id) const {
  POSECAST_ASSERT(Has(id));
  auto first = operations_.begin();
  auto pose = poses_.begin();
  for (; pose->id != id; ++pose) first += pose->operations;
  return {{first, pose->operations}, pose->coverage};
}

void FrozenPoses::RemoveUnused() {
  auto first = operations_.begin();
  for (auto pose = poses_.begin(); pose != poses_.end();) {
    if (std::ranges::find(kept_, pose->id) != kept_.end()) {
      first += (pose++)->operations;
    } else {
      first = operations_.erase(first, first + pose->operations);
      pose = poses_.erase(pose);
    }
  }
}

bool FrozenPoses::Uses(uint8_t library) const {
  return std::ranges::any_of(operations_, [&](const Operation& operation) {
    return operation.uses_library() && operation.library == library;
  });
}

void FrozenPoses::Renumber(uint8_t library, uint8_t to) {
  for (Operation& operation : operations_) {
    if (operation.uses_library() && operation.library == library) operation.library = to;
  }
}

}  // namespace posecast::graph
