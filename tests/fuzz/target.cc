#include "fuzz/target.h"

namespace posecast::fuzz {

Targets AllTargets() {
  Targets targets;
  for (const auto add : {AddTextTargets, AddModelTargets, AddStoredTargets, AddControlTarget, AddDatagramTargets})
    add(targets);
  return targets;
}

}  // namespace posecast::fuzz
