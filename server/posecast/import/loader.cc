#include "posecast/import/loader.h"

#include <utility>

#include <fmt/format.h>

#include "posecast/base/hash.h"
#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"
#include "posecast/import/files.h"
#include "posecast/import/fingerprint.h"
#include "posecast/import/formats/model_files.h"
#include "posecast/import/formats/reading.h"
#include "posecast/import/message_file.h"
#include "posecast/import/rig/rig_builder.h"
#include "posecast/v1/graph.pb.h"
#include "posecast/v1/rig.pb.h"

namespace posecast {

std::filesystem::path Loader::IdentityOf(const std::filesystem::path& path) {
  std::error_code error;
  std::filesystem::path identity = std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error);
  return error ? path : identity;
}

const std::string* Loader::DraftOf(const std::filesystem::path& path) const {
  if (!desk_) return nullptr;
  const auto draft = desk_->drafts.find(IdentityOf(path));
  return draft != desk_->drafts.end() ? &draft->second : nullptr;
}

uint64_t Loader::Stamp(const std::filesystem::path& path) const {
  const std::string* draft = DraftOf(path);
  return draft != nullptr ? Digest().AddText(*draft).value() : StampOf(path);
}

absl::Status Loader::CheckOnDesk(const std::filesystem::path& path) const {
  return CheckFence(path, desk_ ? desk_->folder : "");
}

ModelAccess Loader::AccessFor(const std::filesystem::path& rig) const {
  if (desk_) return {desk_->folder, desk_->folder};
  return asset_folder_.empty() ? ModelAccess::Around(rig) : ModelAccess{asset_folder_};
}

void Loader::SetAssetFolder(const std::filesystem::path& folder) {
  asset_folder_ = folder.empty() ? folder : IdentityOf(folder);
}

absl::Status Loader::NoteRead(const std::filesystem::path& path) {
  POSECAST_TRY(CheckOnDesk(path));
  rig_stamps_.insert(*stamps_.try_emplace(path, Stamp(path)).first);
  return absl::OkStatus();
}

bool Loader::MayRead(const std::filesystem::path& path, Diagnostics& diagnostics, const Source& named_at) {
  const absl::Status status = NoteRead(path);
  if (!status.ok()) ReportFileError(path, status, named_at, diagnostics);
  return status.ok();
}

std::filesystem::path Loader::Follow(const GraphSource& parent, const std::string& path) {
  std::filesystem::path file = ResolvePath(parent.path, path);
  if (!is_sealed_ && (std::filesystem::path(path).is_absolute() || anchored_.contains(parent.path)))
    anchored_.insert(file);
  return file;
}

// A failure is not remembered, so that whoever asks next is told of it too.
template <typename T, typename Load>
std::shared_ptr<const T> Loader::Remembered(Cache<T>& cache, const std::filesystem::path& path,
                                            Diagnostics& diagnostics, const Source& named_at, Load load) {
  const std::filesystem::path identity = IdentityOf(path);
  if (const auto known = cache.find(identity); known != cache.end()) return known->second;
  if (is_sealed_ && !packed_graphs_.contains(identity)) {
    diagnostics.Error(named_at, fmt::format("the server has not loaded {}", Quoted(path.filename().string())));
    return nullptr;
  }
  std::shared_ptr<const T> loaded = load();
  if (loaded != nullptr) cache[identity] = loaded;
  return loaded;
}

std::shared_ptr<const Model> Loader::LoadModel(const std::filesystem::path& path, const ModelAccess& access,
                                               Diagnostics& diagnostics, const Source& named_at) {
  if (!MayRead(path, diagnostics, named_at)) return nullptr;
  std::shared_ptr<const Model> loaded =
      Remembered(models_, path, diagnostics, named_at, [&]() -> std::shared_ptr<const Model> {
        absl::StatusOr<Model> model = ReadModel(path, ModelParts::kAll, access);
        if (!model.ok()) {
          ReportFileError(path, model.status(), named_at, diagnostics);
          return nullptr;
        }
        for (const std::string& warning : model->warnings) diagnostics.Warning(Source(path.string()), warning);
        return std::make_shared<const Model>(*std::move(model));
      });
  if (loaded == nullptr) return nullptr;
  const auto may_read = [&](const std::filesystem::path& file) { return MayRead(file, diagnostics, named_at); };
  return std::ranges::all_of(loaded->other_files, may_read) ? loaded : nullptr;
}

std::shared_ptr<const Rig> Loader::ImportRig(const std::filesystem::path& path, Diagnostics& diagnostics,
                                             const Source& named_at) {
  if (!MayRead(path, diagnostics, named_at)) return nullptr;
  if (HasSuffix(path, ".graph.json") || HasSuffix(path, kPackSuffix)) {
    const absl::StatusOr<std::shared_ptr<const Rig>> rig =
        HasSuffix(path, kPackSuffix) ? OnlyRigOf(path)
                                     : absl::InvalidArgumentError("this is a graph, where a rig or a model is needed");
    if (!rig.ok()) ReportFileError(path, rig.status(), named_at, diagnostics);
    return rig.value_or(nullptr);
  }
  v1::Rig message;
  if (!HasSuffix(path, ".json")) {
    const std::shared_ptr<const Model> model = LoadModel(path, AccessFor(path), diagnostics, named_at);
    return model ? BuildRig(*model, message, Source(path.string()), diagnostics) : nullptr;
  }

  const std::string* draft = DraftOf(path);
  const std::optional<Source> source = draft != nullptr ? ReadMessage(*draft, path.string(), message, diagnostics)
                                                        : ReadMessageFile(path, message, diagnostics, named_at);
  if (!source) return nullptr;
  if (message.model().empty()) {
    const std::optional<Model> model = ModelWithoutJoints(message, *source, diagnostics);
    return model ? BuildRig(*model, message, *source, diagnostics) : nullptr;
  }
  for (auto& [name, clip] : *message.mutable_clips()) {
    if (root_motion_ != RootMotion::kKeptInPose || !clip.root_motion()) continue;
    clip.clear_root_motion();
    clip.clear_root_axes();
    clip.clear_steady_root();
    clip.clear_close_loop();  // That would slide it back to its start.
  }
  const auto loaded = LoadModel(ResolvePath(path, message.model()), AccessFor(path), diagnostics, (*source)["model"]);
  if (loaded == nullptr) return nullptr;
  const int errors_before = diagnostics.error_count();
  Model model = *loaded;
  AddAnimations(
      message, *source, path, model, AccessFor(path),
      [this](const std::filesystem::path& file) { return NoteRead(file); }, diagnostics);
  return diagnostics.error_count() > errors_before ? nullptr
                                                   : BuildRig(std::move(model), message, *source, diagnostics);
}

