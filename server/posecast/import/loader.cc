#include "posecast/import/loader.h"

#include <utility>

#include <fmt/format.h>

#include "posecast/diagnostics/names.h"
#include "posecast/import/files.h"
#include "posecast/import/fingerprint.h"
#include "posecast/import/gltf/gltf.h"
#include "posecast/import/message_file.h"
#include "posecast/import/rig_builder.h"
#include "posecast/v1/graph.pb.h"
#include "posecast/v1/rig.pb.h"
#include "posecast/wire/hash.h"
#include "posecast/wire/internal/try.h"

namespace posecast {
namespace {

std::filesystem::path IdentityOf(const std::filesystem::path& path) {
  std::error_code error;
  std::filesystem::path identity = std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error);
  return error ? path : identity;
}

absl::StatusOr<Model> ReadModel(const std::filesystem::path& path) {
  POSECAST_ASSIGN(std::string bytes, ReadFile(path, kMaxModelBytes));
  if (HasSuffix(path, ".gltf") || HasSuffix(path, ".glb")) return ReadGltf(std::move(bytes), path.parent_path());
  return absl::InvalidArgumentError("a model must be a .gltf or .glb file; export it as glTF 2.0");
}

}  // namespace

// A failure is not remembered, so that whoever asks next is told of it too.
template <typename T, typename Load>
std::shared_ptr<const T> Loader::Remembered(Cache<T>& cache, const std::filesystem::path& path,
                                            Diagnostics& diagnostics, const Source& named_at, Load load) {
  const std::filesystem::path identity = IdentityOf(path);
  if (const auto known = cache.find(identity); known != cache.end()) return known->second;
  if (is_sealed_) {
    diagnostics.Error(named_at, fmt::format("the server has not loaded {}", Quoted(path.filename().string())));
    return nullptr;
  }
  std::shared_ptr<const T> loaded = load();
  if (loaded != nullptr) cache[identity] = loaded;
  return loaded;
}

std::shared_ptr<const Model> Loader::LoadModel(const std::filesystem::path& path, Diagnostics& diagnostics,
                                               const Source& named_at) {
  return Remembered(models_, path, diagnostics, named_at, [&]() -> std::shared_ptr<const Model> {
    absl::StatusOr<Model> model = ReadModel(path);
    if (model.ok()) return std::make_shared<const Model>(*std::move(model));
    ReportFileError(path, model.status(), named_at, diagnostics);
    return nullptr;
  });
}

std::shared_ptr<const Rig> Loader::LoadRig(const std::filesystem::path& path, Diagnostics& diagnostics,
                                           const Source& named_at) {
  return Remembered(rigs_, path, diagnostics, named_at, [&]() -> std::shared_ptr<const Rig> {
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
      const std::optional<Model> model = ModelWithoutJoints(message, *source, diagnostics);
      return model ? BuildRig(*model, message, *source, diagnostics) : nullptr;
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
  return Remembered(graphs_, path, diagnostics, named_at, [&]() -> std::shared_ptr<const GraphSource> {
    auto message = std::make_shared<v1::Graph>();
    const std::optional<Source> source = ReadMessageFile(path, *message, diagnostics, named_at);
    return source ? WithRig({path, std::move(message), *source}, diagnostics) : nullptr;
  });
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
  graph.rig = LoadRig(ResolvePath(graph.path, graph.message->rig()), diagnostics, graph.source["rig"]);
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

bool Loader::Exists(const GraphSource& parent, const std::string& path) const {
  const std::filesystem::path file = ResolvePath(parent.path, path);
  std::error_code error;
  return is_sealed_ ? graphs_.contains(IdentityOf(file)) : std::filesystem::exists(file, error);
}

std::shared_ptr<const GraphSource> Loader::Find(const GraphSource& parent, const std::string& path,
                                                Diagnostics& diagnostics) {
  return LoadGraph(ResolvePath(parent.path, path), diagnostics);
}

}  // namespace posecast
