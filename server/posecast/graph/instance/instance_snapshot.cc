// An instance to a message and back.

#include <algorithm>
#include <cstring>
#include <map>

#include <fmt/core.h>

#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"
#include "posecast/graph/catalog.h"
#include "posecast/graph/instance/instance.h"
#include "posecast/graph/runtime/tail.h"
#include "posecast/v1/saved.pb.h"

namespace posecast::graph {
namespace {

uint64_t HashOfLayout(const StateLayout& layout) {
  Digest digest;
  for (const StateLayout::Entry& entry : layout.entries()) digest.AddText(entry.name).Add(entry.bytes);
  return digest.value();
}

void WriteName(const Program& program, v1::SavedProgram& out) {
  program.player != nullptr ? out.set_rig(program.name) : out.set_graph(program.name);
  out.set_variation(program.variation);
  out.set_assets(program.assets);
  out.set_edition(program.edition);
  out.set_import_revision(kImportRevision);
}

void WriteFields(const Program& program, const std::byte* fields, Instance::Keys keys, v1::SavedProgram& out) {
  WriteName(program, out);
  if (keys == Instance::Keys::kIndices) {
    out.set_layout(HashOfLayout(program.layout));
    out.clear_edition();  // These go out with every frame.
  }
  const std::vector<StateLayout::Entry>& entries = program.layout.entries();
  for (size_t i = 0; i < entries.size(); ++i) {
    const auto& [name, offset, bytes, is_sound, alignment, since, kept] = entries[i];
    if (offset == StateLayout::kTail.offset ||
        std::memcmp(fields + offset, program.initial_state.data() + offset, bytes) == 0)
      continue;
    v1::SavedProgram::Field& field = *out.add_fields();
    keys == Instance::Keys::kNames ? field.set_name(name) : field.set_index(i);
    const std::string_view value(reinterpret_cast<const char*>(fields + offset), bytes);
    field.mutable_value()->assign(value.substr(0, value.find_last_not_of('\0') + 1));
  }
}

absl::StatusOr<std::shared_ptr<const Program>> FindProgram(const v1::SavedProgram& message, const Catalog& catalog) {
  absl::StatusOr<const Program*> own =
      message.has_rig() ? catalog.FindPlayer(message.rig()) : catalog.Find(message.graph(), message.variation());
  if (own.ok() && (*own)->assets == message.assets()) return (*own)->shared_from_this();

  const uint64_t id =
      message.has_rig() ? Program::IdOfPlayer(message.rig()) : Program::IdOf(message.graph(), message.variation());
  const Archive& archive = catalog.archive();
  if (auto earlier = archive.Find(id, message.assets())) return earlier;
  if (const std::shared_ptr<const Catalog> recalled = archive.RecallEdition(message.edition())) {
    if (auto earlier = archive.Find(id, message.assets())) return earlier;
  }
  POSECAST_TRY(own.status());
  // The same files have had another hash since the importer was corrected, so only the fields themselves can be
  // checked.
  if (std::max(message.import_revision(), 1u) < (*own)->import_revision) return (*own)->shared_from_this();
  return absl::FailedPreconditionError(
      fmt::format("{} has changed since this was saved, or its rig or model has", Quoted((*own)->name)));
}

absl::Status ReadFields(const v1::SavedProgram& message, const Program& program, std::byte* fields) {
  if (message.layout() != 0 && message.layout() != HashOfLayout(program.layout))
    return absl::FailedPreconditionError("this state is from another release of Posecast");
  const std::vector<StateLayout::Entry>& entries = program.layout.entries();
  std::vector<const StateLayout::Entry*> read;
  // They are mostly in order.
  auto next = entries.begin();
  for (const v1::SavedProgram::Field& field : message.fields()) {
    if (field.has_index()) {
      next = entries.begin() + std::min<ptrdiff_t>(field.index(), std::ssize(entries));
    } else {
      next = std::ranges::find(next, entries.end(), field.name(), &StateLayout::Entry::name);
      if (next == entries.end()) next = std::ranges::find(entries, field.name(), &StateLayout::Entry::name);
    }
    if (next == entries.end() || field.value().size() > next->bytes)
      return absl::DataLossError(
          fmt::format("{} has no field {} of that size", Quoted(program.name), Quoted(field.name())));
    std::fill_n(fields + next->offset, next->bytes, std::byte{0});
    std::memcpy(fields + next->offset, field.value().data(), field.value().size());
    read.push_back(&*next);
  }

  if (message.assets() != program.assets) {
    for (const auto& upgrade : program.upgrades) upgrade(fields);
  }
  for (const StateLayout::Entry* entry : read) {
    if (!entry->is_sound(fields + entry->offset))
      return absl::DataLossError(
          fmt::format("field {} of {} is out of range", Quoted(entry->name), Quoted(program.name)));
  }
  return absl::OkStatus();
}

void WriteArc(const Arc& arc, v1::SavedInstance::Arc& out) {
  out.set_origin(arc.site.origin);
  out.set_part(arc.site.part);
  out.set_joint(arc.joint);
  out.set_is_corrected(arc.is_corrected != 0);
  const auto add = [&](const glm::quat& q) {
    for (const float number : {q.x, q.y, q.z, q.w}) out.add_rotations(number);
  };
  add(arc.result);
  for (size_t i = 0; i < arc.count; ++i) {
    out.add_inputs(arc.inputs[i]);
    out.add_weights(arc.weights[i]);
    add(arc.rotations[i]);
  }
}

absl::StatusOr<Arc> ReadArc(const v1::SavedInstance::Arc& message, const Skeleton& skeleton) {
  const int count = message.inputs_size();
  if (count <= 3 && message.weights_size() == count && message.rotations_size() == 4 * (count + 1)) {
    const auto rotation_at = [&](int i) {
      const float* q = message.rotations().data() + 4 * i;
      return glm::quat(q[3], q[0], q[1], q[2]);
    };
    Arc arc{{message.origin(), message.part()},
            static_cast<uint16_t>(message.joint()),
            static_cast<uint8_t>(count),
            static_cast<uint8_t>(message.is_corrected())};
    arc.result = rotation_at(0);
    for (int i = 0; i < count; ++i) {
      arc.inputs[i] = static_cast<uint8_t>(message.inputs(i));
      arc.weights[i] = message.weights(i);
      arc.rotations[i] = rotation_at(i + 1);
    }
    if (arc.IsSound(skeleton)) return arc;
  }
  return absl::DataLossError("the arc of a mix is malformed");
}

// A window's place among the program's event types. It is looked for by its name if another event is in that place, as
// when a child graph's clips have since gained their parent's events.
std::optional<uint32_t> FindWindow(const v1::SavedInstance::Window& window, std::span<const EventType* const> types) {
  if (window.type() < types.size() && types[window.type()]->name == window.name()) return window.type();
  const auto found = std::ranges::find(types, window.name(), &EventType::name);
  return found != types.end() ? std::optional(static_cast<uint32_t>(found - types.begin())) : std::nullopt;
}

}  // namespace

void Write(const Operation& operation, v1::SavedOperation& out) {
  out.set_kind(static_cast<uint32_t>(operation.kind));
  out.set_library(operation.library);
  out.set_index(operation.index);
  out.set_value(operation.value);
}

Operation Read(const v1::SavedOperation& message) {
  return {static_cast<Operation::Kind>(message.kind()), static_cast<uint8_t>(message.library()),
          static_cast<uint16_t>(message.index()), message.value()};
}

void Instance::Write(Keys keys, v1::SavedInstance& out) const {
  WriteFields(*program_, block_.data(), keys, *out.mutable_main());
  for (size_t slot = 0; slot < attachments_.size(); ++slot) {
    const Attachment& attached = attachments_[slot];
    if (attached.program == nullptr) continue;
    v1::SavedProgram& saved = *out.add_attached();
    saved.set_slot(program_->slots[slot].name);
    WriteFields(*attached.program, block_.data() + attached.offset, keys, saved);
  }
  for (const Program* retired : retired_) {
    v1::SavedProgram& saved = *out.add_retired();
    if (retired != nullptr) WriteName(*retired, saved);
  }

  const Tail tail(block_.data(), tail_offset_);
  for (const auto& [key, progress, weight] : tail.windows()) {
    v1::SavedInstance::Window& window = *out.add_windows();
    window.set_name(ProgramOf(key.library).event_types[key.type]->name);
    window.set_origin(key.origin);
    window.set_library(key.library);
    window.set_type(key.type);
    window.set_progress(progress);
    window.set_weight(weight);
  }
  auto operation = tail.operations().begin();
  for (const FrozenPoses::Pose& pose : tail.poses()) {
    v1::SavedInstance::FrozenPose& frozen = *out.add_frozen();
    frozen.set_id(pose.id);
    frozen.set_presence(pose.presence);
    for (int i = 0; i < pose.operations; ++i) graph::Write(*operation++, *frozen.add_operations());
  }
  for (const Arc& arc : arcs()) WriteArc(arc, *out.add_arcs());
}

absl::StatusOr<Instance> Instance::Read(const v1::SavedInstance& message, const Catalog& catalog,
                                        Workspace& workspace) {
  POSECAST_ASSIGN(const std::shared_ptr<const Program> program, FindProgram(message.main(), catalog));
  Instance instance(*program, {}, 0, {});
  POSECAST_TRY(ReadFields(message.main(), *program, instance.block_.data()));
  for (const Slot& slot : program->slots) slot.attached.In(instance.block_.data()) = 0;

  for (const v1::SavedProgram& saved : message.attached()) {
    POSECAST_ASSIGN(const std::shared_ptr<const Program> attached, FindProgram(saved, catalog));
    const size_t slot = std::ranges::find(program->slots, saved.slot(), &Slot::name) - program->slots.begin();
    if (slot == program->slots.size() || !SameSkeleton(attached->rig->skeleton(), program->rig->skeleton()))
      return absl::DataLossError(fmt::format("slot {} cannot hold {}", Quoted(saved.slot()), Quoted(attached->name)));
    instance.ReplaceAttachment(slot, attached.get());
    POSECAST_TRY(ReadFields(saved, *attached, instance.block_.data() + instance.attachments_[slot].offset));
  }
  if (kFirstRetired + message.retired_size() > UINT8_MAX + 1)
    return absl::DataLossError("it fades from too many graphs");
  for (const v1::SavedProgram& saved : message.retired()) {
    const Program*& retired = instance.retired_.emplace_back();
    if (saved.of_case() == v1::SavedProgram::OF_NOT_SET) continue;
    POSECAST_ASSIGN(instance.other_owners_.emplace_back(), FindProgram(saved, catalog));
    retired = instance.other_owners_.back().get();
    if (!SameSkeleton(retired->rig->skeleton(), program->rig->skeleton()))
      return absl::DataLossError("a fade is from another skeleton");
  }
  instance.ListLibraries();
  POSECAST_TRY(instance.ReadTail(message));
  if (!instance.CanRun(workspace)) return absl::DataLossError("the state of its nodes does not fit together");
  return instance;
}

absl::Status Instance::ReadTail(const v1::SavedInstance& message) {
  const auto append = [this](const auto& element) {
    const std::span bytes = std::as_bytes(std::span(&element, 1));
    block_.insert(block_.end(), bytes.begin(), bytes.end());
  };
  for (const v1::SavedInstance::Window& window : message.windows()) {
    const bool has_program = window.library() == 0 || (window.library() <= attachments_.size() &&
                                                       attachments_[window.library() - 1].program != nullptr);
    const auto types =
        has_program ? std::span(ProgramOf(window.library()).event_types) : std::span<const EventType* const>();
    const std::optional<uint32_t> type = FindWindow(window, types);
    if (!type) return absl::DataLossError(fmt::format("the graph has no window {} there", Quoted(window.name())));
    append(
        KeptWindow{{window.origin(), window.library() & 0xff, *type & 0xffffff}, window.progress(), window.weight()});
  }
  for (const Program* retired : retired_) append(retired != nullptr ? retired->id : 0);

  std::vector<Operation> operations;
  for (const v1::SavedInstance::FrozenPose& pose : message.frozen()) {
    const size_t first = operations.size();
    for (const v1::SavedOperation& operation : pose.operations()) operations.push_back(graph::Read(operation));
    const Recipe recipe{std::span(operations).subspan(first), libraries()};
    const bool is_sound =
        pose.presence() == 0 ? recipe.operations.empty() : recipe.IsWellFormed(program_->rig->skeleton());
    if (operations.size() > UINT16_MAX || !kAnyWeight(pose.presence()) || !is_sound)
      return absl::DataLossError("a frozen pose is malformed");
    append(FrozenPoses::Pose{static_cast<uint16_t>(pose.id()), static_cast<uint16_t>(recipe.operations.size()),
                             pose.presence()});
  }
  std::ranges::for_each(operations, append);
  std::vector<Arc> arcs;
  for (const v1::SavedInstance::Arc& saved : message.arcs()) {
    POSECAST_ASSIGN(const Arc arc, ReadArc(saved, program_->rig->skeleton()));
    if (!arcs.empty() && std::tie(arc.site, arc.joint) <= std::tie(arcs.back().site, arcs.back().joint))
      return absl::DataLossError("the arcs of its mixes are out of order");
    arcs.push_back(arc);
  }
  arcs_.Assign(arcs);
  StateLayout::kTail.In(block_.data()) = {
      static_cast<uint32_t>(message.windows_size()), static_cast<uint32_t>(retired_.size()),
      static_cast<uint32_t>(message.frozen_size()), static_cast<uint32_t>(operations.size())};
  return absl::OkStatus();
}

}  // namespace posecast::graph
