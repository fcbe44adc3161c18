#include "posecast/graph/nodes/kinds.h"

namespace posecast::graph {

NodePointer CompileKind(const v1::Node& message, const NodeCompiler& compiler) {
  switch (message.kind_case()) {
    case v1::Node::kClip:
      return CompileNode(message.clip(), compiler);
    case v1::Node::kStill:
      return CompileNode(message.still(), compiler);
    case v1::Node::kBlend:
      return CompileNode(message.blend(), compiler);
    case v1::Node::kBlend1D:
      return CompileNode(message.blend_1d(), compiler);
    case v1::Node::kBlend2D:
      return CompileNode(message.blend_2d(), compiler);
    case v1::Node::kLayers:
      return CompileNode(message.layers(), compiler);
    case v1::Node::kMachine:
      return CompileNode(message.machine(), compiler);
    case v1::Node::kGraph:
      return CompileNode(message.graph(), compiler);
    case v1::Node::kSlot:
      return CompileNode(message.slot(), compiler);
    case v1::Node::kTwoBoneIk:
      return CompileNode(message.two_bone_ik(), compiler);
    case v1::Node::kSelect:
      return CompileNode(message.select(), compiler);
    case v1::Node::kGroup:
      return CompileNode(message.group(), compiler);
    case v1::Node::kInput:
      return CompileNode(message.input(), compiler);
    case v1::Node::kFeet:
      return CompileNode(message.feet(), compiler);
    case v1::Node::kLookAt:
      return CompileNode(message.look_at(), compiler);
    case v1::Node::kTransform:
      return CompileNode(message.transform(), compiler);
    case v1::Node::kMorphs:
      return CompileNode(message.morphs(), compiler);
    case v1::Node::kWarp:
      return CompileNode(message.warp(), compiler);
    case v1::Node::kFootLock:
      return CompileNode(message.foot_lock(), compiler);
    case v1::Node::kStride:
      return CompileNode(message.stride(), compiler);
    case v1::Node::kAim:
      return CompileNode(message.aim(), compiler);
    case v1::Node::kRest:
    case v1::Node::KIND_NOT_SET:
      break;
  }
  return MakeRest();
}

}  // namespace posecast::graph
