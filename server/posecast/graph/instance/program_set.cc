#include "posecast/graph/instance/program_set.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "posecast/graph/values.h"

namespace posecast::graph {
namespace {

// Pairs each parameter of an attached graph with the main graph's parameter or value of the same name, if it has one of
// a compatible type.
std::vector<Attachment::Inherited> FindInherited(const Program& attached, const Program& main) {
  std::vector<Attachment::Inherited> inherited;
  for (const Parameter& parameter : attached.parameters) {
    const auto from = std::ranges::lower_bound(main.symbols, parameter.info.name, {}, &Symbol::name);
    if (from != main.symbols.end() && from->name == parameter.info.name &&
        CanInherit(from->type, parameter.info.type)) {
      inherited.push_back({&parameter, &*from});
    }
  }
  return inherited;
}

}  // namespace

void ProgramSet::Visit(Visitor visit) const {
  const auto visit_if_there = [&](size_t library, const Program* program) {
    if (program != nullptr) visit(static_cast<uint8_t>(library), *program);
  };
  visit(0, *main_);
  for (size_t slot = 0; slot < attachments_.size(); ++slot) visit_if_there(1 + slot, attachments_[slot].program);
  for (size_t index = 0; index < retired_.size(); ++index) visit_if_there(kFirstRetired + index, retired_[index]);
}

bool ProgramSet::IsOutdated(VersionOf version_of) const {
  const auto differs = [&](const Program* program) { return program != nullptr && version_of(*program) != program; };
  return differs(main_) || std::ranges::any_of(attachments_, differs, &Attachment::program);
}

void ProgramSet::Attach(size_t slot, const Program* program, StateBlock& block) {
  POSECAST_ASSERT(slot < main_->slots.size());
  attachments_.resize(main_->slots.size());

  std::vector<std::byte> all_fields(block.data(), block.data() + main_->layout.bytes());
  main_->slots[slot].attached.In(all_fields.data()) = program != nullptr ? program->id : 0;
  attachments_[slot] = {program};
  if (program != nullptr && main_->slots[slot].inherits) attachments_[slot].inherited = FindInherited(*program, *main_);

  uint32_t next_value = main_->value_cells;
  for (size_t i = 0; i < attachments_.size(); ++i) {
    Attachment& attached = attachments_[i];
    if (attached.program == nullptr) continue;
    const std::byte* fields = i == slot ? attached.program->initial_state.data() : block.data() + attached.offset;
    attached.offset = static_cast<uint32_t>(all_fields.size());
    attached.first_value = next_value;
    all_fields.insert(all_fields.end(), fields, fields + attached.program->layout.bytes());
    next_value += attached.program->value_cells;
  }
  block.ReplaceFields(std::move(all_fields));
  RebuildLibraries();
}

absl::Status ProgramSet::Retire(uint8_t library, FrozenPoses& frozen) {
  if (!frozen.Uses(library)) return absl::OkStatus();
  const Program* program = &Running(library);
  auto found = std::ranges::find(retired_, program);
  if (found == retired_.end()) found = std::ranges::find(retired_, nullptr);
  const size_t index = found - retired_.begin();
  if (index >= kMaxRetired) {
    return absl::ResourceExhaustedError(fmt::format("this character is still fading from {} other graphs", index));
  }
  if (index == retired_.size()) retired_.emplace_back();
  retired_[index] = program;
  frozen.Renumber(library, static_cast<uint8_t>(kFirstRetired + index));
  return absl::OkStatus();
}

void ProgramSet::ReleaseRetired(const FrozenPoses& frozen) {
  for (size_t index = 0; index < retired_.size(); ++index) {
    if (!frozen.Uses(static_cast<uint8_t>(kFirstRetired + index))) retired_[index] = nullptr;
  }
  while (!retired_.empty() && retired_.back() == nullptr) retired_.pop_back();
  RebuildLibraries();
}

void ProgramSet::SetRetired(std::span<const Program* const> retired) {
  POSECAST_ASSERT(retired.size() <= kMaxRetired);
  retired_.assign(retired.begin(), retired.end());
  RebuildLibraries();
}

void ProgramSet::RebuildLibraries() {
  const auto add = [&](const Program* program) {
    libraries_.push_back(program != nullptr ? &program->library : nullptr);
    if (program != nullptr && program != main_) other_owners_.push_back(program->shared_from_this());
  };
  // The earlier owners are dropped last, since they may be all that keeps a listed program alive.
  const ptrdiff_t earlier_owners = std::ssize(other_owners_);
  libraries_.clear();
  add(main_);
  for (const Attachment& attached : attachments_) add(attached.program);
  if (!retired_.empty()) libraries_.resize(kFirstRetired);
  std::ranges::for_each(retired_, add);
  other_owners_.erase(other_owners_.begin(), other_owners_.begin() + earlier_owners);
}

}  // namespace posecast::graph
