#include <algorithm>
#include <array>

#include "posecast/cli/commands.h"
#include "posecast/cli/output.h"
#include "posecast/folder/graph_folder.h"
#include "posecast/import/files.h"

namespace posecast::cli {
namespace {

constexpr std::array<std::string_view, 4> kChecked = {kGraphSuffix, kRigSuffix, ".gltf", ".glb"};

void CheckFile(const std::filesystem::path& path, Loader& loader, Diagnostics& diagnostics) {
  if (!IsGraphFile(path)) {
    loader.LoadRig(path, diagnostics);
  } else {
    graph::Catalog catalog;
    AddGraphFile(catalog, "", path, loader, diagnostics);
  }
}

}  // namespace

int Check(const std::vector<std::string>& paths) {
  Diagnostics diagnostics(Diagnostics::Advice::kGiven);
  Loader loader;
  for (const std::string& path : paths) {
    if (std::error_code error; !std::filesystem::is_directory(path, error)) {
      CheckFile(path, loader, diagnostics);
      continue;
    }
    std::vector<std::filesystem::path> files = FindFiles(path, "", diagnostics);
    std::erase_if(files, [](const auto& file) {
      return std::ranges::none_of(kChecked, [&](std::string_view suffix) { return HasSuffix(file, suffix); });
    });
    if (files.empty()) diagnostics.Error(Source(path), "there is no model, rig or graph under this folder");
    for (const std::filesystem::path& file : files) CheckFile(file, loader, diagnostics);
  }
  return PrintDiagnostics(diagnostics, stdout);
}

}  // namespace posecast::cli
