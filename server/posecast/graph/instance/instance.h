#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include <absl/functional/function_ref.h>

#include "posecast/graph/instance/resolved_command.h"
#include "posecast/graph/runtime/context.h"
#include "posecast/graph/runtime/node.h"

namespace posecast::v1 {
class SavedInstance;
class SavedOperation;
}  // namespace posecast::v1

namespace posecast::graph {

void Write(const Operation& operation, v1::SavedOperation& out);
Operation Read(const v1::SavedOperation& message);

// One character running one program. It keeps all its programs alive. A copy is an independent character in the same
// state.
//
// The state is one block: the program's fields, then those of each attached graph, then the windows that are open,
// the ids of retired programs, and the frozen poses. Only the arcs of its mixes lie outside that. Start, Advance and
// Stop leave what they deliver in workspace.events.
class Instance {
 public:
  // `slot` is the name of the one that the graph is attached to, or null. All of these live as long as the programs.
  using StateVisitor =
      absl::FunctionRef<void(const std::string* slot, const std::string& machine, const std::string& state)>;
  using WindowVisitor =
      absl::FunctionRef<void(const std::string* slot, const EventType& type, const KeptWindow& window)>;

  Instance(const Program& program, const Placement& placement, uint64_t seed, std::span<const SetCells> parameters);

  // Tick 0: the graph starts, and no time passes.
  void Start(Workspace& workspace);
  // Applies the orders, which must have passed an CommandTrial, and then advances by `seconds` times the playback rate.
  // Returns its root motion, which it has not applied.
  Motion Advance(const ResolvedCommands& orders, double seconds, Workspace& workspace);
  void MoveBy(const Motion& motion) { Move(StateLayout::kPlacement.In(block_.data()), motion); }
  void MoveTo(const Place& place);
  // Ends the open windows of a character that is being removed.
  void Stop(Workspace& workspace);

  // Appends the operations of the pose's recipe.
  void WriteRecipe(std::vector<Operation>& operations, Workspace& workspace) const;
  std::span<const Library* const> libraries() const {
    return libraries_.empty() ? std::span(&program_->only_library, 1) : std::span(libraries_);
  }

  // Visits the active state of each machine that is not inside an outgoing state.
  void VisitStates(Workspace& workspace, StateVisitor visit) const;

  void VisitWindows(WindowVisitor visit) const;
  // Those whose libraries its recipes may name, each with that library's index.
  void VisitPrograms(absl::FunctionRef<void(uint8_t library, const Program& program)> visit) const;
  // Each curve of each clip that has weight, with its value times that.
  void VisitCurves(Workspace& workspace, absl::FunctionRef<void(const FloatCurve& curve, double value)> visit) const;
  Value Get(const Parameter& parameter, NameOfId name_of_id) const {
    return ValueOf(parameter.info.type, &parameter.cells.In(block_.data()), *program_, name_of_id);
  }
  // The last clip that every node above it favours.
  Playhead Shown(Workspace& workspace) const;
  // `name_of_id` is asked for the ids that the program does not spell out.
  CharacterState Report(Workspace& workspace, NameOfId name_of_id) const;
  Explanation Explain(Workspace& workspace, NameOfId name_of_id) const;

  // Fields go by name, which later releases can read, or by index, which is smaller.
  enum class Keys : uint8_t { kNames, kIndices };
  void Write(Keys keys, v1::SavedInstance& out) const;
  static absl::StatusOr<Instance> Read(const v1::SavedInstance& message, const Catalog& catalog, Workspace& workspace);

  // Whether `version_of` gives another for its program, or for one that is attached.
  bool IsOutdated(absl::FunctionRef<const Program*(const Program&)> version_of) const;

  // Quick, and may be false although they have.
  bool HasSameWindows(const Instance& other) const;

  const Program& program() const { return *program_; }
  const Placement& placement() const { return StateLayout::kPlacement.In(block_.data()); }
  uint64_t teleports() const { return StateLayout::kTeleports.In(block_.data()); }
  double rate() const { return StateLayout::kRate.In(block_.data()); }

  std::span<const std::byte> block() const { return block_; }
  std::span<const Arc> arcs() const { return arcs_.all(); }
  // The block as it would have been under an earlier scheme, for checking the hashes of old logs.
  std::vector<std::byte> BlockAsOf(HashScheme scheme) const;

 private:
  friend class CommandTrial;

  // Retired programs' libraries come after all that slots could have.
  static constexpr size_t kFirstRetired = 1 + kMaxSlots;

  Context MakeContext(Workspace& workspace) const;
  const Program& ProgramOf(uint8_t library) const {
    return library == 0 ? *program_ : *attachments_[library - 1].program;
  }
  void VisitAll(Workspace& workspace, Node::InputVisitor visit) const;
  // Visits the main graph, and then each that is attached.
  void VisitContexts(Workspace& workspace, absl::FunctionRef<void(Context& context)> visit) const;
  // The workspace must have its frozen poses and arcs.
  double DescribeLoaded(RecipeWriter recipe, Workspace& workspace) const;
  void TrackArcs(double seconds, Workspace& workspace) const;
  Value ValueOf(ParameterType type, const double* cells, const Program& owner, NameOfId name_of_id) const;
  const std::string* SlotOf(uint8_t library) const {
    return library == 0 ? nullptr : &program_->slots[library - 1].name;
  }
  std::string Prefix(const Context& context) const;

  void LoadFrozenPoses(Workspace& workspace) const;
  void BeginTick(Workspace& workspace) const;
  void EndTick(Workspace& workspace);
  void WriteTail(const Workspace& workspace);
  void ExpireTriggers(double seconds);
  bool ReadsFeet() const;

  void BeginTick(const Input& input, double seconds, Workspace& workspace);
  absl::Status ApplyAll(std::span<const ResolvedCommand> orders, Workspace& workspace);
  absl::Status Apply(const ResolvedCommand& order, Workspace& workspace);
  absl::Status WeighAttachedLayer(const SetLayerWeight& set);
  void Set(const SetCells& set);
  absl::Status PlayState(const Play& play, Workspace& workspace);
  absl::Status Fill(const FillSlot& fill, Workspace& workspace);
  void ReplaceAttachment(size_t slot, const Program* program);
  absl::Status Change(const ChangeProgram& change, std::span<const ResolvedCommand> later, Workspace& workspace);
  void TakeOverFrom(const Instance& old, const Catalog* reloaded);
  void Resume(const Instance& old, Workspace& workspace);
  absl::Status Retire(uint8_t library, Workspace& workspace);
  void ReleaseRetired(const FrozenPoses& frozen);
  void ListLibraries();
  absl::Status ReadTail(const v1::SavedInstance& message);
  bool CanRun(Workspace& workspace) const;

  const Program* program_;
  std::vector<std::byte> block_;
  uint32_t tail_offset_;  // Where the open windows start.
  uint32_t value_cells_;  // Of all its programs.
  KeptArcs arcs_;

  // What the ids in the block stand for. All are empty until a graph is attached or changed.
  std::vector<Attachment> attachments_;
  std::vector<const Program*>
      retired_;  // Those that no longer run, but whose clips a frozen pose has. Some may be null.
  std::vector<const Library*> libraries_;

  // These own the main program, and those that are attached or retired.
  std::shared_ptr<const Program> owner_;
  std::vector<std::shared_ptr<const Program>> other_owners_;
};

}  // namespace posecast::graph
