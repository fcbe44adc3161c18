#include "posecast/import/loader.h"

#include <algorithm>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include "posecast/base/assert.h"
#include "posecast/base/hash.h"
#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"
#include "posecast/import/files.h"
#include "posecast/import/fingerprint.h"
#include "posecast/import/message_file.h"
#include "posecast/import/text.h"
#include "posecast/v1/graph.pb.h"

namespace posecast {
namespace {

// Returns `path` as an absolute path without "." or "..". Links are not followed, since a name is what the user wrote.
std::filesystem::path TidyAbsolutePathOf(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::absolute(path, ignored).lexically_normal();
}

// Returns a rig's name from a relative path. Frames carry the name, and their text must be UTF-8.
std::string RigNameOf(const std::filesystem::path& path) { return AsUtf8(AssetNameOf(path)); }

}  // namespace

template <typename T, typename Load>
std::shared_ptr<const T> Loader::FindOrLoad(Cache<T>& cache, const std::filesystem::path& path,
                                            Diagnostics& diagnostics, const Source& named_at, Load load) {
  const std::filesystem::path key = CanonicalPathOf(path);
  if (const auto known = cache.find(key); known != cache.end()) return known->second;
  if (is_sealed_ && !packed_graphs_.contains(key)) {
    diagnostics.Error(named_at, fmt::format("the server has not loaded {}", Quoted(path.filename().string())));
    return nullptr;
  }
  std::shared_ptr<const T> loaded = load();
  // A failure is not cached, so that the next caller is told of it too.
  if (loaded != nullptr) cache[key] = loaded;
  return loaded;
}

void Loader::UseEditorFiles(EditorFiles editor_files) {
  POSECAST_ASSERT(rigs_.empty() && graphs_.empty());
  files_.Confine(std::move(editor_files.folder), std::move(editor_files.unsaved));
}

void Loader::NameRigsUnder(const std::filesystem::path& folder) { named_folder_ = TidyAbsolutePathOf(folder / "."); }

std::optional<std::string> Loader::NameInFolder(const std::filesystem::path& path) const {
  const std::filesystem::path relative = TidyAbsolutePathOf(path).lexically_relative(named_folder_);
  if (relative.empty() || *relative.begin() == "..") return std::nullopt;
  return RigNameOf(relative);
}

std::string Loader::NameOfRig(const std::filesystem::path& path, const Rig& rig) const {
  return NameInFolder(path).value_or(rig.info.name);
}

std::shared_ptr<const Rig> Loader::LoadRig(const std::filesystem::path& path, Diagnostics& diagnostics,
                                           const Source& named_at) {
  auto rig = FindOrLoad(rigs_, path, diagnostics, named_at, [&]() -> std::shared_ptr<const Rig> {
    const std::string name = NameInFolder(path).value_or(RigNameOf(path.filename()));
    if (!is_sealed_) return importer_.Import(path, name, files_, diagnostics, named_at);
    // A sealed loader gets this far only for a path in `packed_graphs_`.
    diagnostics.Error(named_at, "this is a graph, where a rig is needed");
    return nullptr;
  });
  if (rig != nullptr && !is_sealed_) pack_builder_.AddRig(path, rig);
  return rig;
}

std::shared_ptr<const GraphSource> Loader::LoadGraph(const std::filesystem::path& path, Diagnostics& diagnostics,
                                                     const Source& named_at) {
  auto graph = FindOrLoad(graphs_, path, diagnostics, named_at, [&]() -> std::shared_ptr<const GraphSource> {
    if (is_sealed_) return ReadGraph(packed_graphs_.at(CanonicalPathOf(path)), path, path.string(), diagnostics);
    if (!files_.NoteRead(path, diagnostics, named_at)) return nullptr;
    if (const std::string* unsaved = files_.FindUnsaved(path))
      return ReadGraph(*unsaved, path, path.string(), diagnostics);
    auto message = std::make_shared<v1::Graph>();
    std::string text;
    const std::optional<Source> source = ReadMessageFile(path, *message, diagnostics, named_at, &text);
    if (!source) return nullptr;
    return AttachRig({.path = path, .message = std::move(message), .source = *source, .text = std::move(text)},
                     diagnostics);
  });
  if (graph != nullptr && !is_sealed_) pack_builder_.AddGraph(path, graph);
  return graph;
}

std::shared_ptr<const GraphSource> Loader::ReadGraph(std::string text, const std::filesystem::path& path,
                                                     const std::string& shown_as, Diagnostics& diagnostics) {
  auto message = std::make_shared<v1::Graph>();
  const std::optional<Source> source = ReadMessage(std::move(text), shown_as, *message, diagnostics);
  return source ? AttachRig({path, std::move(message), *source}, diagnostics) : nullptr;
}

void Loader::RememberGraph(std::shared_ptr<const GraphSource> graph) {
  POSECAST_ASSERT(graph != nullptr);
  const std::filesystem::path key = CanonicalPathOf(graph->path);
  graphs_[key] = std::move(graph);
}

void Loader::Seal() {
  is_sealed_ = true;
  importer_.ForgetModels();
}

absl::StatusOr<std::vector<std::filesystem::path>> Loader::Unpack(const std::filesystem::path& file) {
  POSECAST_TRY(files_.NoteRead(file));
  Seal();
  POSECAST_ASSIGN(PackContents pack, ReadPack(file));
  NameRigsUnder(file);
  // A rig that has several paths stays one object. It is named after a path in the pack, if it has any.
  std::ranges::stable_partition(pack.rigs, [&](const auto& entry) { return NameInFolder(entry.first).has_value(); });
  std::map<const Rig*, std::shared_ptr<const Rig>> named_rigs;
  for (const auto& [path, rig] : pack.rigs) {
    std::shared_ptr<const Rig>& named = named_rigs[rig.get()];
    if (named == nullptr) named = WithName(rig, NameInFolder(path).value_or(RigNameOf(path.filename())));
    rigs_[CanonicalPathOf(path)] = named;
  }
  for (auto& [path, text] : pack.graph_texts) packed_graphs_[CanonicalPathOf(path)] = std::move(text);
  return std::move(pack.served);
}

bool Loader::Exists(const GraphSource& parent, const std::string& path) const {
  const std::filesystem::path file = ResolvePath(parent.path, path);
  if (!is_sealed_) return files_.Exists(file);
  const std::filesystem::path key = CanonicalPathOf(file);
  return graphs_.contains(key) || packed_graphs_.contains(key);
}

std::shared_ptr<const GraphSource> Loader::Find(const GraphSource& parent, const std::string& path,
                                                Diagnostics& diagnostics) {
  return LoadGraph(ResolveReference(parent, path), diagnostics);
}

std::shared_ptr<const Rig> Loader::FindRig(const GraphSource& graph, const std::string& path, const Source& where,
                                           Diagnostics& diagnostics) {
  const std::filesystem::path file = ResolveReference(graph, path);
  const std::shared_ptr<const Rig> rig = LoadRig(file, diagnostics, where);
  return rig != nullptr ? WithName(rig, NameOfRig(file, *rig)) : nullptr;
}

std::filesystem::path Loader::ResolveReference(const GraphSource& parent, const std::string& path) {
  std::filesystem::path file = ResolvePath(parent.path, path);
  if (!is_sealed_) pack_builder_.NoteReference(parent.path, path, file);
  return file;
}

std::shared_ptr<const GraphSource> Loader::AttachRig(GraphSource graph, Diagnostics& diagnostics) {
  if (graph.message->rig().empty()) {
    diagnostics.Error(graph.source["rig"], "a graph needs a 'rig'");
    return nullptr;
  }
  const std::filesystem::path file = ResolveReference(graph, graph.message->rig());
  graph.rig = LoadRig(file, diagnostics, graph.source["rig"]);
  if (graph.rig == nullptr) return nullptr;
  graph.rig_name = NameOfRig(file, *graph.rig);
  graph.assets = Digest().Add(FingerprintOf(*graph.message)).Add(graph.rig->assets).value();
  return std::make_shared<const GraphSource>(std::move(graph));
}

}  // namespace posecast
