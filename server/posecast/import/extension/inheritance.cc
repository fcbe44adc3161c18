#include "posecast/import/extension/inheritance.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "posecast/import/extension/body_transfer.h"
#include "posecast/import/files.h"
#include "posecast/import/mirror/mirrored_settings.h"
#include "posecast/import/rig/animation_files.h"
#include "posecast/import/rig/mesh_parts.h"
#include "posecast/import/rig/overlay.h"
#include "posecast/import/rig/rig_builder.h"
#include "posecast/import/rig/scale_and_axes_reader.h"
#include "posecast/import/text.h"

namespace posecast {
namespace {

// Returns the rig of `draft` without its clips, which are slow to bake. Returns null after errors.
std::shared_ptr<const Rig> BuildWithoutClips(RigDraft draft, Diagnostics& diagnostics) {
  draft.model.clips.clear();
  draft.message.clear_clips();
  return BuildRig(std::move(draft.model), draft.message, draft.source, diagnostics);
}

// Adds a hidden joint at the origin, above all the others, and returns its name.
std::string AddRootJoint(Model& model) {
  std::set<std::string> names;
  for (const Joint& joint : model.skeleton.joints()) names.insert(joint.name);
  std::vector<Joint> joints = {{.name = UniqueName("root", "node", 0, names), .hidden = true}};
  for (const Joint& joint : model.skeleton.joints()) ++joints.emplace_back(joint).parent;
  model.skeleton = Skeleton(std::move(joints));
  ++model.default_root;
  for (Binding& binding : model.bindings) binding.joint += binding.joint != kNoJoint ? 1 : 0;
  for (Morph& morph : model.morphs) morph.joint += morph.joint != kNoJoint ? 1 : 0;
  if (!model.humanoid_names.empty()) model.humanoid_names.emplace(model.humanoid_names.begin());
  for (ModelClip& clip : model.clips) {
    for (int& joint : clip.joints) ++joint;
    clip.sample = [inner = std::move(clip.sample)](double time, StepSide side, std::span<Transform> pose) {
      pose.front() = {};
      inner(time, side, pose.subspan(1));
    };
  }
  return model.skeleton[0].name;
}

// Returns the joint of `model` that is to carry root motion as the base's `root` does. If the base has a root above its
// hips, the model needs one too, or its character would sway with the hips.
std::string ChooseRootJoint(const BodyPairing& pairing, int root, Model& model) {
  if (!pairing.source.skeleton.skeleton().IsAbove(root, pairing.source.hips))
    return model.skeleton[pairing.target.hips].name;
  if (pairing.root != kNoJoint) return model.skeleton[pairing.root].name;
  int top = pairing.target.hips;
  while (model.skeleton[top].parent != kNoJoint) top = model.skeleton[top].parent;
  return pairing.map.Find(top) == nullptr ? model.skeleton[top].name : AddRootJoint(model);
}

// Adds the base's clips to the model. They keep their names, since the base's events are written for them. A clip of
// the model's own with such a name is dropped if it is as long, and so evidently the same, and is otherwise renamed.
void AddBaseClips(std::vector<ModelClip> clips, const std::filesystem::path& model_file, Model& model) {
  std::map<std::string, float> durations;
  std::set<std::string> names;
  for (const ModelClip& clip : clips) durations[clip.name] = clip.duration;
  for (const auto* list : {&clips, &model.clips}) {
    for (const ModelClip& clip : *list) names.insert(clip.name);
  }
  for (ModelClip& own : model.clips) {
    if (const auto same = durations.find(own.name); same != durations.end()) {
      if (std::abs(same->second - own.duration) < 1e-3) continue;
      own.name = UniqueName(ClipNameFromFile(model_file) + '.' + own.name, "animation", clips.size(), names);
    }
    clips.push_back(std::move(own));
  }
  model.clips = std::move(clips);
}

// Clears the settings that describe the base's own model.
void ForgetModel(v1::Rig& message) {
  message.clear_scale();
  message.clear_up();
  message.clear_forward();
  message.clear_handedness();
  message.clear_hidden_parts();
  message.mutable_ragdoll()->clear_bodies();
  if (message.fit_hitboxes() != v1::HITBOX_FIT_NONE) message.clear_fit_hitboxes();
}

// Multiplies the speeds and distances in the clips' settings by `scale`.
void ScaleTravel(double scale, v1::Rig& message) {
  for (auto& [name, clip] : *message.mutable_clips()) {
    if (clip.has_ground_speed()) clip.set_ground_speed(clip.ground_speed() * scale);
    for (v1::RootKey& key : *clip.mutable_root_track()) {
      for (double& metres : *key.mutable_position()) metres *= scale;
    }
  }
}

// Multiplies the lengths of a hitbox or a ragdoll's body by `scale`.
template <typename Shape>
void ScaleShape(double scale, Shape& shape) {
  for (auto* lengths : {shape.mutable_position(), shape.mutable_to(), shape.mutable_size()}) {
    for (double& metres : *lengths) metres *= scale;
  }
  if (shape.has_radius()) shape.set_radius(shape.radius() * scale);
}

// Adds the entries of the base's map `key` that the rig's lacks.
template <typename Map>
void InheritEntries(std::string_view key, const Map& base_entries, const Source& base_source, const Source& written,
                    Map& entries, Source& source) {
  if (!written.Has(key) || entries.empty()) return;
  for (const auto& [name, entry] : base_entries) {
    if (entries.insert({name, entry}).second) source = source.With(key, source[key].With(name, base_source[key][name]));
  }
}

}  // namespace

bool MoveOntoModel(RigDraft& base, const std::filesystem::path& base_file, RigDraft& rig, ClipAdapter& adapter,
                   Diagnostics& diagnostics) {
  const std::shared_ptr<const Rig> built_base = BuildWithoutClips(base, diagnostics);
  if (built_base == nullptr) return false;
  const Source where = rig.source["extends"];
  const SpaceChange change = ReadScaleAndAxes(rig.message, rig.source, diagnostics);
  Model upright = base.model;
  ChangeSpace(ReadScaleAndAxes(base.message, base.source, diagnostics), upright);

  std::optional<Retargeter> match = adapter.Match(upright, base_file, where);
  if (match && rig.message.root_joint().empty()) {
    const int root = upright.skeleton.Find(base.message.root_joint()).value_or(upright.default_root);
    rig.message.set_root_joint(ChooseRootJoint(match->pairing(), root, rig.model));
    match = adapter.Match(upright, base_file, where);
  }
  if (!match) return false;

  // Clips of the same skeleton are added as they are, so they must have the model's own axes.
  ChangeSpace({glm::transpose(change.axes)}, upright);
  AddBaseClips(adapter.Adapt(std::move(upright), base_file, where), Utf8Path(rig.message.model()), rig.model);

  Model body{.skeleton = rig.model.skeleton, .bindings = rig.model.bindings, .mesh = rig.model.mesh};
  ChangeSpace(change, body);
  Rig target{
      .info = {.skeleton = Skeleton({body.skeleton.joints().begin(), body.skeleton.joints().end()}, rig.model.morphs),
               .bindings = body.bindings},
      .mesh = std::move(body.mesh)};
  Diagnostics reported_later;
  AddParts(rig.message, rig.source, target, reported_later);
  const BodyTransfer transfer(*built_base, std::move(target), *match,
                              rig.message.shape_units() == v1::SHAPE_UNITS_JOINT);
  ForgetModel(base.message);
  ScaleTravel(match->pairing().scale() * change.scale, base.message);
  transfer.Write(base.message);
  base.message.set_root_joint(rig.message.root_joint());
  rig.model.joint_aliases = transfer.Aliases();
  return true;
}

void FitToScale(const v1::Rig& message, v1::Rig& base) {
  const double scale = message.scale() / (base.has_scale() ? base.scale() : 1);
  // A scale that is not valid is refused when the rig is built.
  if (!message.has_scale() || !std::isnormal(scale) || scale < 0) return;
  ScaleTravel(scale, base);
  if (base.shape_units() == v1::SHAPE_UNITS_JOINT) return;
  for (auto& [name, socket] : *base.mutable_sockets()) {
    for (double& metres : *socket.mutable_position()) metres *= scale;
  }
  for (auto& [name, hitbox] : *base.mutable_hitboxes()) ScaleShape(scale, hitbox);
  if (!base.has_ragdoll()) return;
  for (auto& [name, body] : *base.mutable_ragdoll()->mutable_bodies()) ScaleShape(scale, body);
}

void InheritSettings(const RigDraft& base, RigDraft& rig) {
  const v1::Rig own = std::exchange(rig.message, base.message);
  const Source written = std::exchange(rig.source, base.source);
  // The base's files of clips have been read already.
  rig.message.clear_animations();
  rig.message.clear_retarget();
  Overlay(own, written, rig.message, rig.source);
  InheritEntries("masks", base.message.masks(), base.source, written, *rig.message.mutable_masks(), rig.source);
  InheritEntries("sockets", base.message.sockets(), base.source, written, *rig.message.mutable_sockets(), rig.source);
  InheritEntries("hitboxes", base.message.hitboxes(), base.source, written, *rig.message.mutable_hitboxes(),
                 rig.source);
  InheritEntries("cues", base.message.cues(), base.source, written, *rig.message.mutable_cues(), rig.source);
  InheritEntries("clips", base.message.clips(), base.source, written, *rig.message.mutable_clips(), rig.source);
  for (const auto& [name, changes] : own.clips()) {
    const auto inherited = base.message.clips().find(name);
    if (inherited == base.message.clips().end()) continue;
    v1::RigClip& clip = (*rig.message.mutable_clips())[name] = inherited->second;
    if (written["clips"][name].Has("mirror") && changes.mirror() != clip.mirror())
      MirrorSettings(base.message, rig.model.skeleton, clip);
    Source where = base.source["clips"][name];
    Overlay(changes, written["clips"][name], clip, where);
    rig.source = rig.source.With("clips", rig.source["clips"].With(name, where));
  }
}

}  // namespace posecast
