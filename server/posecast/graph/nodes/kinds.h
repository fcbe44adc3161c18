// The kinds of node. Each is compiled by one function, in the file of its name.
#pragma once

#include "posecast/graph/compile/node_compiler.h"
#include "posecast/v1/graph.pb.h"

namespace posecast::graph {

NodePointer CompileKind(const v1::Node& message, const NodeCompiler& compiler);

NodePointer CompileNode(const v1::ClipNode& message, const NodeCompiler& compiler);
NodePointer CompileNode(const v1::StillNode& message, const NodeCompiler& compiler);
NodePointer CompileNode(const v1::BlendNode& message, const NodeCompiler& compiler);
NodePointer CompileNode(const v1::Blend1dNode& message, const NodeCompiler& compiler);
NodePointer CompileNode(const v1::Blend2dNode& message, const NodeCompiler& compiler);
NodePointer CompileNode(const v1::LayersNode& message, const NodeCompiler& compiler);
NodePointer CompileNode(const v1::MachineNode& message, const NodeCompiler& compiler);
NodePointer CompileNode(const v1::GraphNode& message, const NodeCompiler& compiler);
NodePointer CompileNode(const v1::SlotNode& message, const NodeCompiler& compiler);
NodePointer CompileNode(const v1::TwoBoneIkNode& message, const NodeCompiler& compiler);
NodePointer CompileNode(const v1::SelectNode& message, const NodeCompiler& compiler);
NodePointer CompileNode(const v1::GroupNode& message, const NodeCompiler& compiler);
NodePointer CompileNode(const v1::InputNode& message, const NodeCompiler& compiler);
NodePointer CompileNode(const v1::FeetNode& message, const NodeCompiler& compiler);
NodePointer CompileNode(const v1::LookAtNode& message, const NodeCompiler& compiler);
NodePointer CompileNode(const v1::TransformNode& message, const NodeCompiler& compiler);

NodePointer MakeRest();
// The pose of a state that has none.
NodePointer MakeOff();

}  // namespace posecast::graph
