#include "posecast/service/graph_folder.h"

#include <algorithm>

#include "posecast/import/files.h"

namespace posecast {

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

std::shared_ptr<graph::Catalog> LoadGraphFolder(const std::filesystem::path& folder, Diagnostics& diagnostics) {
  const int errors_before = diagnostics.error_count();
  const std::vector<std::filesystem::path> files = FindFiles(folder, kGraphSuffix, diagnostics);
  if (files.empty() && diagnostics.error_count() == errors_before) {
    diagnostics.Error(Source(folder.string()), "there is no NAME.graph.json file under this folder");
  }
  auto catalog = std::make_shared<graph::Catalog>();
  Loader loader;
  for (const std::filesystem::path& file : files) {
    const std::string name = file.lexically_relative(folder).generic_string();
    AddGraphFile(*catalog, name.substr(0, name.size() - kGraphSuffix.size()), file, loader, diagnostics);
  }
  return diagnostics.error_count() > errors_before ? nullptr : catalog;
}

}  // namespace posecast
