#include "posecast/import/rig_importer.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "posecast/import/files.h"
#include "posecast/import/formats/read_model.h"
#include "posecast/import/message_file.h"
#include "posecast/import/pack/pack_file.h"
#include "posecast/import/rig/animation_files.h"
#include "posecast/import/rig/rig_builder.h"
#include "posecast/v1/rig.pb.h"

namespace posecast {
namespace {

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
  const ModelAccess access = files.AccessFor(path);
  v1::Rig message;
  if (!HasSuffix(path, ".json")) {
    const std::shared_ptr<const Model> model = LoadModel(path, access, files, diagnostics, named_at);
    return model ? BuildRig(*model, message, Source(path.string()), diagnostics) : nullptr;
  }

  const std::string* unsaved = files.FindUnsaved(path);
  const std::optional<Source> source = unsaved != nullptr ? ReadMessage(*unsaved, path.string(), message, diagnostics)
                                                          : ReadMessageFile(path, message, diagnostics, named_at);
  if (!source) return nullptr;
  if (message.model().empty()) {
    const std::optional<Model> model = ModelWithoutJoints(message, *source, diagnostics);
    return model ? BuildRig(*model, message, *source, diagnostics) : nullptr;
  }
  if (keeps_root_motion_in_pose_) ClearRootMotion(message);
  const auto loaded = LoadModel(ResolvePath(path, message.model()), access, files, diagnostics, (*source)["model"]);
  if (loaded == nullptr) return nullptr;

  const int errors_before = diagnostics.error_count();
  Model model = *loaded;
  const auto note_read = [&](const std::filesystem::path& file) { return files.NoteRead(file); };
  AddAnimations(message, *source, path, model, access, note_read, diagnostics);
  if (diagnostics.error_count() > errors_before) return nullptr;
  return BuildRig(std::move(model), message, *source, diagnostics);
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
