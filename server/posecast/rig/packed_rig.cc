#include "posecast/rig/packed_rig.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "posecast/base/status_macros.h"
#include "posecast/messages/clip_messages.h"
#include "posecast/messages/converters.h"
#include "posecast/messages/rig_messages.h"
#include "posecast/v1/pack.pb.h"

namespace posecast {
namespace {

// The length of a packed body's `shape`, and also of its `limits`.
constexpr int kNumbersPerBodyList = 14;

template <typename Number>
void AddNumbers(std::initializer_list<Number> numbers, google::protobuf::RepeatedField<Number>* out) {
  out->Add(numbers.begin(), numbers.end());
}

bool AreFinite(const auto& numbers) {
  return std::ranges::all_of(numbers, [](double number) { return std::isfinite(number); });
}

// Returns the DATA_LOSS error for a damaged part of a pack. `what` names the part, such as "clip".
absl::Status MalformedInPack(const std::string& what) {
  return absl::DataLossError("the pack has a malformed " + what);
}

void PackClip(const RigClip& clip, const Skeleton& skeleton, v1::PackedClip& out) {
  out.set_name(clip.name);
  out.set_keys(wire::SerializeClip(*clip.keys, skeleton));
  for (const auto& [type, time, end] : clip.events) {
    v1::PackedClip::Event& event = *out.add_events();
    event.set_kind(static_cast<uint32_t>(type.kind));
    event.set_name(type.name);
    event.set_payload(type.payload);
    event.set_time(time);
    event.set_end(end);
    event.set_body_group(type.body_group);
    event.set_body_group_value(type.body_group_value);
  }
  out.mutable_markers()->Add(clip.markers.begin(), clip.markers.end());
  for (const FloatCurve& curve : clip.curves) {
    v1::PackedClip::Curve& packed = *out.add_curves();
    packed.set_name(curve.name);
    for (const auto [time, value] : curve.keys) AddNumbers({time, value}, packed.mutable_keys());
  }
  if (clip.ground_speed) out.set_ground_speed(*clip.ground_speed);
  for (size_t key = 0; key < clip.root.times().size(); ++key) {
    const Motion& motion = clip.root.samples()[key];
    AddNumbers({clip.root.times()[key], motion.x, motion.y, motion.z, motion.turn}, out.mutable_root_keys());
  }
  out.set_error(clip.error);
  out.set_seam_reach(clip.seam_reach);
  out.set_loop_start(clip.loop_start);
}

absl::StatusOr<RigClip> UnpackClip(const v1::PackedClip& message, const Skeleton& skeleton) {
  RigClip clip{.name = message.name(),
               .markers = {message.markers().begin(), message.markers().end()},
               .error = message.error()};
  POSECAST_ASSIGN(clip.keys, wire::ParseClip(message.keys(), skeleton));
  const auto is_within = [&](double time) { return time >= 0 && time <= clip.duration() + kTimeTolerance; };
  for (const v1::PackedClip::Event& event : message.events()) {
    if (event.kind() > static_cast<uint32_t>(EventKind::kFoot) || !is_within(event.time()) ||
        !is_within(event.end() - event.time()))
      return MalformedInPack("event");
    EventType type(static_cast<EventKind>(event.kind()), event.name(), clip.name, event.payload());
    type.body_group = event.body_group();
    type.body_group_value = event.body_group_value();
    clip.AddEvent(std::move(type), event.time(), event.end());
  }
  clip.seam_reach = message.seam_reach();
  clip.loop_start = message.loop_start();
  if (clip.loop_start != 0 && !(clip.loop_start > 0 && clip.loop_start < clip.duration() - kTimeTolerance))
    return MalformedInPack("clip");
  for (const v1::PackedClip::Curve& packed : message.curves()) {
    FloatCurve& curve = clip.curves.emplace_back(FloatCurve{Hash(packed.name()), packed.name()});
    for (int at = 0; at + 1 < packed.keys_size(); at += 2) curve.keys.push_back({packed.keys(at), packed.keys(at + 1)});
    if (curve.keys.empty() || !AreFinite(packed.keys()) ||
        !std::ranges::is_sorted(curve.keys, {}, &FloatCurve::Key::time))
      return MalformedInPack("curve");
  }
  clip.ground_speed = wire::IfSet(message.has_ground_speed(), message.ground_speed());

  std::vector<double> times;
  std::vector<Motion> motions;
  const auto& numbers = message.root_keys();
  for (int at = 0; at + 4 < numbers.size(); at += 5) {
    times.push_back(numbers[at]);
    motions.push_back({.x = numbers[at + 1], .z = numbers[at + 3], .turn = numbers[at + 4], .y = numbers[at + 2]});
  }
  if (!AreFinite(numbers) || !std::ranges::is_sorted(times) || !std::ranges::all_of(times, is_within) ||
      !std::ranges::all_of(clip.markers, is_within) || !is_within(clip.seam_reach) ||
      !std::isfinite(message.ground_speed()))
    return MalformedInPack("clip");
  if (!times.empty()) clip.root = {std::move(times), std::move(motions)};
  return clip;
}

void PackBody(const RagdollBody& body, v1::PackedRig::Body& out) {
  const auto& [t, r, s] = body.shape.offset;
  const glm::vec3& half = body.shape.half_extents;
  const auto& [p, c, least, most] = body.limits;
  out.set_joint(body.shape.joint);
  AddNumbers({t.x, t.y, t.z, r.x, r.y, r.z, r.w, s.x, s.y, s.z, half.x, half.y, half.z, body.shape.radius},
             out.mutable_shape());
  out.set_name(body.shape.name);
  out.set_mass(body.mass);
  out.set_parent(body.parent);
  out.set_is_loose(body.is_loose);
  AddNumbers({p.x, p.y, p.z, p.w, c.x, c.y, c.z, c.w, least.x, least.y, least.z, most.x, most.y, most.z},
             out.mutable_limits());
}

// Validates a packed ragdoll body, and appends it to the ragdoll of `rig`.
absl::Status UnpackBody(const v1::PackedRig::Body& message, Rig& rig) {
  const auto& shape = message.shape();
  const auto& limits = message.limits();
  const bool has_parent = rig.ragdoll.empty() ? message.parent() == kNoBody
                                              : message.parent() >= 0 && message.parent() < std::ssize(rig.ragdoll);
  if (shape.size() != kNumbersPerBodyList || limits.size() != kNumbersPerBodyList || !AreFinite(shape) ||
      !AreFinite(limits) || !has_parent || !(message.mass() > 0 && std::isfinite(message.mass())) ||
      std::cmp_greater_equal(message.joint(), rig.skeleton().size()) || rig.ragdoll.size() >= kMaxBodies)
    return MalformedInPack("ragdoll");
  const Transform offset{
      {shape[0], shape[1], shape[2]}, {shape[6], shape[3], shape[4], shape[5]}, {shape[7], shape[8], shape[9]}};
  rig.ragdoll.push_back(
      {{message.name(), static_cast<int>(message.joint()), offset, {shape[10], shape[11], shape[12]}, shape[13]},
       message.mass(),
       message.parent(),
       message.is_loose(),
       {{limits[3], limits[0], limits[1], limits[2]},
        {limits[7], limits[4], limits[5], limits[6]},
        {limits[8], limits[9], limits[10]},
        {limits[11], limits[12], limits[13]}}});
  return absl::OkStatus();
}

}  // namespace

void PackRig(const Rig& rig, v1::PackedRig& out) {
  wire::Write(rig.info, *out.mutable_info());
  // A rig is stored without its name, since it is named after the path by which it is loaded.
  out.mutable_info()->clear_name();
  out.mutable_info()->clear_content_id();
  out.mutable_info()->set_id(rig.info.content_id);
  wire::Write(rig.mesh, *out.mutable_mesh());
  for (const RigClip& clip : rig.clips) PackClip(clip, rig.skeleton(), *out.add_clips());
  for (const auto& [name, mask] : rig.masks) {
    v1::PackedRig::Mask& packed = *out.add_masks();
    packed.set_name(name);
    packed.mutable_weights()->Add(mask.row(), mask.row() + rig.skeleton().size());
    packed.mutable_morph_weights()->Add(mask.morph_weights().begin(), mask.morph_weights().end());
  }
  for (const auto& [name, joint] : rig.joint_aliases) {
    v1::PackedRig::JointAlias& alias = *out.add_joint_aliases();
    alias.set_name(name);
    alias.set_joint(joint);
  }
  out.mutable_socket_reaches()->Add(rig.socket_reaches.begin(), rig.socket_reaches.end());
  for (const RagdollBody& body : rig.ragdoll) PackBody(body, *out.add_ragdoll());
  out.mutable_joint_units()->Add(rig.joint_units.begin(), rig.joint_units.end());
  out.set_is_prop(rig.is_prop);
  out.set_assets(rig.assets);
  if (rig.import_revision != 1) out.set_import_revision(rig.import_revision);
}

absl::StatusOr<std::shared_ptr<const Rig>> UnpackRig(const v1::PackedRig& message) {
  auto rig = std::make_shared<Rig>();
  POSECAST_ASSIGN(rig->info, wire::Read(message.info()));
  POSECAST_ASSIGN(rig->mesh, wire::Read(message.mesh(), rig->info));
  // Compute the id rather than trust the stored one, since streams take two rigs of one id to be the same.
  rig->info.id = rig->info.content_id = wire::HashRig(rig->info, rig->mesh);
  rig->info.name.clear();
  if (message.clips_size() > kMaxClips || !AreFinite(message.socket_reaches()) ||
      std::cmp_not_equal(message.socket_reaches_size(), rig->info.sockets.size()))
    return MalformedInPack("rig");
  for (const v1::PackedClip& clip : message.clips()) {
    POSECAST_ASSIGN(RigClip unpacked, UnpackClip(clip, rig->skeleton()));
    rig->AddClip(std::move(unpacked));
  }
  for (const v1::PackedRig::Mask& mask : message.masks()) {
    const auto is_weight = [](float weight) { return weight >= 0 && weight <= 1; };
    if (mask.weights_size() != rig->skeleton().size() || !std::ranges::all_of(mask.weights(), is_weight) ||
        !std::ranges::all_of(mask.morph_weights(), is_weight))
      return MalformedInPack("mask");
    rig->masks.emplace(mask.name(), Mask({mask.weights().begin(), mask.weights().end()},
                                         {mask.morph_weights().begin(), mask.morph_weights().end()}));
  }
  for (const v1::PackedRig::JointAlias& alias : message.joint_aliases()) {
    if (std::cmp_greater_equal(alias.joint(), rig->skeleton().size())) return MalformedInPack("joint alias");
    rig->joint_aliases.emplace(alias.name(), alias.joint());
  }
  rig->socket_reaches.assign(message.socket_reaches().begin(), message.socket_reaches().end());
  for (const v1::PackedRig::Body& body : message.ragdoll()) POSECAST_TRY(UnpackBody(body, *rig));
  rig->joint_units.assign(message.joint_units().begin(), message.joint_units().end());
  if ((!rig->joint_units.empty() && message.joint_units_size() != rig->skeleton().size()) ||
      !std::ranges::all_of(rig->joint_units, [](double unit) { return unit > 0 && std::isnormal(unit); }))
    return MalformedInPack("list of joint units");
  rig->is_prop = message.is_prop();
  rig->assets = message.assets();
  rig->hit_bounds = HitBounds::Of(rig->info);
  if (message.has_import_revision()) rig->import_revision = message.import_revision();
  return rig;
}

}  // namespace posecast
