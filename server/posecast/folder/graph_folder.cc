#include "posecast/folder/graph_folder.h"

#include <utility>

#include "posecast/base/status_macros.h"
#include "posecast/folder/edition_store.h"

namespace posecast {

absl::StatusOr<std::shared_ptr<GraphFolder>> GraphFolder::Load(const std::filesystem::path& path) {
  Diagnostics diagnostics;
  std::shared_ptr<GraphFolder> folder = Load(path, diagnostics);
  POSECAST_TRY(diagnostics.status());
  return folder;
}

std::shared_ptr<GraphFolder> GraphFolder::Load(const std::filesystem::path& path, Diagnostics& diagnostics) {
  std::shared_ptr<EditionStore> store = EditionStore::Load(path, diagnostics);
  if (store == nullptr) return nullptr;
  return std::shared_ptr<GraphFolder>(new GraphFolder(std::move(store)));
}

std::shared_ptr<graph::Catalog> GraphFolder::catalog() const { return store_->catalog(); }

absl::StatusOr<std::string> GraphFolder::Cook() const { return store_->Cook(); }

absl::StatusOr<std::vector<std::string>> GraphFolder::Add(const std::string& name, const std::string& json) {
  return store_->Add(name, json);
}

std::optional<graph::Catalog::Changes> GraphFolder::Reload(Diagnostics& diagnostics) {
  return store_->Reload(diagnostics);
}

std::optional<uint64_t> GraphFolder::LookForChanges() const { return store_->LookForChanges(); }

}  // namespace posecast
