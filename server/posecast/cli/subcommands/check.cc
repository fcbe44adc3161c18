// `posecast check`: prints every error and warning in graphs, rigs, models and packs.
#include <algorithm>

#include "posecast/cli/commands.h"
#include "posecast/cli/output.h"
#include "posecast/folder/edition.h"
#include "posecast/folder/graph_folder.h"
#include "posecast/import/files.h"
#include "posecast/import/loader.h"

namespace posecast::cli {
namespace {

// Loads a pack, graph, rig or model only to collect its errors and warnings in `diagnostics`.
void CheckFile(const std::filesystem::path& path, Loader& loader, Diagnostics& diagnostics) {
  if (HasSuffix(path, kPackSuffix)) {
    GraphFolder::Load(path, diagnostics);
  } else if (!IsGraphFile(path)) {
    loader.LoadRig(path, diagnostics);
  } else {
    graph::Catalog catalog;
    AddGraphFile(catalog, "", path, loader, diagnostics);
  }
}

}  // namespace

int Check(const std::vector<std::string>& paths) {
  Diagnostics diagnostics = MakeProgressDiagnostics(Diagnostics::Advice::kGiven);
  Loader loader;
  for (const std::string& path : paths) {
    std::error_code error;
    const bool is_folder = std::filesystem::is_directory(path, error);
    loader.SetAssetFolder(is_folder ? path : "");
    if (!is_folder) {
      CheckFile(path, loader, diagnostics);
      continue;
    }
    std::vector<std::filesystem::path> files = FindFiles(path, "", diagnostics);
    std::erase_if(files, [](const auto& file) {
      return !HasSuffix(file, kGraphSuffix) && !HasSuffix(file, kRigSuffix) && !IsModelFile(file);
    });
    if (files.empty()) diagnostics.Error(Source(path), "there is no model, rig or graph under this folder");
    // Bare models go last, and are skipped if a rig has loaded them. So a model is checked with its rig's settings.
    std::ranges::stable_partition(files, [](const auto& file) { return !IsModelFile(file); });
    for (const std::filesystem::path& file : files) {
      if (!IsModelFile(file) || !loader.stamps().contains(file.lexically_normal()))
        CheckFile(file, loader, diagnostics);
    }
  }
  return PrintDiagnostics(diagnostics, stdout);
}

}  // namespace posecast::cli
