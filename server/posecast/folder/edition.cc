#include "posecast/folder/edition.h"

#include <algorithm>
#include <functional>

#include "posecast/base/assert.h"
#include "posecast/base/files.h"
#include "posecast/import/files.h"
#include "posecast/import/message_file.h"
#include "posecast/storage/records.h"
#include "posecast/v1/pack.pb.h"

namespace posecast {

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

std::filesystem::path ResolveCharacterPath(const std::filesystem::path& path, Loader& loader,
                                           Diagnostics& diagnostics) {
  if (!HasSuffix(path, kPackSuffix)) return path;
  absl::StatusOr<std::vector<std::filesystem::path>> served = loader.Unpack(path);
  if (served.ok() && std::ranges::any_of(*served, IsGraphFile)) std::erase_if(*served, std::not_fn(IsGraphFile));
  if (served.ok() && served->size() == 1) return served->front();
  if (served.ok()) served = absl::InvalidArgumentError("this pack has several characters; cook the one graph alone");
  ReportFileError(path, served.status(), {}, diagnostics);
  return {};
}

bool AddGraphFile(graph::Catalog& catalog, const std::string& name, const std::filesystem::path& path, Loader& loader,
                  Diagnostics& diagnostics, const Source& named_at) {
  const std::shared_ptr<const GraphSource> graph = loader.LoadGraph(path, diagnostics, named_at);
  return graph != nullptr && catalog.Add(name, *graph, loader, diagnostics);
}

std::vector<std::filesystem::path> Edition::FilesOf(const std::filesystem::path& path, Diagnostics& diagnostics) {
  if (std::error_code ignored; is_regular_file(path, ignored)) return {path};
  std::vector<std::filesystem::path> files = FindFiles(path, ".json", diagnostics);
  std::erase_if(files, [](const auto& file) { return !HasSuffix(file, kGraphSuffix) && !HasSuffix(file, kRigSuffix); });
  return files;
}

bool Edition::Load(const std::filesystem::path& path, Diagnostics& diagnostics) {
  POSECAST_ASSERT(listed.empty() && served.empty());
  const int errors_before = diagnostics.error_count();
  served = listed = FilesOf(path, diagnostics);
  const bool is_file = listed == std::vector{path};
  folder = is_file && !HasSuffix(path, kPackSuffix) ? path.parent_path() : path;
  if (!is_file) loader.SetAssetFolder(folder);
  loader.NameRigsUnder(folder);
  if (is_file && HasSuffix(path, kPackSuffix)) {
    const absl::StatusOr<std::vector<std::filesystem::path>> packed = loader.Unpack(path);
    if (!packed.ok()) ReportFileError(path, packed.status(), {}, diagnostics);
    served = packed.value_or(std::vector<std::filesystem::path>());
  }
  if (served.empty() && diagnostics.error_count() == errors_before)
    diagnostics.Error(Source(path.string()), "there is no NAME.graph.json or NAME.rig.json file under this folder");

  for (const std::filesystem::path& file : served) {
    const std::string name = AssetNameOf(file.lexically_relative(folder));
    if (IsGraphFile(file)) {
      AddGraphFile(*catalog, name, file, loader, diagnostics);
    } else if (const std::shared_ptr<const Rig> rig = loader.LoadRig(file, diagnostics)) {
      catalog->AddRig(name, WithName(rig, loader.NameOfRig(file, *rig)));
    }
  }
  loader.Seal();
  return diagnostics.error_count() == errors_before;
}

bool Edition::AddGraph(const std::string& name, const std::string& json, Diagnostics& diagnostics,
                       const std::function<bool()>& confirm) {
  const std::string file = name + std::string(kGraphSuffix);
  const std::shared_ptr<const GraphSource> graph = loader.ReadGraph(json, folder / Utf8Path(file), file, diagnostics);
  if (graph == nullptr || !catalog->Add(name, *graph, loader, diagnostics, confirm)) return false;
  loader.RememberGraph(graph);
  return true;
}

absl::StatusOr<std::string> Edition::Cook() const {
  // An edition that was loaded from a pack is cooked already.
  if (listed == std::vector{folder}) return ReadWhole(folder);
  v1::Pack pack;
  loader.Pack(folder, pack);
  for (const std::filesystem::path& file : served) pack.add_served(file.lexically_relative(folder).generic_string());
  if (pack.ByteSizeLong() > INT32_MAX) return absl::ResourceExhaustedError("the pack would be over the limit of 2 GiB");
  return SingleRecordFile(FileKind::kPack, pack);
}

}  // namespace posecast
