#include "posecast/graph/nodes/procedural.h"

#include <fmt/format.h>

#include "posecast/diagnostics/names.h"

namespace posecast::graph {

uint16_t Procedural::FindLimb(const std::string& name, const NodeCompiler& compiler) {
  const std::optional<int> joint = compiler.FindJoint("joint", name);
  if (!joint) return 0;
  const Skeleton& skeleton = compiler.rig().skeleton();
  if (const int middle = skeleton[*joint].parent; middle == kNoJoint || skeleton[middle].parent == kNoJoint) {
    compiler.Error(compiler["joint"], fmt::format("joint {} has not two joints above it", Quoted(name)));
  }
  return static_cast<uint16_t>(*joint);
}

bool Procedural::IsAbove(int ancestor, int joint, const Skeleton& skeleton) {
  if (joint <= ancestor) return false;
  while (joint > ancestor) joint = skeleton[joint].parent;
  return joint == ancestor;
}

}  // namespace posecast::graph
