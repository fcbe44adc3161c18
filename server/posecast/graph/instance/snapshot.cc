#include "posecast/graph/instance/snapshot.h"

#include <algorithm>
#include <cstring>
#include <memory>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"
#include "posecast/v1/saved.pb.h"

namespace posecast::graph {
namespace {

// Hashes the names and sizes of the fields. Two layouts with the same hash give the same meaning to a field's index.
uint64_t HashOfLayout(const StateLayout& layout) {
  Digest digest;
  for (const StateLayout::Entry& entry : layout.entries()) digest.AddText(entry.name).Add(entry.bytes);
  return digest.value();
}

// Writes all that FindSavedProgram needs to find this version of the program again.
void WriteProgramName(const Program& program, v1::SavedProgram& out) {
  program.player != nullptr ? out.set_rig(program.name) : out.set_graph(program.name);
  out.set_variation(program.variation);
  out.set_body(program.body);
  out.set_assets(program.assets);
  out.set_edition(program.edition);
  out.set_import_revision(kImportRevision);
}

// Writes the program's name, and each of its fields that has changed from the initial state, without trailing zeros.
void WriteFields(const Program& program, const std::byte* fields, FieldKeys keys, v1::SavedProgram& out) {
  WriteProgramName(program, out);
  if (keys == FieldKeys::kIndices) {
    out.set_layout(HashOfLayout(program.layout));
    out.clear_edition();  // These snapshots are sent with every frame, so they leave out what they can.
  }
  const std::vector<StateLayout::Entry>& entries = program.layout.entries();
  for (size_t i = 0; i < entries.size(); ++i) {
    const StateLayout::Entry& entry = entries[i];
    if (entry.offset == StateLayout::kTail.offset ||
        std::memcmp(fields + entry.offset, program.initial_state.data() + entry.offset, entry.bytes) == 0)
      continue;
    v1::SavedProgram::Field& field = *out.add_fields();
    keys == FieldKeys::kNames ? field.set_name(entry.name) : field.set_index(i);
    const std::string_view value(reinterpret_cast<const char*>(fields + entry.offset), entry.bytes);
    field.mutable_value()->assign(value.substr(0, value.find_last_not_of('\0') + 1));
  }
}

// Finds the version of a program that a snapshot was made with: in the catalog, or else among the earlier versions.
absl::StatusOr<std::shared_ptr<const Program>> FindSavedProgram(const v1::SavedProgram& message,
                                                                const Catalog& catalog) {
  absl::StatusOr<const Program*> own = message.has_rig()
                                           ? catalog.FindPlayer(message.rig())
                                           : catalog.Find(message.graph(), message.variation(), message.body());
  if (own.ok() && (*own)->assets == message.assets()) return (*own)->shared_from_this();

  const uint64_t id = message.has_rig() ? Program::IdOfPlayer(message.rig())
                                        : Program::IdOf(message.graph(), message.variation(), message.body());
  const Archive& archive = catalog.archive();
  if (auto earlier = archive.Find(id, message.assets())) return earlier;
  if (const std::shared_ptr<const Catalog> recalled = archive.RecallEdition(message.edition())) {
    // A graph on another rig enters the archive only when it is asked for.
    if (!message.body().empty()) recalled->Find(message.graph(), message.variation(), message.body()).IgnoreError();
    if (auto earlier = archive.Find(id, message.assets())) return earlier;
  }
  POSECAST_TRY(own.status());
  // A correction to the importer gives the same files another hash. For a snapshot from before such a correction, the
  // hash is meaningless, and only the fields themselves can be checked.
  if (std::max(message.import_revision(), 1u) < (*own)->import_revision) return (*own)->shared_from_this();
  return absl::FailedPreconditionError(
      fmt::format("{} has changed since this was saved, or its rig or model has", Quoted((*own)->name)));
}

// Copies the saved fields over a program's initial state, upgrades them if they are old, and checks each one's range.
absl::Status ReadFields(const v1::SavedProgram& message, const Program& program, std::byte* fields) {
  if (message.layout() != 0 && message.layout() != HashOfLayout(program.layout))
    return absl::FailedPreconditionError("this state is from another release of Posecast");
  const std::vector<StateLayout::Entry>& entries = program.layout.entries();
  std::vector<const StateLayout::Entry*> read;
  // The saved fields mostly come as the layout has them, so each search starts where the last one ended.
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
    if (!entry->is_valid(fields + entry->offset))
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

// Deserializes one arc, and fails if it is malformed or does not fit `skeleton`.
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
    if (arc.IsValid(skeleton)) return arc;
  }
  return absl::DataLossError("the arc of a mix is malformed");
}

// Returns the index of a saved window's type among the program's event types. If another event now has the saved index,
// as when a child graph's clips have since gained their parent's events, the type is found by its name.
std::optional<uint32_t> FindWindowType(const v1::SavedInstance::Window& window,
                                       std::span<const EventType* const> types) {
  if (window.type() < types.size() && types[window.type()]->name == window.name()) return window.type();
  const auto found = std::ranges::find(types, window.name(), &EventType::name);
  return found != types.end() ? std::optional(static_cast<uint32_t>(found - types.begin())) : std::nullopt;
}

// Writes the open windows and the frozen poses.
void WriteSavedTail(const InstanceState& state, v1::SavedInstance& out) {
  for (const auto& [key, progress, weight] : state.block.windows()) {
    v1::SavedInstance::Window& window = *out.add_windows();
    window.set_name(state.programs.Running(key.library).event_types[key.type]->name);
    window.set_origin(key.origin);
    window.set_library(key.library);
    window.set_type(key.type);
    window.set_progress(progress);
    window.set_weight(weight);
  }
  auto operation = state.block.frozen_operations().begin();
  for (const FrozenPoses::Pose& pose : state.block.frozen_poses()) {
    v1::SavedInstance::FrozenPose& frozen = *out.add_frozen();
    frozen.set_id(pose.id);
    frozen.set_presence(pose.coverage);  // The stored name of a pose's coverage is "presence".
    for (int i = 0; i < pose.operations; ++i) Write(*operation++, *frozen.add_operations());
  }
}

// Attaches the saved graphs to their slots, and reads their fields.
absl::Status ReadAttached(const v1::SavedInstance& message, const Catalog& catalog, InstanceState& state) {
  const Program& main = state.programs.main();
  for (const Slot& slot : main.slots) state.block[slot.attached] = 0;
  for (const v1::SavedProgram& saved : message.attached()) {
    POSECAST_ASSIGN(const std::shared_ptr<const Program> attached, FindSavedProgram(saved, catalog));
    const size_t slot = std::ranges::find(main.slots, saved.slot(), &Slot::name) - main.slots.begin();
    if (slot == main.slots.size() || !SameSkeleton(attached->rig->skeleton(), main.rig->skeleton()))
      return absl::DataLossError(fmt::format("slot {} cannot hold {}", Quoted(saved.slot()), Quoted(attached->name)));
    state.programs.Attach(slot, attached.get(), state.block);
    POSECAST_TRY(ReadFields(saved, *attached, state.block.data() + state.programs.attachments()[slot].offset));
  }
  return absl::OkStatus();
}

// Finds the programs whose clips the saved frozen poses still sample. The fade of a reload is only for the eye, so if
// the version before the reload has gone, that fade is left out.
absl::Status ReadRetired(const v1::SavedInstance& message, const Catalog& catalog, InstanceState& state) {
  ProgramSet& programs = state.programs;
  const bool is_reloading = state.block[StateLayout::kDissolve].kind == DissolveClock::Kind::kReload;
  if (std::cmp_greater(message.retired_size(), ProgramSet::kMaxRetired))
    return absl::DataLossError("it fades from too many graphs");
  std::vector<std::shared_ptr<const Program>> owners;
  std::vector<const Program*> retired;
  for (const v1::SavedProgram& saved : message.retired()) {
    const Program*& program = retired.emplace_back();
    if (saved.of_case() == v1::SavedProgram::OF_NOT_SET) continue;
    const absl::StatusOr<std::shared_ptr<const Program>> found = FindSavedProgram(saved, catalog);
    if (!found.ok() && is_reloading) continue;
    POSECAST_ASSIGN(owners.emplace_back(), found);
    program = owners.back().get();
    if (!SameSkeleton(program->rig->skeleton(), programs.main().rig->skeleton()))
      return absl::DataLossError("a fade is from another skeleton");
  }
  programs.SetRetired(retired);
  return absl::OkStatus();
}

// Reads the open windows and the frozen poses. All the character's programs must have been read already.
absl::Status ReadSavedTail(const v1::SavedInstance& message, InstanceState& state) {
  const ProgramSet& programs = state.programs;
  std::vector<KeptWindow> windows;
  for (const v1::SavedInstance::Window& window : message.windows()) {
    const std::optional<uint32_t> type = programs.IsRunning(window.library())
                                             ? FindWindowType(window, programs.Running(window.library()).event_types)
                                             : std::nullopt;
    if (!type) return absl::DataLossError(fmt::format("the graph has no window {} there", Quoted(window.name())));
    windows.push_back(
        {{window.origin(), window.library() & 0xff, *type & 0xffffff}, window.progress(), window.weight()});
  }

  std::vector<FrozenPoses::Pose> poses;
  std::vector<Operation> operations;
  for (const v1::SavedInstance::FrozenPose& pose : message.frozen()) {
    const size_t first = operations.size();
    for (const v1::SavedOperation& operation : pose.operations()) operations.push_back(Read(operation));
    const Recipe recipe{std::span(operations).subspan(first), programs.libraries()};
    const float coverage = pose.presence();
    const bool is_valid =
        coverage == 0 ? recipe.operations.empty() : recipe.IsWellFormed(programs.main().rig->skeleton());
    if (DissolveClock& fade = state.block[StateLayout::kDissolve];
        !is_valid && fade.kind == DissolveClock::Kind::kReload && fade.frozen == pose.id()) {
      fade = {};
      operations.resize(first);
      continue;
    }
    if (operations.size() > UINT16_MAX || !kAnyWeight(coverage) || !is_valid)
      return absl::DataLossError("a frozen pose is malformed");
    poses.push_back({static_cast<uint16_t>(pose.id()), static_cast<uint16_t>(recipe.operations.size()), coverage});
  }
  state.block.WriteTail(windows, programs.retired(), poses, operations);
  return absl::OkStatus();
}

// Reads all the saved arcs into `state`. They must be sorted by mix site and joint, without duplicates.
absl::Status ReadArcs(const v1::SavedInstance& message, InstanceState& state) {
  std::vector<Arc> arcs;
  for (const v1::SavedInstance::Arc& saved : message.arcs()) {
    POSECAST_ASSIGN(const Arc arc, ReadArc(saved, state.programs.main().rig->skeleton()));
    if (!arcs.empty() && std::tie(arc.site, arc.joint) <= std::tie(arcs.back().site, arcs.back().joint))
      return absl::DataLossError("the arcs of its mixes are out of order");
    arcs.push_back(arc);
  }
  state.arcs.Assign(arcs);
  return absl::OkStatus();
}

// Returns whether Node::IsStateConsistent holds for `node` and every running node inside it. A node is checked before
// its inputs are visited, because its fields choose those inputs.
bool IsTreeStateConsistent(const Node& node, Context& context) {
  bool can_run = node.IsStateConsistent(context);
  if (can_run) {
    node.VisitInputs(context, {}, [&](const Node& input, Context& inner, const Branch& /*branch*/) {
      can_run = can_run && IsTreeStateConsistent(input, inner);
    });
  }
  return can_run;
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

void WriteSnapshot(const Instance& instance, FieldKeys keys, v1::SavedInstance& out) {
  const auto& [programs, block, arcs, scale, posture] = instance.state();
  if (scale != 1) out.set_scale(scale);
  out.set_is_limp(posture.is_limp);
  out.set_is_face_up(posture.is_face_up);
  WriteFields(programs.main(), block.data(), keys, *out.mutable_main());
  for (size_t slot = 0; slot < programs.attachments().size(); ++slot) {
    const Attachment& attached = programs.attachments()[slot];
    if (attached.program == nullptr) continue;
    v1::SavedProgram& saved = *out.add_attached();
    saved.set_slot(programs.main().slots[slot].name);
    WriteFields(*attached.program, block.data() + attached.offset, keys, saved);
  }
  for (const Program* retired : programs.retired()) {
    v1::SavedProgram& saved = *out.add_retired();
    if (retired != nullptr) WriteProgramName(*retired, saved);
  }
  WriteSavedTail(instance.state(), out);
  for (const Arc& arc : arcs.all()) WriteArc(arc, *out.add_arcs());
}

absl::StatusOr<Instance> ReadSnapshot(const v1::SavedInstance& message, const Catalog& catalog, Workspace& workspace) {
  POSECAST_ASSIGN(const std::shared_ptr<const Program> program, FindSavedProgram(message.main(), catalog));
  InstanceState state(*program, {}, 0);
  POSECAST_ASSIGN(state.scale, CheckScale(message.has_scale() ? message.scale() : 1));
  state.posture = {message.is_limp(), message.is_face_up()};
  POSECAST_TRY(ReadFields(message.main(), *program, state.block.data()));
  POSECAST_TRY(ReadAttached(message, catalog, state));
  POSECAST_TRY(ReadRetired(message, catalog, state));
  POSECAST_TRY(ReadSavedTail(message, state));
  POSECAST_TRY(ReadArcs(message, state));

  state.LoadFrozenPoses(workspace);
  Context context = state.MakeContext(workspace);
  if (!kMainDissolve.IsStateConsistent(context) || !IsTreeStateConsistent(*program->root, context))
    return absl::DataLossError("the state of its nodes does not fit together");
  return Instance(std::move(state));
}

}  // namespace posecast::graph
