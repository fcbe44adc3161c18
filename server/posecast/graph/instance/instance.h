// One character's running graph, as a world holds it. To ask what it is doing, see queries.h; to save it, snapshot.h.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "posecast/graph/instance/instance_state.h"
#include "posecast/graph/instance/resolved_command.h"
#include "posecast/graph/instance/tick.h"

namespace posecast::graph {

// Owns one character's graph state, and lets it change only by ticks and moves. It keeps all its programs alive. A copy
// is an independent character in the same state.
//
// Any thread may run an instance, with that thread's Workspace. The const methods may be called from several threads at
// once, and the others need the instance to themselves. Start, Advance and Stop leave the events that they deliver in
// `workspace.events`.
class Instance {
 public:
  // Makes a character whose graph has not started. `seed` determines all of the graph's random choices.
  Instance(const Program& program, const Placement& placement, uint64_t seed, std::span<const SetCells> parameters,
           double scale = 1)
      : state_(program, placement, seed) {
    state_.scale = scale;
    for (const SetCells& set : parameters) state_.block.SetParameter(program, *set.parameter, set.cells);
  }
  // Makes a character that resumes from `state`, such as one that has been read from a snapshot.
  explicit Instance(InstanceState state) : state_(std::move(state)) {}

  // Runs tick 0, on which the graph starts and no time passes.
  void Start(Workspace& workspace) { RunFirstTick(state_, workspace); }
  // Applies the commands, which must have passed a CommandTrial, and then advances by `seconds` times the playback
  // rate. Returns the root motion, which the caller may apply with MoveBy.
  Motion Advance(const ResolvedCommands& commands, double seconds, Workspace& workspace) {
    return RunTick(state_, commands, seconds, workspace);
  }
  // Ends the open windows of a character that is being removed.
  void Stop(Workspace& workspace) const { EndOpenWindows(state_, workspace); }

  // Applies root motion to the character's position and rotation.
  void MoveBy(const Motion& motion) { Move(state_.block[StateLayout::kPlacement], motion); }
  // Moves the character as a Place command says.
  void MoveTo(const Place& place) { state_.block.MoveTo(place); }

  void set_posture(const Posture& posture) { state_.posture = posture; }
  const Posture& posture() const { return state_.posture; }

  // Appends the recipe of the character's pose. Its operations name clips and masks in libraries().
  void WriteRecipe(std::vector<Operation>& operations, Workspace& workspace) const {
    state_.WriteRecipe(operations, workspace);
  }
  // Returns the clips and masks of the character's programs, by library index.
  std::span<const Library* const> libraries() const { return state_.programs.libraries(); }

  // Returns the main program.
  const Program& program() const { return state_.programs.main(); }
  // Visits each program whose clips the character's recipes may name, with the index of its library.
  void VisitPrograms(ProgramSet::Visitor visit) const { state_.programs.Visit(visit); }
  // Returns whether `version_of` gives another version of the main program, or of one that is attached.
  bool IsOutdated(ProgramSet::VersionOf version_of) const { return state_.programs.IsOutdated(version_of); }
  // Returns true only if both characters have the same windows open. This quick test may give a false negative.
  bool HasSameWindows(const Instance& other) const {
    return state_.programs.IsSameAs(other.state_.programs) &&
           std::ranges::equal(state_.block.windows(), other.state_.block.windows(), {}, &KeptWindow::key,
                              &KeptWindow::key);
  }

  const Placement& placement() const { return state_.block[StateLayout::kPlacement]; }
  // Returns how many times the character has been teleported.
  uint64_t teleports() const { return state_.block[StateLayout::kTeleports]; }
  // Returns the playback rate, where 1 is normal speed.
  double rate() const { return state_.block[StateLayout::kRate]; }
  // Returns the character's size, where 1 is that of its rig.
  double scale() const { return state_.scale; }

  // Returns the bytes of the character's StateBlock. A hash of the graph state covers exactly this, arcs() and scale().
  std::span<const std::byte> block() const { return state_.block.bytes(); }
  std::span<const Arc> arcs() const { return state_.arcs.all(); }
  // Returns the block as it would have been under an earlier hash scheme, for checking the hashes of old logs.
  std::vector<std::byte> BlockAsOf(HashScheme scheme) const { return state_.BlockAsOf(scheme); }

  const InstanceState& state() const { return state_; }

 private:
  InstanceState state_;
};

}  // namespace posecast::graph
