#include "posecast/import/rig/rig_builder.h"

#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include "posecast/base/hash.h"
#include "posecast/diagnostics/names.h"
#include "posecast/import/bake/bake.h"
#include "posecast/import/fingerprint.h"
#include "posecast/import/mirror/mirrored_settings.h"
#include "posecast/import/model/pose_error.h"
#include "posecast/import/rig/clip_edits.h"
#include "posecast/import/rig/hitbox_reader.h"
#include "posecast/import/rig/mesh_parts.h"
#include "posecast/import/rig/ragdoll_reader.h"
#include "posecast/import/rig/root_motion_reader.h"
#include "posecast/import/rig/scale_and_axes_reader.h"
#include "posecast/import/rig/shape_units.h"
#include "posecast/import/rig/track_reader.h"
#include "posecast/import/rig/vector_reader.h"
#include "posecast/messages/rig_messages.h"
#include "posecast/rig/references.h"
#include "posecast/v1/rig.pb.h"

namespace posecast {
namespace {

// Adds the rig file's sockets to `rig`. `units` converts the file's lengths to each joint's space.
void AddSockets(const v1::Rig& message, const Source& source, std::span<const JointScale> units, Rig& rig,
                Diagnostics& diagnostics) {
  for (const auto* entry : SortedByKey(message.sockets())) {
    const auto& [name, socket] = *entry;
    const Source where = source["sockets"][name];
    const std::optional<int> joint = FindJoint(rig, socket.joint(), where["joint"], diagnostics);
    const Transform offset{ReadPoint(socket.position(), where, "position", diagnostics),
                           ReadRotation(socket.rotation(), where, diagnostics)};
    const double reach = socket.has_reach() ? socket.reach() : 1;
    if (!(reach >= 0 && reach <= 1000)) diagnostics.Error(where["reach"], "'reach' must be from 0 to 1000 m");
    if (!joint) continue;
    rig.info.sockets.push_back({name, *joint, units[*joint].ToJointSpace(offset)});
    rig.socket_reaches.push_back(reach);
  }
}

// Returns the clip's speed in metres a second: the one that the file gives, or else that of its root motion, if any.
std::optional<double> GroundSpeed(const v1::RigClip& message, const Source& source, const RigClip& clip,
                                  Diagnostics& diagnostics) {
  if (!(message.ground_speed() >= 0 && message.ground_speed() <= kMaxDistance)) {
    diagnostics.Error(source["ground_speed"],
                      fmt::format("'ground_speed' must be from 0 to {:g} metres a second", kMaxDistance));
  }
  if (message.has_ground_speed()) return message.ground_speed();
  if (clip.root.empty() || clip.duration() < kTimeTolerance) return std::nullopt;
  const Motion travel = clip.root.Between(clip.loop_start, clip.duration());
  return std::sqrt(travel.x * travel.x + travel.z * travel.z) / (clip.duration() - clip.loop_start);
}

// Reads `close_loop`: the seconds over which the clip's end is blended into its first pose. It is clamped to the clip's
// duration.
double ClosingSeconds(const v1::RigClip& message, const Source& source, const ModelClip& clip,
                      Diagnostics& diagnostics) {
  if (!(message.close_loop() >= 0)) diagnostics.Error(source["close_loop"], "'close_loop' must be 0 or more seconds");
  return std::clamp<double>(message.close_loop(), 0, clip.duration);
}

// Edits and bakes each clip, and adds it to the rig with its root motion and its tracks.
void AddClips(const Model& model, const v1::Rig& message, const Source& source, Rig& rig, Diagnostics& diagnostics) {
  int root_joint = model.default_root;
  if (!message.root_joint().empty()) {
    root_joint = FindJoint(model.skeleton, message.root_joint(), source["root_joint"], diagnostics).value_or(0);
  }
  const std::vector<ModelClip> clips = EditClips(model, message, source, diagnostics);
  double all_keys = 0;
  double done_keys = 0;
  for (const ModelClip& clip : clips) all_keys += static_cast<double>(clip.times.size() + 1);

  const double tolerance = PoseError(model.skeleton).tolerance();
  const PayloadReader payloads(message, source, diagnostics);
  for (const ModelClip& model_clip : clips) {
    const auto listed = message.clips().find(model_clip.name);
    const v1::RigClip& clip_message =
        listed != message.clips().end() ? listed->second : v1::RigClip::default_instance();
    const Source where = source["clips"][model_clip.name];
    const auto keys = static_cast<double>(model_clip.times.size() + 1);
    absl::StatusOr<BakedClip> baked =
        Bake(model.skeleton, model_clip,
             {ReadRootMotionOptions(message, source, clip_message, where, root_joint, diagnostics),
              ClosingSeconds(clip_message, where, model_clip, diagnostics), [&](double share) {
                diagnostics.Progress("importing " + source.file(), (done_keys + share * keys) / all_keys);
              }});
    done_keys += keys;
    if (!baked.ok()) return diagnostics.Error(source["model"], std::string(baked.status().message()));
    RigClip& clip = baked->clip;
    if (baked->differs_from_revision_1 || clip.loop_start > 0) rig.import_revision = 2;
    if (!(clip.error <= tolerance)) {
      diagnostics.Warning(source["model"],
                          fmt::format("clip {} is stored up to {:.2f} mm from its source, where {:.2f} mm is the aim",
                                      Quoted(clip.name), 1000 * clip.error, 1000 * tolerance));
    }

    if (clip_message.has_duration() && model.skeleton.size() > 0) {
      diagnostics.Error(where["duration"],
                        "the model gives this clip its duration; to change its pace, use a clip node's 'duration'");
    }
    ReadRootTrack(clip_message, where, clip, diagnostics);
    clip.ground_speed = GroundSpeed(clip_message, where, clip, diagnostics);
    clip.frame_rate = LikelyFrameRate(model_clip);
    ReadTracks(clip_message, where, payloads, model_clip.frame_rate, clip, diagnostics);
    rig.AddClip(std::move(clip));
  }
}

}  // namespace

std::optional<Model> ModelWithoutJoints(const v1::Rig& message, const Source& source, Diagnostics& diagnostics) {
  if (std::ranges::none_of(message.clips(), [](const auto& entry) { return entry.second.has_duration(); })) {
    diagnostics.Error(source["model"], "a rig needs a 'model', or else clips that each have a 'duration'");
    return std::nullopt;
  }
  const int errors_before = diagnostics.error_count();
  if (!message.animations().empty())
    diagnostics.Error(source["animations"], "'animations' needs a 'model', for its skeleton");
  if (message.clips_size() > kMaxClips) {
    diagnostics.Error(source["clips"], fmt::format("this rig has more than the limit of {} clips", kMaxClips));
    return std::nullopt;
  }
  Model model;
  for (const auto* entry : SortedByKey(message.clips())) {
    const auto& [name, clip] = *entry;
    const Source where = source["clips"][name];
    if (!clip.has_duration() || !(clip.duration() >= 0 && clip.duration() <= kMaxClipSeconds)) {
      diagnostics.Error(where["duration"],
                        fmt::format("without a model, a clip needs a 'duration' of 0 to {} s", kMaxClipSeconds));
    } else {
      model.clips.push_back(ModelClip::Of(name, static_cast<float>(clip.duration()), model.skeleton, {}));
    }
    if (clip.has_from()) diagnostics.Error(where["from"], "without a model, a clip has nothing to be made from");
    if (clip.root_motion()) diagnostics.Error(where["root_motion"], "without a model, a clip has no root to move");
  }
  return diagnostics.error_count() > errors_before ? std::nullopt : std::optional(std::move(model));
}

std::shared_ptr<const Rig> BuildRig(Model model, const v1::Rig& message, const Source& source,
                                    Diagnostics& diagnostics) {
  const int errors_before = diagnostics.error_count();
  ChangeSpace(ReadScaleAndAxes(message, source, diagnostics), model);
  model.skeleton = Skeleton({model.skeleton.joints().begin(), model.skeleton.joints().end()}, model.morphs);
  auto rig = std::make_shared<Rig>(
      Rig{.info = {.skeleton = model.skeleton, .bindings = model.bindings}, .mesh = std::move(model.mesh)});
  rig->retargetings = model.retargetings;
  rig->joint_aliases = model.joint_aliases;
  if (model.differs_from_revision_1) rig->import_revision = 2;
  if (message.masks_size() > kMaxMasks) {
    diagnostics.Error(source["masks"], fmt::format("this rig has more than the limit of {} masks", kMaxMasks));
    return nullptr;
  }
  for (const auto* entry : SortedByKey(message.masks())) {
    rig->masks.emplace(entry->first, ReadMask(*rig, entry->second, source["masks"][entry->first], diagnostics));
  }
  const auto [with_mirrors, mirrors_source] = CompleteMirrors(message, source, model.skeleton, diagnostics);
  AddClips(model, with_mirrors, mirrors_source, *rig, diagnostics);
  AddParts(message, source, *rig, diagnostics);
  const BodySkin skin = VisibleSkinOf(*rig);
  const std::vector<JointScale> units = ReadShapeUnits(message, source, *rig, skin, diagnostics);
  if (!std::ranges::all_of(units, &JointScale::is_metre))
    std::ranges::transform(units, std::back_inserter(rig->joint_units), &JointScale::metres_per_unit);
  AddSockets(message, source, units, *rig, diagnostics);
  AddHitboxes(message, source, units, skin, *rig, diagnostics);
  AddRagdoll(message.ragdoll(), source["ragdoll"], units, skin, *rig, diagnostics);
  if (diagnostics.error_count() > errors_before) return nullptr;
  if (diagnostics.gives_advice()) AdviseOnScaleAndAxes(*rig, message, source["model"], diagnostics);
  rig->assets = Digest().Add(FingerprintOf(message)).Add(FingerprintOf(*rig)).value();
  rig->info.id = rig->info.content_id = wire::HashRig(rig->info, rig->mesh);
  return rig;
}

}  // namespace posecast
