#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include <absl/functional/function_ref.h>

#include "posecast/graph/context.h"
#include "posecast/graph/node.h"
#include "posecast/graph/order.h"

namespace posecast::graph {

// One character running one program, which must outlive it. A copy is an independent character in the same state.
//
// The state is one block: the program's fields, then those of each attached graph, then the windows that are open,
// the ids of retired programs, and the frozen poses. Start, Advance and Stop leave what they deliver in
// workspace.events.
class Instance {
 public:
  // `prefix` is empty, or a slot's name and a slash.
  using StateVisitor =
      absl::FunctionRef<void(std::string_view prefix, std::string_view machine, std::string_view state)>;

  Instance(const Program& program, const Placement& placement, uint64_t seed, std::span<const SetCells> parameters);

  // Tick 0: the graph starts, and no time passes.
  void Start(Workspace& workspace);
  // Applies the orders, which must have passed Check, and then advances by `seconds` times the playback rate.
  void Advance(std::span<const Order> orders, double seconds, Workspace& workspace);
  // Ends the open windows of a character that is being removed.
  void Stop(Workspace& workspace);

  // Whether the orders would all apply, one after another.
  absl::Status Check(std::span<const Order> orders, Workspace& workspace) const;

  // Appends the operations of the pose's recipe.
  void Describe(std::vector<Operation>& operations, Workspace& workspace) const;
  std::span<const Library* const> libraries() const;

  // Visits the active state of each machine that is not inside an outgoing state.
  void VisitStates(Workspace& workspace, StateVisitor visit) const;

  // The last clip that every node above it favours.
  Playhead Shown(Workspace& workspace) const;
  // `name_of_id` is asked for the ids that the program does not spell out.
  CharacterState Report(Workspace& workspace, NameOfId name_of_id) const;
  Explanation Explain(Workspace& workspace, NameOfId name_of_id) const;

  // Asks for the start of the block ahead of its use.
  void Prefetch() const {
    for (size_t offset = 0; offset < std::min<size_t>(block_.size(), 512); offset += 64)
      __builtin_prefetch(&block_[offset]);
  }

  const Program& program() const { return *program_; }
  const Placement& placement() const { return StateLayout::kPlacement.In(block_.data()); }
  double rate() const { return StateLayout::kRate.In(block_.data()); }

  std::span<const std::byte> block() const { return block_; }

 private:
  // Retired programs' libraries come after all that slots could have.
  static constexpr size_t kFirstRetired = 1 + kMaxSlots;

  Context MakeContext(Workspace& workspace) const;
  const Program& ProgramOf(uint8_t library) const {
    return library == 0 ? *program_ : *attachments_[library - 1].program;
  }
  void VisitAll(Workspace& workspace, Node::InputVisitor visit) const;
  double DescribeLoaded(std::vector<Operation>& operations, Workspace& workspace) const;
  Value ValueOf(ParameterType type, const double* cells, const Program& owner, NameOfId name_of_id) const;
  std::string Prefix(const Context& context) const;

  void LoadFrozenPoses(Workspace& workspace) const;
  void BeginTick(Workspace& workspace) const;
  void EndTick(Workspace& workspace);
  void ExpireTriggers(double seconds);

  absl::Status Apply(const Order& order, Workspace& workspace);
  void Set(const SetCells& set);
  absl::Status PlayState(const Play& play, Workspace& workspace);
  absl::Status Fill(const FillSlot& fill, Workspace& workspace);
  void ReplaceAttachment(size_t slot, const Program* program);
  absl::Status Change(const ChangeProgram& change, Workspace& workspace);
  void TakeOverFrom(const Instance& old);
  absl::Status Retire(uint8_t library, Workspace& workspace);
  void ReleaseRetired(const FrozenPoses& frozen);
  void ListLibraries();

  const Program* program_;
  std::vector<std::byte> block_;
  uint32_t tail_offset_;  // Where the open windows start.
  uint32_t value_cells_;  // Of all its programs.

  // What the ids in the block stand for. All are empty until a graph is attached or changed.
  std::vector<Attachment> attachments_;
  std::vector<const Program*>
      retired_;  // Those that no longer run, but whose clips a frozen pose has. Some may be null.
  std::vector<const Library*> libraries_;
};

}  // namespace posecast::graph
