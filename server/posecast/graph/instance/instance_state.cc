#include "posecast/graph/instance/instance_state.h"

#include <algorithm>

namespace posecast::graph {

void InstanceState::VisitRunningNodes(Workspace& workspace, Node::InputVisitor visit) const {
  Context context = MakeContext(workspace);
  VisitRunning(*programs.main().root, context, kMainDissolve.LiveBranch(context, {}), visit);
}

void InstanceState::WriteRecipe(std::vector<Operation>& operations, Workspace& workspace) const {
  if (block.has_frozen_poses()) LoadFrozenPoses(workspace);
  const bool has_corrections = std::ranges::any_of(arcs.all(), &Arc::is_corrected);
  if (has_corrections) workspace.arcs.arcs.assign(arcs.all().begin(), arcs.all().end());
  WriteMain(MakeContext(workspace), {operations, 0, false, has_corrections});
  if (scale != 1) operations.push_back({.kind = Operation::Kind::kResize, .value = static_cast<float>(scale)});
}

double InstanceState::WriteMain(const Context& context, RecipeWriter recipe) const {
  return kMainDissolve.WriteRecipe(context, recipe, [&] { return programs.main().root->WriteRecipe(context, recipe); });
}

std::vector<std::byte> InstanceState::BlockAsOf(HashScheme scheme) const {
  std::vector<std::byte> bytes;
  programs.main().layout.AppendAsOf(scheme, block.data(), bytes);
  for (const Attachment& attached : programs.attachments()) {
    if (attached.program != nullptr) attached.program->layout.AppendAsOf(scheme, block.data() + attached.offset, bytes);
  }
  bytes.insert(bytes.end(), block.tail().begin(), block.tail().end());
  return bytes;
}

}  // namespace posecast::graph
