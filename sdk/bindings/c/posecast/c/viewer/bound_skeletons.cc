#include "posecast/c/viewer/bound_skeletons.h"

#include <string>
#include <utility>

#include "posecast/base/status_macros.h"
#include "posecast/c/internal/calls.h"

namespace posecast::c {
namespace {

constexpr size_t kMostEngineJoints = 65'536;
constexpr size_t kMostMappers = 64;  // A skeleton forgets its mappers when it has this many, as after many reloads.

Transform ReadTransform(const posecast_transform& given) {
  const auto& [t, r, s] = given;
  return {{t[0], t[1], t[2]}, {r[3], r[0], r[1], r[2]}, {s[0], s[1], s[2]}};
}

absl::Status NoSuchBinding(uint64_t id) {
  return absl::NotFoundError("no skeleton is bound under the id " + std::to_string(id));
}

}  // namespace

absl::StatusOr<const SkeletonMapper*> BoundSkeletons::Bound::MapperFor(const RigInfo& rig) {
  if (!mappers.contains(rig.id)) {
    if (mappers.size() == kMostMappers) mappers.clear();
    mappers.emplace(rig.id, SkeletonMapper::Create(rig.skeleton, joints, options));
  }
  const absl::StatusOr<SkeletonMapper>& mapper = mappers.at(rig.id);
  if (!mapper.ok()) return mapper.status();
  return &*mapper;
}

absl::StatusOr<const posecast_skeleton_binding*> BoundSkeletons::Bind(const posecast_engine_skeleton* skeleton,
                                                                      const RigInfo& rig, const Axes& axes) {
  POSECAST_ASSIGN(const posecast_engine_skeleton given, ReadSized(skeleton));
  if (given.joints.items == nullptr || given.joints.count > kMostEngineJoints ||
      given.joints.stride < offsetof(posecast_joint, rest) + sizeof(posecast_transform))
    return absl::InvalidArgumentError(
        "'joints' must list up to 65,536 posecast_joint, with their sizeof as its stride");
  Bound bound{.options = {.axes = axes.matrix()}};
  if (given.root_parent != nullptr) bound.options.root_parent = ReadTransform(*given.root_parent);
  for (size_t i = 0; i < given.joints.count; ++i) {
    const posecast_joint* joint = POSECAST_ITEM(posecast_joint, given.joints, i);
    bound.joints.push_back({TextOf(joint->name), joint->parent, ReadTransform(joint->rest)});
  }
  POSECAST_ASSIGN(const SkeletonMapper* mapper, bound.MapperFor(rig));
  bound_[++last_id_] = std::move(bound);
  view_ = {last_id_,
           mapper->mismatches().c_str(),
           ListOf(mapper->rig_joints()),
           ListOf(mapper->unmatched_joints()),
           ListOf(mapper->misplaced_joints()),
           ListOf(mapper->missing_joints())};
  return &view_;
}

absl::Status BoundSkeletons::Pose(uint64_t id, const Character& character, std::span<posecast_transform> local) {
  const auto found = bound_.find(id);
  if (found == bound_.end()) return NoSuchBinding(id);
  POSECAST_ASSIGN(const SkeletonMapper* mapper, found->second.MapperFor(character.rig()));
  const std::span out(reinterpret_cast<Transform*>(local.data()), local.size());
  if (mapper->TryMapLocal(character.local_pose(), out) || mapper->Map(character.joint_matrices(), out))
    return absl::OkStatus();
  return absl::InvalidArgumentError("the skeleton has " + std::to_string(found->second.joints.size()) +
                                    " joints, not " + std::to_string(local.size()));
}

absl::Status BoundSkeletons::Unbind(uint64_t id) { return bound_.erase(id) > 0 ? absl::OkStatus() : NoSuchBinding(id); }

}  // namespace posecast::c
