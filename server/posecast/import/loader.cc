#include "posecast/import/loader.h"

#include <utility>

#include "posecast/import/files.h"
#include "posecast/import/gltf/gltf.h"
#include "posecast/import/message_file.h"
#include "posecast/import/rig_builder.h"
#include "posecast/v1/graph.pb.h"
#include "posecast/v1/rig.pb.h"
#include "posecast/wire/internal/try.h"

namespace posecast {
namespace {

// A failure is not remembered, so that whoever asks next is told of it too.
template <typename Cache, typename Load>
typename Cache::mapped_type Remembered(Cache& cache, const std::filesystem::path& path, Load load) {
  std::error_code error;
  const std::filesystem::path identity = std::filesystem::canonical(path, error);
  if (error) return load();
  auto& known = cache[identity];
  if (known == nullptr) known = load();
  return known;
}

absl::StatusOr<Model> ReadModel(const std::filesystem::path& path) {
  POSECAST_ASSIGN(std::string bytes, ReadFile(path, kMaxModelBytes));
  if (HasSuffix(path, ".gltf") || HasSuffix(path, ".glb")) return ReadGltf(std::move(bytes), path.parent_path());
  return absl::InvalidArgumentError("a model must be a .gltf or .glb file; export it as glTF 2.0");
}

}  // namespace

std::shared_ptr<const Model> Loader::LoadModel(const std::filesystem::path& path, Diagnostics& diagnostics,
                                               const Source& named_at) {
  return Remembered(models_, path, [&]() -> std::shared_ptr<const Model> {
    absl::StatusOr<Model> model = ReadModel(path);
    if (model.ok()) return std::make_shared<const Model>(*std::move(model));
    ReportFileError(path, model.status(), named_at, diagnostics);
    return nullptr;
  });
}

std::shared_ptr<const Rig> Loader::LoadRig(const std::filesystem::path& path, Diagnostics& diagnostics,
                                           const Source& named_at) {
  return Remembered(rigs_, path, [&]() -> std::shared_ptr<const Rig> {
    if (HasSuffix(path, ".graph.json")) {
      ReportFileError(path, absl::InvalidArgumentError("this is a graph, where a rig or a model is needed"), named_at,
                      diagnostics);
      return nullptr;
    }
    v1::Rig message;
    if (!HasSuffix(path, ".json")) {
      const std::shared_ptr<const Model> model = LoadModel(path, diagnostics, named_at);
      return model ? BuildRig(*model, message, Source(path.string()), diagnostics) : nullptr;
    }

    const std::optional<Source> source = ReadMessageFile(path, message, diagnostics, named_at);
    if (!source) return nullptr;
    if (message.model().empty()) {
      diagnostics.Error((*source)["model"], "a rig needs a 'model'");
      return nullptr;
    }
    if (root_motion_ == RootMotion::kKeptInPose) {
      for (auto& [name, clip] : *message.mutable_clips()) clip.clear_root_motion();
    }
    const auto model = LoadModel(ResolvePath(path, message.model()), diagnostics, (*source)["model"]);
    return model ? BuildRig(*model, message, *source, diagnostics) : nullptr;
  });
}

std::shared_ptr<const GraphSource> Loader::LoadGraph(const std::filesystem::path& path, Diagnostics& diagnostics,
                                                     const Source& named_at) {
  return Remembered(graphs_, path, [&]() -> std::shared_ptr<const GraphSource> {
    auto message = std::make_shared<v1::Graph>();
    const std::optional<Source> source = ReadMessageFile(path, *message, diagnostics, named_at);
    if (!source) return nullptr;
    if (message->rig().empty()) {
      diagnostics.Error((*source)["rig"], "a graph needs a 'rig'");
      return nullptr;
    }
    auto rig = LoadRig(ResolvePath(path, message->rig()), diagnostics, (*source)["rig"]);
    if (rig == nullptr) return nullptr;
    return std::make_shared<const GraphSource>(GraphSource{path, std::move(message), *source, std::move(rig)});
  });
}

bool Loader::Exists(const GraphSource& parent, const std::string& path) const {
  std::error_code error;
  return std::filesystem::exists(ResolvePath(parent.path, path), error);
}

std::shared_ptr<const GraphSource> Loader::Find(const GraphSource& parent, const std::string& path,
                                                Diagnostics& diagnostics) {
  return LoadGraph(ResolvePath(parent.path, path), diagnostics);
}

}  // namespace posecast
