// The poses that have overtaken their frames.
#pragma once

#include <algorithm>
#include <memory>
#include <set>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "posecast/wire/frame.h"

namespace posecast {

// In a stream of datagrams, a frame that has lost one holds up all later frames until it is repaired. The characters
// that were not in the lost datagram carry on meanwhile, and this holds their poses.
class EarlyPoses {
 public:
  using Pose = std::shared_ptr<const CharacterFrame>;

  EarlyPoses() = default;
  explicit EarlyPoses(std::vector<Pose> poses) : poses_(std::move(poses)) {
    std::ranges::sort(poses_, {}, [](const Pose& pose) { return std::tie(pose->id, pose->tick); });
    for (const Pose& pose : poses_) ticks_.insert(pose->tick);
  }

  // Returns the poses of one character, oldest first.
  std::span<const Pose> Of(CharacterId id) const {
    return std::ranges::equal_range(poses_, id, {}, &CharacterFrame::id);
  }
  // Returns each tick that any character has a pose of.
  const std::set<uint64_t>& ticks() const { return ticks_; }

 private:
  std::vector<Pose> poses_;
  std::set<uint64_t> ticks_;
};

}  // namespace posecast
