#include "posecast/world/chunks.h"

#include "posecast/base/per_thread.h"

namespace posecast {

graph::Workspace& ThreadWorkspace() {
  static const PerThread<graph::Workspace> workspaces;
  return workspaces.Get();
}

}  // namespace posecast
