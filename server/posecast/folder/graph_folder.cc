#include "posecast/folder/graph_folder.h"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include "posecast/diagnostics/names.h"
#include "posecast/import/files.h"
#include "posecast/wire/internal/try.h"

namespace posecast {

namespace {

absl::Status CheckGraphName(const std::string& name) {
  const auto is_plain = [](char c) { return absl::ascii_isalnum(c) || c == '_' || c == '-' || c == '.'; };
  const auto is_part = [&](const std::string& part) {
    return !part.empty() && part[0] != '.' && std::ranges::all_of(part, is_plain);
  };
  const std::vector<std::string> parts = absl::StrSplit(name, '/');
  if (name.size() <= 200 && std::ranges::all_of(parts, is_part)) return absl::OkStatus();
  return absl::InvalidArgumentError(
      fmt::format("a graph's name is up to 200 letters, digits, '_', '-' and '.', in parts that '/' joins and no '.' "
                  "starts; {} is not",
                  Quoted(name)));
}

}  // namespace

bool IsGraphFile(const std::filesystem::path& path) { return HasSuffix(path, ".json") && !HasSuffix(path, kRigSuffix); }

std::vector<std::filesystem::path> FindFiles(const std::filesystem::path& folder, std::string_view suffix,
                                             Diagnostics& diagnostics) {
  std::vector<std::filesystem::path> files;
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (HasSuffix(entry->path(), suffix)) {
      files.push_back(entry->path());
    }
  }
  if (error) diagnostics.Error(Source(folder.string()), "this folder cannot be read: " + error.message());
  std::ranges::sort(files);
  return files;
}

bool AddGraphFile(graph::Catalog& catalog, const std::string& name, const std::filesystem::path& path, Loader& loader,
                  Diagnostics& diagnostics, const Source& named_at) {
  const std::shared_ptr<const GraphSource> graph = loader.LoadGraph(path, diagnostics, named_at);
  return graph != nullptr && catalog.Add(name, *graph, loader, diagnostics);
}

std::shared_ptr<GraphFolder> GraphFolder::Load(const std::filesystem::path& path, Diagnostics& diagnostics) {
  using Files = std::vector<std::filesystem::path>;
  const int errors_before = diagnostics.error_count();
  std::error_code ignored;
  const bool is_one_graph = HasSuffix(path, kGraphSuffix) && !std::filesystem::is_directory(path, ignored);
  const std::filesystem::path folder = is_one_graph ? path.parent_path() : path;
  const Files graphs = is_one_graph ? Files{path} : FindFiles(folder, kGraphSuffix, diagnostics);
  const Files rigs = is_one_graph ? Files() : FindFiles(folder, kRigSuffix, diagnostics);
  if (graphs.empty() && rigs.empty() && diagnostics.error_count() == errors_before) {
    diagnostics.Error(Source(folder.string()), "there is no NAME.graph.json or NAME.rig.json file under this folder");
  }

  auto loaded = std::make_shared<GraphFolder>();
  loaded->path_ = folder;
  const auto name_of = [&](const std::filesystem::path& file, std::string_view suffix) {
    const std::string name = file.lexically_relative(folder).generic_string();
    return name.substr(0, name.size() - suffix.size());
  };
  for (const std::filesystem::path& file : rigs) {
    if (auto rig = loaded->loader_.LoadRig(file, diagnostics))
      loaded->catalog_->AddRig(name_of(file, kRigSuffix), std::move(rig));
  }
  for (const std::filesystem::path& file : graphs)
    AddGraphFile(*loaded->catalog_, name_of(file, kGraphSuffix), file, loaded->loader_, diagnostics);
  loaded->loader_.Seal();
  return diagnostics.error_count() > errors_before ? nullptr : loaded;
}

absl::StatusOr<std::vector<std::string>> GraphFolder::Add(const std::string& name, const std::string& json) {
  POSECAST_TRY(CheckGraphName(name));
  if (const auto added = added_.find(name); added != added_.end() && added->second == json)
    return std::vector<std::string>();
  if (catalog_->Find(name).ok()) {
    return absl::AlreadyExistsError(
        fmt::format("there is another graph {} already; give this one a new name", Quoted(name)));
  }
  if (json.size() > kMaxJsonBytes || added_.size() >= kMaxAddedGraphs || added_bytes_ + json.size() > kMaxAddedBytes) {
    return absl::ResourceExhaustedError(
        fmt::format("a server takes at most {} graphs, of {} MiB each and {} MiB in all", kMaxAddedGraphs,
                    kMaxJsonBytes >> 20, kMaxAddedBytes >> 20));
  }

  Diagnostics diagnostics;
  const std::string file = name + std::string(kGraphSuffix);
  const std::shared_ptr<const GraphSource> graph = loader_.ReadGraph(json, path_ / file, file, diagnostics);
  if (graph == nullptr || !catalog_->Add(name, *graph, loader_, diagnostics)) return diagnostics.status();
  loader_.Keep(graph);
  catalog_->NoteText(name, json);
  added_[name] = json;
  added_bytes_ += json.size();
  return diagnostics.lines();
}

}  // namespace posecast
