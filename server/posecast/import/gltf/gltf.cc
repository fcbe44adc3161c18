#include "posecast/import/gltf/gltf.h"

#include <utility>

#include "posecast/import/gltf/animations.h"
#include "posecast/import/gltf/document.h"
#include "posecast/import/gltf/hierarchy.h"
#include "posecast/import/gltf/meshes.h"
#include "posecast/wire/internal/try.h"

namespace posecast {

absl::StatusOr<Model> ReadGltf(std::string bytes, const ModelFolder& folder, ModelParts parts) {
  POSECAST_ASSIGN(const gltf::Document document, gltf::ReadDocument(std::move(bytes), folder));
  POSECAST_ASSIGN(const gltf::Hierarchy hierarchy, gltf::ReadHierarchy(document));
  Model model{
      .skeleton = hierarchy.skeleton, .default_root = hierarchy.default_root, .other_files = document.other_files};
  POSECAST_ASSIGN(model.clips, gltf::ReadAnimations(document, hierarchy));
  if (parts == ModelParts::kAll) POSECAST_TRY(gltf::ReadMeshes(document, hierarchy, model));
  return model;
}

}  // namespace posecast
