#include "posecast/world/chunks.h"

namespace posecast {

graph::Workspace& ThreadWorkspace() {
  thread_local graph::Workspace workspace;
  return workspace;
}

}  // namespace posecast
