// The kinds of node.
//
// To add a kind, add its message to the `kind` of Node in graph.proto. Write its class and its CompileNode in one file
// under nodes/. Then declare that function here, and add its case to CompileKind, without which kinds.cc does not
// compile.
#pragma once

#include "posecast/graph/compile/node_compiler.h"
#include "posecast/v1/graph.pb.h"

namespace posecast::graph {

// Compiles a node of any kind, by calling the CompileNode for that kind.
NodePointer CompileKind(const v1::Node& message, const NodeCompiler& compiler);

// Each of these compiles one kind of node. None returns null: after an error, the result is a stand-in that never runs.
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
NodePointer CompileNode(const v1::MorphsNode& message, const NodeCompiler& compiler);
NodePointer CompileNode(const v1::WarpNode& message, const NodeCompiler& compiler);
NodePointer CompileNode(const v1::FootLockNode& message, const NodeCompiler& compiler);
NodePointer CompileNode(const v1::StrideNode& message, const NodeCompiler& compiler);
NodePointer CompileNode(const v1::AimNode& message, const NodeCompiler& compiler);

// Returns a node that shows the rest pose.
NodePointer MakeRest();
// Returns an empty node, such as a state plays when it has no `pose`. Inside a layer the node lets the base show
// through, and elsewhere it shows the rest pose.
NodePointer MakeOff();

}  // namespace posecast::graph
