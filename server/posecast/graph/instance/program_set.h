// The programs that one character uses: its main graph, the graphs in its slots, and those that it is fading out of.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>

#include "posecast/base/assert.h"
#include "posecast/graph/instance/state_block.h"
#include "posecast/graph/limits.h"
#include "posecast/graph/runtime/context.h"

namespace posecast::graph {

// Knows which programs a character uses, and keeps them alive.
//
// Recipes and events name each program by a library index. The main program's is 0, and an attached graph's is 1 plus
// the index of its slot. A retired program no longer runs, but a frozen pose still samples its clips; the indices of
// retired programs start at kFirstRetired. The set allocates nothing until a graph is attached or changed.
//
// Only the thread that is running the character may change its set. The programs themselves are immutable.
class ProgramSet {
 public:
  // The library index of the first retired program, which comes after all that slots could have.
  static constexpr size_t kFirstRetired = 1 + kMaxSlots;
  // A library index is one byte, which limits the number of retired programs.
  static constexpr size_t kMaxRetired = UINT8_MAX + 1 - kFirstRetired;

  // Receives a program and its library index.
  using Visitor = absl::FunctionRef<void(uint8_t library, const Program& program)>;
  // Returns the version of a program that a character should be running, which may be the same program.
  using VersionOf = absl::FunctionRef<const Program*(const Program&)>;

  explicit ProgramSet(const Program& main) : main_(&main), main_owner_(main.shared_from_this()) {}

  const Program& main() const { return *main_; }
  // Returns what each of the main program's slots holds. The list is empty until Attach is first called.
  std::span<const Attachment> attachments() const { return attachments_; }
  // Returns the retired programs in the order of their library indices. An index that is free has a null.
  std::span<const Program* const> retired() const { return retired_; }
  // Returns the clips and masks that the character's recipes may name, by library index.
  std::span<const Library* const> libraries() const {
    return libraries_.empty() ? std::span(&main_->only_library, 1) : std::span(libraries_);
  }

  // Returns whether the library index is that of the main program, or of a graph that is attached.
  bool IsRunning(size_t library) const {
    return library == 0 || (library <= attachments_.size() && attachments_[library - 1].program != nullptr);
  }
  // Returns the main or attached program whose library index is `library`.
  const Program& Running(uint8_t library) const {
    POSECAST_ASSERT(IsRunning(library));
    return library == 0 ? *main_ : *attachments_[library - 1].program;
  }
  // Returns the name of the slot whose graph has the index `library`, or null for the main program.
  const std::string* SlotName(uint8_t library) const {
    return library == 0 ? nullptr : &main_->slots[library - 1].name;
  }
  // Returns the prefix for the names of machines and layers in the program `library`: "SLOT/" for an attached graph, or
  // "" for the main program.
  std::string NamePrefix(uint8_t library) const { return library == 0 ? "" : *SlotName(library) + '/'; }

  // Returns whether an expression in any running program asks about foot events.
  bool reads_feet() const {
    bool reads = main_->reads_feet;
    for (const Attachment& attached : attachments_)
      reads |= attached.program != nullptr && attached.program->reads_feet;
    return reads;
  }
  // Returns how many cells of the workspace the named values of all running programs need.
  uint32_t value_cells() const {
    uint32_t cells = main_->value_cells;
    for (const Attachment& attached : attachments_)
      cells += attached.program != nullptr ? attached.program->value_cells : 0;
    return cells;
  }

  // Visits every program in the set, running or retired.
  void Visit(Visitor visit) const;
  // Returns whether `version_of` gives another version of the main program, or of one that is attached.
  bool IsOutdated(VersionOf version_of) const;
  // Returns true only if both sets give the same programs the same library indices. It may give a false negative.
  bool IsSameAs(const ProgramSet& other) const { return main_ == other.main_ && libraries_ == other.libraries_; }

  // Puts `program` in the slot, in its initial state, or empties the slot if `program` is null. This lays out the
  // block's fields again and drops its tail (see StateBlock), so the caller must write the tail afterwards.
  void Attach(size_t slot, const Program* program, StateBlock& block);

  // Keeps the running program `library` alive as a retired one if any pose in `frozen` samples its clips, and changes
  // those poses to use its new library index. Call this before replacing the program. Fails if too many programs are
  // retired already.
  absl::Status Retire(uint8_t library, FrozenPoses& frozen);
  // Releases the retired programs that no frozen pose samples any more.
  void ReleaseRetired(const FrozenPoses& frozen);
  // Replaces the list of retired programs, and keeps them alive.
  void SetRetired(std::span<const Program* const> retired);

 private:
  // Makes `libraries_` and `other_owners_` agree with `attachments_` and `retired_`.
  void RebuildLibraries();

  const Program* main_;
  std::vector<Attachment> attachments_;
  std::vector<const Program*> retired_;
  std::vector<const Library*> libraries_;

  std::shared_ptr<const Program> main_owner_;
  std::vector<std::shared_ptr<const Program>> other_owners_;  // The owners of the attached and retired programs.
};

}  // namespace posecast::graph
