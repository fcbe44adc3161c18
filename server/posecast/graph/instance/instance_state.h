// Everything that one character's graph remembers between ticks, and the ways to walk its nodes.
#pragma once

#include <cstddef>
#include <vector>

#include "posecast/graph/arcs/arcs.h"
#include "posecast/graph/instance/program_set.h"
#include "posecast/graph/instance/state_block.h"
#include "posecast/graph/runtime/dissolve.h"
#include "posecast/graph/runtime/node.h"

namespace posecast::graph {

// The fade from the frozen last pose of a character's previous main graph into its present one.
inline constexpr Dissolve kMainDissolve(StateLayout::kDissolve);

// A character's whole graph state: its programs, the block that holds their fields, and its arcs. An Instance owns one,
// and lets only ticks and commands change it.
//
// Any number of threads may read a state at once, each with its own Workspace, as long as none is changing it.
struct InstanceState {
  // Makes the state of a character whose graph has not started yet.
  InstanceState(const Program& program, const Placement& placement, uint64_t seed)
      : programs(program), block(program, placement, seed) {}

  // Returns the context in which the main program's nodes run. Nodes that only read take their context as const, so
  // one kind of context serves for reading and for writing.
  Context MakeContext(Workspace& workspace) const {
    return {programs.main(), const_cast<std::byte*>(block.data()), programs.attachments(), workspace, scale};
  }

  // Visits every node that is running, depth first, including those of attached graphs.
  void VisitRunningNodes(Workspace& workspace, Node::InputVisitor visit) const;

  // Copies the frozen poses from the state block into the workspace, where nodes look for them.
  void LoadFrozenPoses(Workspace& workspace) const {
    workspace.frozen.Load(block.frozen_poses(), block.frozen_operations());
  }

  // Appends the recipe of the character's pose. Call it between ticks.
  void WriteRecipe(std::vector<Operation>& operations, Workspace& workspace) const;
  // Writes the recipe with the frozen poses and arcs that are already in the workspace, as they are during a tick.
  // Returns the pose's coverage.
  double WriteMain(const Context& context, RecipeWriter recipe) const;

  // Advances the main graph, with its fade from the previous one.
  UpdateResult AdvanceMain(Context& context, const Branch& branch) const {
    return kMainDissolve.Advance(context, branch,
                                 [&](const Branch& live) { return programs.main().root->Advance(context, live); });
  }

  // Returns the block as it would have been under an earlier hash scheme, for checking the hashes of old logs.
  std::vector<std::byte> BlockAsOf(HashScheme scheme) const;

  ProgramSet programs;
  StateBlock block;
  KeptArcs arcs;  // The way round that each joint is being mixed, for the few joints where that matters.
  // The character's size. Nodes write their recipes at the rig's own size, and one last operation resizes the pose.
  double scale = 1;
  Posture posture;  // The world sets this from the physics. A log holds it, so it is not hashed.
};

}  // namespace posecast::graph
