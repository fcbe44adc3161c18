// Reports and selects the instruction set that the kernels run on. It asks Highway's dynamic dispatcher, since the
// compile-time target may differ.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "posecast/pose/kernels/instruction_set.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "posecast/pose/batch.h"

namespace posecast::HWY_NAMESPACE {

// Returns the Highway target (instruction set) that this copy of the function was compiled for.
int64_t CurrentTarget() { return HWY_TARGET; }

}  // namespace posecast::HWY_NAMESPACE

#if HWY_ONCE
namespace posecast {
namespace {

std::string TargetName(int64_t target) { return target == HWY_AVX3 ? "AVX-512" : hwy::TargetName(target); }

// Returns the supported targets. They are cached, because Highway reports only one after UseInstructionSet.
const std::vector<int64_t>& Targets() {
  static const std::vector<int64_t> targets = hwy::SupportedAndGeneratedTargets();
  return targets;
}

}  // namespace

HWY_EXPORT(CurrentTarget);

std::string InstructionSet() { return TargetName(HWY_DYNAMIC_DISPATCH(CurrentTarget)()); }

std::vector<std::string> InstructionSets() {
  std::vector<std::string> names;
  for (const int64_t target : Targets()) names.push_back(TargetName(target));
  return names;
}

void UseInstructionSet(const std::string& name) {
  for (const int64_t target : Targets()) {
    if (TargetName(target) == name) hwy::SetSupportedTargetsForTest(target);
  }
}

}  // namespace posecast
#endif