std::shared_ptr<const Rig> Loader::LoadRig(const std::filesystem::path& path, Diagnostics& diagnostics,
                                           const Source& named_at) {
  std::shared_ptr<const Rig> rig = Remembered(rigs_, path, diagnostics, named_at, [&] {
    Import& import = imports_[IdentityOf(path)];
    if (import.rig == nullptr && !is_sealed_) {
      rig_stamps_.clear();
      const auto found_before = std::ssize(diagnostics.findings());
      import.rig = ImportRig(path, diagnostics, named_at);
      import.stamps = rig_stamps_;
      import.warnings.assign(diagnostics.findings().begin() + found_before, diagnostics.findings().end());
    } else if (import.rig != nullptr) {
      for (const Diagnostics::Finding& warning : import.warnings) diagnostics.Advise(warning.where, warning.message);
    }
    if (import.rig == nullptr && is_sealed_) diagnostics.Error(named_at, "this is a graph, where a rig is needed");
    stamps_.insert(import.stamps.begin(), import.stamps.end());
    return import.rig;
  });
  if (rig != nullptr && !is_sealed_) named_rigs_[path] = rig;
  return rig;
}

std::shared_ptr<const GraphSource> Loader::LoadGraph(const std::filesystem::path& path, Diagnostics& diagnostics,
                                                     const Source& named_at) {
  auto graph = Remembered(graphs_, path, diagnostics, named_at, [&]() -> std::shared_ptr<const GraphSource> {
    if (is_sealed_) return ReadGraph(packed_graphs_.at(IdentityOf(path)), path, path.string(), diagnostics);
    if (!MayRead(path, diagnostics, named_at)) return nullptr;
    if (const std::string* draft = DraftOf(path)) return ReadGraph(*draft, path, path.string(), diagnostics);
    auto message = std::make_shared<v1::Graph>();
    std::string text;
    const std::optional<Source> source = ReadMessageFile(path, *message, diagnostics, named_at, &text);
    return source ? WithRig({.path = path, .message = std::move(message), .source = *source, .text = std::move(text)},
                            diagnostics)
                  : nullptr;
  });
  if (graph != nullptr && !is_sealed_) named_graphs_[path] = graph;
  return graph;
}

std::shared_ptr<const GraphSource> Loader::ReadGraph(std::string text, const std::filesystem::path& path,
                                                     const std::string& shown_as, Diagnostics& diagnostics) {
  auto message = std::make_shared<v1::Graph>();
  const std::optional<Source> source = ReadMessage(std::move(text), shown_as, *message, diagnostics);
  return source ? WithRig({path, std::move(message), *source}, diagnostics) : nullptr;
}

std::shared_ptr<const GraphSource> Loader::WithRig(GraphSource graph, Diagnostics& diagnostics) {
  if (graph.message->rig().empty()) {
    diagnostics.Error(graph.source["rig"], "a graph needs a 'rig'");
    return nullptr;
  }
  graph.rig = LoadRig(Follow(graph, graph.message->rig()), diagnostics, graph.source["rig"]);
  if (graph.rig == nullptr) return nullptr;
  graph.assets = Digest().Add(FingerprintOf(*graph.message)).Add(graph.rig->assets).value();
  return std::make_shared<const GraphSource>(std::move(graph));
}

void Loader::Keep(std::shared_ptr<const GraphSource> graph) {
  const std::filesystem::path identity = IdentityOf(graph->path);
  graphs_[identity] = std::move(graph);
}

void Loader::Seal() {
  is_sealed_ = true;
  models_.clear();
}

void Loader::Reuse(const Loader& earlier) {
  const auto is_current = [this](const auto& entry) { return Stamp(entry.first) == entry.second; };
  for (const auto& [identity, import] : earlier.imports_) {
    if (import.rig != nullptr && std::ranges::all_of(import.stamps, is_current)) imports_[identity] = import;
  }
}

bool Loader::Exists(const GraphSource& parent, const std::string& path) const {
  const std::filesystem::path file = ResolvePath(parent.path, path);
  std::error_code error;
  // Loading one that it may not read says so.
  if (!is_sealed_) return !CheckOnDesk(file).ok() || DraftOf(file) != nullptr || std::filesystem::exists(file, error);
  return graphs_.contains(IdentityOf(file)) || packed_graphs_.contains(IdentityOf(file));
}

std::shared_ptr<const GraphSource> Loader::Find(const GraphSource& parent, const std::string& path,
                                                Diagnostics& diagnostics) {
  return LoadGraph(Follow(parent, path), diagnostics);
}

}  // namespace posecast
