#include "posecast/import/rig_importer.h"

#include <algorithm>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include "posecast/import/extension/inheritance.h"
#include "posecast/import/files.h"
#include "posecast/import/formats/read_model.h"
#include "posecast/import/message_file.h"
#include "posecast/import/pack/pack_file.h"
#include "posecast/import/rig/animation_files.h"
#include "posecast/import/rig/rig_builder.h"
#include "posecast/v1/rig.pb.h"

namespace posecast {
namespace {

constexpr size_t kMaxExtensionDepth = 16;

// Removes the settings that take root motion out of the clips' poses.
void ClearRootMotion(v1::Rig& message) {
  for (auto& [name, clip] : *message.mutable_clips()) {
    if (!clip.root_motion()) continue;
    clip.clear_root_motion();
    clip.clear_root_axes();
    clip.clear_steady_root();
    clip.clear_close_loop();  // Closing the loop would slide the character back to its start.
  }
}

// Parses a rig file, or an editor's unsaved copy of it, into `rig`. Returns false after errors.
bool ReadRigFile(const std::filesystem::path& path, FileTracker& files, Diagnostics& diagnostics,
                 const Source& named_at, RigDraft& rig) {
  if (!files.NoteRead(path, diagnostics, named_at)) return false;
  const std::string* unsaved = files.FindUnsaved(path);
  const std::optional<Source> source = unsaved != nullptr
                                           ? ReadMessage(*unsaved, path.string(), rig.message, diagnostics)
                                           : ReadMessageFile(path, rig.message, diagnostics, named_at);
  if (source) rig.source = *source;
  return source.has_value();
}

// Returns whether the rigs `extenders` may extend the file `base`. If not, reports why at `where`.
bool CheckBase(const std::filesystem::path& base, std::span<const std::filesystem::path> extenders,
               Diagnostics& diagnostics, const Source& where) {
  if (HasSuffix(base, kGraphSuffix) || HasSuffix(base, kPackSuffix)) {
    diagnostics.Error(where, "a rig can only extend a rig file or a model");
  } else if (std::ranges::find(extenders, CanonicalPathOf(base)) != extenders.end()) {
    diagnostics.Error(where, "this rig extends itself");
  } else if (extenders.size() > kMaxExtensionDepth) {
    diagnostics.Error(where, fmt::format("rigs extend each other more than {} deep here", kMaxExtensionDepth));
  } else {
    return true;
  }
  return false;
}

}  // namespace

std::shared_ptr<const Rig> RigImporter::Import(const std::filesystem::path& path, const std::string& name,
                                               FileTracker& files, Diagnostics& diagnostics, const Source& named_at) {
  ImportedRig& imported = rigs_[CanonicalPathOf(path)];
  if (imported.rig != nullptr) {
    for (const Diagnostics::Finding& warning : imported.warnings) diagnostics.Advise(warning.where, warning.message);
    files.AddStamps(imported.stamps);
    return imported.rig = WithName(imported.rig, name);
  }
  files.TakeRecentStamps();  // The files that were read before now are not this rig's.
  const auto found_before = std::ssize(diagnostics.findings());
  imported.rig = WithName(ReadRig(path, files, diagnostics, named_at), name);
  imported.stamps = files.TakeRecentStamps();
  imported.warnings.assign(diagnostics.findings().begin() + found_before, diagnostics.findings().end());
  return imported.rig;
}

void RigImporter::Reuse(const RigImporter& earlier, const FileTracker& files) {
  for (const auto& [path, imported] : earlier.rigs_) {
    if (imported.rig != nullptr && files.AreUnchanged(imported.stamps)) rigs_[path] = imported;
  }
}

std::shared_ptr<const Rig> RigImporter::ReadRig(const std::filesystem::path& path, FileTracker& files,
                                                Diagnostics& diagnostics, const Source& named_at) {
  if (!files.NoteRead(path, diagnostics, named_at)) return nullptr;
  if (HasSuffix(path, ".graph.json") || HasSuffix(path, kPackSuffix)) {
    const absl::StatusOr<std::shared_ptr<const Rig>> rig =
        HasSuffix(path, kPackSuffix) ? ReadSingleRigPack(path)
                                     : absl::InvalidArgumentError("this is a graph, where a rig or a model is needed");
    if (!rig.ok()) ReportFileError(path, rig.status(), named_at, diagnostics);
    return rig.value_or(nullptr);
  }
  std::optional<RigDraft> draft = ReadDraft(path, {}, files, diagnostics, named_at);
  if (!draft) return nullptr;
  if (keeps_root_motion_in_pose_) ClearRootMotion(draft->message);
  return BuildRig(std::move(draft->model), draft->message, draft->source, diagnostics);
}

std::optional<RigDraft> RigImporter::ReadDraft(const std::filesystem::path& path,
                                               std::vector<std::filesystem::path> extenders, FileTracker& files,
                                               Diagnostics& diagnostics, const Source& named_at) {
  const ModelAccess access = files.AccessFor(path);
  RigDraft rig{.source = Source(path.string())};
  if (!HasSuffix(path, ".json")) {
    const std::shared_ptr<const Model> model = LoadModel(path, access, files, diagnostics, named_at);
    if (model == nullptr) return std::nullopt;
    rig.model = *model;
    return rig;
  }
  if (!ReadRigFile(path, files, diagnostics, named_at, rig)) return std::nullopt;

  const int errors_before = diagnostics.error_count();
  const std::filesystem::path base_file = ResolvePath(path, rig.message.extends());
  std::optional<RigDraft> base;
  if (!rig.message.extends().empty()) {
    extenders.push_back(CanonicalPathOf(path));
    if (CheckBase(base_file, extenders, diagnostics, rig.source["extends"]))
      base = ReadDraft(base_file, std::move(extenders), files, diagnostics, rig.source["extends"]);
    if (!base) return std::nullopt;
  }
  const bool has_own_model = !rig.message.model().empty();
  if (has_own_model) {
    const auto model =
        LoadModel(ResolvePath(path, rig.message.model()), access, files, diagnostics, rig.source["model"]);
    if (model == nullptr) return std::nullopt;
    rig.model = *model;
  } else if (base && base->model.skeleton.size() > 0) {
    rig.model = std::move(base->model);
    FitToScale(rig.message, base->message);
    InheritSettings(*base, rig);
    base.reset();
  } else {
    if (base) InheritSettings(*base, rig);
    std::optional<Model> model = ModelWithoutJoints(rig.message, rig.source, diagnostics);
    if (!model) return std::nullopt;
    rig.model = *std::move(model);
    return rig;
  }

  const auto note_read = [&](const std::filesystem::path& file) { return files.NoteRead(file); };
  ClipAdapter adapter(rig.message, rig.source, path, rig.model, note_read, diagnostics);
  if (base && MoveOntoModel(*base, base_file, rig, adapter, diagnostics)) InheritSettings(*base, rig);
  AddAnimations(rig.message, rig.source, path, rig.model, adapter, access, note_read, diagnostics);
  adapter.Report();
  return diagnostics.error_count() > errors_before ? std::nullopt : std::optional(std::move(rig));
}

std::shared_ptr<const Model> RigImporter::LoadModel(const std::filesystem::path& path, const ModelAccess& access,
                                                    FileTracker& files, Diagnostics& diagnostics,
                                                    const Source& named_at) {
  if (!files.NoteRead(path, diagnostics, named_at)) return nullptr;
  // A failure leaves the entry null, so that the next rig to name the model is told of it too.
  std::shared_ptr<const Model>& model = models_[CanonicalPathOf(path)];
  if (model == nullptr) {
    absl::StatusOr<Model> read = ReadModel(path, ModelParts::kAll, access);
    if (!read.ok()) {
      ReportFileError(path, read.status(), named_at, diagnostics);
      return nullptr;
    }
    for (const std::string& warning : read->warnings) diagnostics.Warning(Source(path.string()), warning);
    model = std::make_shared<const Model>(*std::move(read));
  }
  const auto may_read = [&](const std::filesystem::path& file) { return files.NoteRead(file, diagnostics, named_at); };
  return std::ranges::all_of(model->other_files, may_read) ? model : nullptr;
}

}  // namespace posecast
