#include "posecast/import/formats/gltf/gltf.h"

#include <utility>

#include "posecast/base/status_macros.h"
#include "posecast/import/formats/gltf/animations.h"
#include "posecast/import/formats/gltf/document.h"
#include "posecast/import/formats/gltf/hierarchy.h"
#include "posecast/import/formats/gltf/meshes.h"
#include "posecast/import/model/space_change.h"

namespace posecast {
namespace {

// Builds a Model from a parsed file: the skeleton, the clips and, if `parts` asks for it, the mesh.
absl::StatusOr<Model> ModelOfDocument(const gltf::Document& document, ModelParts parts) {
  POSECAST_ASSIGN(const gltf::Hierarchy hierarchy, gltf::ReadHierarchy(document));
  Model model{.skeleton = hierarchy.skeleton,
              .default_root = hierarchy.default_root,
              .other_files = document.other_files,
              .warnings = document.warnings,
              .differs_from_revision_1 = document.has_pointer_channels || hierarchy.leaves_out_joints,
              .other_nodes = hierarchy.other_nodes};
  for (const auto& [node, name] : document.humanoid_bones) {
    if (node < 0 || node >= std::ssize(hierarchy.nodes) || hierarchy.nodes[node].own_index == kNoJoint) continue;
    model.humanoid_names.resize(model.skeleton.size() + model.other_nodes.size());
    model.humanoid_names[hierarchy.nodes[node].own_index] = name;
  }
  POSECAST_ASSIGN(const std::vector<size_t> animations, gltf::ReadAnimations(document, hierarchy, model));
  const gltf::MorphIndices morphs = gltf::ReadMorphs(document, hierarchy, animations, model);
  if (parts == ModelParts::kAll) {
    POSECAST_TRY(gltf::ReadMeshes(document, hierarchy, morphs, model));
  } else {
    gltf::ReadBindPose(document, hierarchy, model);
  }
  return model;
}

}  // namespace

absl::StatusOr<Model> ReadGltf(std::string bytes, const ModelFolder& folder, ModelParts parts) {
  POSECAST_ASSIGN(const gltf::Document document, gltf::ReadDocument(std::move(bytes), folder));
  return ModelOfDocument(document, parts);
}

absl::StatusOr<Model> ReadVrm(std::string bytes, const ModelFolder& folder, ModelParts parts) {
  POSECAST_ASSIGN(const gltf::Document document, gltf::ReadDocument(std::move(bytes), folder));
  POSECAST_ASSIGN(Model model, ModelOfDocument(document, parts));
  if (document.is_vrm_0) TurnRound(model);
  return model;
}

}  // namespace posecast
