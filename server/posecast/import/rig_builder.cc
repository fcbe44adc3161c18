#include "posecast/import/rig_builder.h"

#include <optional>
#include <utility>

#include <fmt/core.h>

#include "posecast/diagnostics/names.h"
#include "posecast/import/bake.h"
#include "posecast/import/pose_error.h"
#include "posecast/import/tracks.h"
#include "posecast/rig/references.h"
#include "posecast/v1/rig.pb.h"
#include "posecast/wire/internal/rig_messages.h"

namespace posecast {
namespace {

Socket ReadSocket(const Skeleton& skeleton, const std::string& name, const v1::Socket& message, const Source& source,
                  Diagnostics& diagnostics) {
  Socket socket{name, FindJoint(skeleton, message.joint(), source["joint"], diagnostics).value_or(0)};
  const auto& p = message.position();
  if (p.size() == 3 && glm::length(glm::dvec3(p[0], p[1], p[2])) <= kMaxDistance) {
    socket.offset.translation = glm::dvec3(p[0], p[1], p[2]);
  } else if (!p.empty()) {
    diagnostics.Error(source["position"], "'position' must be [x, y, z], in metres");
  }
  const auto& q = message.rotation();
  if (q.size() == 4 && std::abs(glm::length(glm::dvec4(q[0], q[1], q[2], q[3])) - 1) < 0.5) {
    socket.offset.rotation = glm::normalize(glm::dquat(q[3], q[0], q[1], q[2]));
  } else if (!q.empty()) {
    diagnostics.Error(source["rotation"], "'rotation' must be a quaternion [x, y, z, w] of length 1");
  }
  return socket;
}

void AddClips(const Model& model, const v1::Rig& message, const Source& source, Rig& rig, Diagnostics& diagnostics) {
  int root_joint = model.default_root;
  if (!message.root_joint().empty()) {
    root_joint = FindJoint(model.skeleton, message.root_joint(), source["root_joint"], diagnostics).value_or(0);
  }
  for (const auto* entry : SortedByKey(message.clips())) {
    if (std::ranges::find(model.clips, entry->first, &ModelClip::name) == model.clips.end()) {
      diagnostics.Error(source["clips"][entry->first], NoSuch("clip", entry->first, model.clips, &ModelClip::name));
    }
  }

  const double tolerance = PoseError(model.skeleton).tolerance();
  for (const ModelClip& curves : model.clips) {
    const auto listed = message.clips().find(curves.name);
    const v1::RigClip& extra = listed != message.clips().end() ? listed->second : v1::RigClip::default_instance();
    absl::StatusOr<RigClip> clip =
        Bake(model.skeleton, curves, extra.root_motion() ? std::optional(root_joint) : std::nullopt);
    if (!clip.ok()) return diagnostics.Error(source["model"], std::string(clip.status().message()));
    if (!(clip->error <= tolerance)) {
      diagnostics.Warning(source["model"],
                          fmt::format("clip {} is stored up to {:.2f} mm from its source, where {:.2f} mm is the aim",
                                      Quoted(clip->name), 1000 * clip->error, 1000 * tolerance));
    }
    ReadTracks(extra, source["clips"][curves.name], *clip, diagnostics);
    rig.clips.push_back(*std::move(clip));
  }
}

}  // namespace

std::shared_ptr<const Rig> BuildRig(const Model& model, const v1::Rig& message, const Source& source,
                                    Diagnostics& diagnostics) {
  const int errors_before = diagnostics.error_count();
  auto rig =
      std::make_shared<Rig>(Rig{.info = {.skeleton = model.skeleton, .bindings = model.bindings}, .mesh = model.mesh});
  for (const auto* entry : SortedByKey(message.masks())) {
    rig->masks.emplace(entry->first,
                       ReadMask(model.skeleton, entry->second, source["masks"][entry->first], diagnostics));
  }
  for (const auto* entry : SortedByKey(message.sockets())) {
    rig->info.sockets.push_back(
        ReadSocket(model.skeleton, entry->first, entry->second, source["sockets"][entry->first], diagnostics));
  }
  AddClips(model, message, source, *rig, diagnostics);
  if (diagnostics.error_count() > errors_before) return nullptr;
  rig->info.id = wire::HashRig(rig->info, rig->mesh);
  return rig;
}

}  // namespace posecast
