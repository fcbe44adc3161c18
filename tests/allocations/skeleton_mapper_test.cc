// Tests that mapping a pose onto an engine's skeleton allocates nothing.
#include <vector>

#include <gtest/gtest.h>

#include "allocations/counter.h"
#include "posecast/skeleton/skeleton_mapper.h"

namespace posecast::test {
namespace {

TEST(SkeletonMapperMemory, MappingAllocatesNothing) {
  const Skeleton rig({{"hips", kNoJoint, {{0, 1, 0}}}, {"spine", 0, {{0, 0.2f, 0}}}});
  const std::vector<EngineJoint> joints = {{"Spine", 2, {{0, 20, 0}}}, {"root"}, {"Hips", 1, {{0, 100, 0}}}};
  const SkeletonMapper mapper = SkeletonMapper::Create(rig, joints).value();
  std::vector<glm::mat4> matrices(rig.size());
  ToModelSpace(rig, rig.rest_pose(), matrices);
  std::vector<Transform> local(joints.size());

  HeapCounter heap;
  const bool is_mapped = mapper.Map(matrices, local);
  EXPECT_EQ(heap.allocations, 0);
  EXPECT_TRUE(is_mapped);
}

}  // namespace
}  // namespace posecast::test
