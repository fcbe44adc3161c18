// The engine skeletons that a C caller has bound.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "posecast/c/internal/axes.h"
#include "posecast/c/scene.h"
#include "posecast/playback/scene.h"
#include "posecast/skeleton/skeleton_mapper.h"

namespace posecast::c {

// Keeps each skeleton under an id, with a SkeletonMapper for each rig that it has been used with.
class BoundSkeletons {
 public:
  // These implement the C functions bind_skeleton, skeleton_pose and unbind_skeleton, which player.h describes.
  absl::StatusOr<const posecast_skeleton_binding*> Bind(const posecast_engine_skeleton* skeleton, const RigInfo& rig,
                                                        const Axes& axes);
  absl::Status Pose(uint64_t id, const Character& character, std::span<posecast_transform> local);
  absl::Status Unbind(uint64_t id);

 private:
  struct Bound {
    // Returns the mapper for `rig`, which is made if it is new.
    absl::StatusOr<const SkeletonMapper*> MapperFor(const RigInfo& rig);

    std::vector<EngineJoint> joints;
    SkeletonMapperOptions options;
    std::map<uint64_t, absl::StatusOr<SkeletonMapper>> mappers;  // The key is the rig's id.
  };

  std::map<uint64_t, Bound> bound_;
  uint64_t last_id_ = 0;
  posecast_skeleton_binding view_{};
};

}  // namespace posecast::c
