#include "posecast/studio/checker.h"

#include "posecast/base/status_macros.h"
#include "posecast/folder/edition.h"
#include "posecast/import/loader.h"

namespace posecast::studio {

absl::StatusOr<CheckResult> Checker::Check(const Project& project, const std::string& file, const StringMap& drafts,
                                           const StringMap& attached) {
  POSECAST_ASSIGN(const std::filesystem::path path, project.PathOf(file));
  Loader::EditorFiles editor_files{project.folder()};
  for (const auto& [name, bytes] : drafts) {
    POSECAST_ASSIGN(const std::filesystem::path draft, project.PathOf(name));
    std::error_code ignored;
    editor_files.unsaved[weakly_canonical(draft, ignored)] = bytes;
  }
  auto loader = std::make_unique<Loader>();
  loader->UseEditorFiles(std::move(editor_files));
  loader->Reuse(*last_loader_);

  CheckResult checked{file};
  Diagnostics diagnostics(Diagnostics::Advice::kGiven);
  const auto catalog = std::make_shared<graph::Catalog>();
  if (!IsGraphFile(path)) {
    checked.rig = loader->LoadRig(path, diagnostics);
  } else if (const std::shared_ptr<const GraphSource> graph = loader->LoadGraph(path, diagnostics)) {
    checked.rig = graph->rig;
    if (catalog->Add(file, *graph, *loader, diagnostics)) checked.catalog = catalog;
  }
  for (const auto& [slot, name] : attached) {
    POSECAST_ASSIGN(const std::filesystem::path other, project.PathOf(name));
    if (catalog->Has(name) || AddGraphFile(*catalog, name, other, *loader, diagnostics))
      checked.attached.push_back({slot, name});
  }
  checked.findings = diagnostics.findings();
  last_loader_ = std::move(loader);
  return checked;
}

}  // namespace posecast::studio
