#include "posecast/import/formats/fbx/fbx.h"

#include <cmath>

#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"
#include "posecast/diagnostics/utf8.h"
#include "posecast/import/files.h"
#include "posecast/import/formats/fbx/meshes.h"
#include "posecast/import/formats/fbx/skin.h"
#include "posecast/import/model/space_change.h"
#include "posecast/import/text.h"

namespace posecast {
namespace {

// Returns the change from the axes and units in the file's GlobalSettings to Posecast's.
absl::StatusOr<SpaceChange> ReadSpaceChange(const fbx::Object& settings, const Model& model) {
  SpaceChange change{glm::dmat3(0.0), settings.Number("UnitScaleFactor", 1) / 100};
  int row = 0;
  for (const std::string name : {"CoordAxis", "UpAxis", "FrontAxis"}) {
    if (const double axis = settings.Number(name, row); axis >= 0 && axis <= 2)
      change.axes[static_cast<int>(axis)][row] = settings.Number(name + "Sign", 1) < 0 ? -1 : 1;
    ++row;
  }
  if (glm::determinant(change.axes) == 0 || !(change.scale >= 1e-9 && change.scale <= 1e9))
    return Invalid("its GlobalSettings have no usable axes or UnitScaleFactor");

  // Blender writes centimetres, and makes up for it with a scale of 100 above the bones.
  double unit = change.scale;
  for (int joint = model.skeleton[model.default_root].parent; joint != kNoJoint; joint = model.skeleton[joint].parent)
    unit *= std::abs(model.skeleton[joint].rest.scale.x);
  change.joint_scale = 1 / (unit >= 1e-6 && unit <= 1e6 ? unit : change.scale);
  return change;
}

// Warns once if an active constraint drives a joint that has no keys, since constraints are not evaluated.
void WarnOfConstraints(const fbx::Scene& scene, Model& model) {
  for (const fbx::Object* constraint : scene.All("Constraint")) {
    const auto is_unbaked_joint = [&](const fbx::Link& link) {
      const bool is_driven = link.property.starts_with("Constrained") || link.property == "First Joint";
      return is_driven && model.skeleton.Find(link.object->name) && link.object->Children("AnimationCurveNode").empty();
    };
    if (constraint->Number("Active", 1) == 0 || std::ranges::none_of(constraint->children, is_unbaked_joint)) continue;
    model.warnings.push_back(
        fmt::format("the constraint {} moves a joint that has no keys, and is not followed; export with Bake Animation",
                    Quoted(constraint->name)));
    return;
  }
}

}  // namespace

absl::StatusOr<Model> ReadFbx(std::string bytes, const ModelFolder& folder, ModelParts parts) {
  const bool is_binary = fbx::IsBinary(bytes);
  if (!is_binary) bytes = DecodeText(std::move(bytes));
  POSECAST_ASSIGN(const fbx::Container container, is_binary ? fbx::ParseBinary(bytes) : fbx::ParseText(bytes));
  if (!container.root["Objects"] || !container.root["Connections"])
    return Invalid("the file is cut short, or has no objects");
  const fbx::Scene scene(container);
  POSECAST_ASSIGN(const fbx::Hierarchy hierarchy, fbx::Hierarchy::Read(scene));

  Model model{hierarchy.skeleton(), MainRoot(hierarchy.skeleton()), hierarchy.MakeClips()};
  const fbx::ChannelIndices channels = fbx::ReadBlendChannels(scene, hierarchy, model);
  if (parts == ModelParts::kAll) {
    POSECAST_TRY(fbx::ReadMeshes(scene, hierarchy, channels, folder, model));
  } else {
    model.bindings = fbx::ReadBindPose(scene, hierarchy);
  }
  WarnOfConstraints(scene, model);
  POSECAST_ASSIGN(const SpaceChange change, ReadSpaceChange(scene.settings(), model));
  ChangeSpace(change, model);
  return model;
}

}  // namespace posecast
