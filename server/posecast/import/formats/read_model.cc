#include "posecast/import/formats/read_model.h"

#include <string>
#include <utility>

#include "posecast/base/status_macros.h"
#include "posecast/import/files.h"
#include "posecast/import/formats/bvh.h"
#include "posecast/import/formats/fbx/fbx.h"
#include "posecast/import/formats/gltf/gltf.h"
#include "posecast/import/text.h"

namespace posecast {

absl::StatusOr<Model> ReadModel(const std::filesystem::path& path, ModelParts parts, const ModelAccess& access) {
  POSECAST_ASSIGN(std::string bytes, ReadFile(path, kMaxModelBytes));
  const ModelFolder folder{path.parent_path(), access.For(path)};
  if (HasSuffix(path, ".fbx")) return ReadFbx(std::move(bytes), folder, parts);
  if (HasSuffix(path, ".bvh")) return ReadBvh(std::move(bytes));
  if (HasSuffix(path, ".vrm")) return ReadVrm(std::move(bytes), folder, parts);
  if (IsModelFile(path)) return ReadGltf(std::move(bytes), folder, parts);
  return Invalid("a model must be a .gltf, .glb, .vrm, .vrma, .fbx or .bvh file; export it as glTF 2.0");
}

}  // namespace posecast
