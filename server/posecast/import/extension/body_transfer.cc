#include "posecast/import/extension/body_transfer.h"

#include <algorithm>

#include "posecast/import/body/body_skin.h"
#include "posecast/import/rig/joint_units.h"
#include "posecast/import/rig/mesh_parts.h"
#include "posecast/v1/rig.pb.h"

namespace posecast {
namespace {

// The box around some points, along the T-pose's axes.
struct Bounds {
  void Add(const glm::dvec3& point) {
    least = glm::min(least, point);
    most = glm::max(most, point);
  }
  glm::dvec3 size() const { return most - least; }
  bool is_solid() const { return glm::all(glm::greaterThan(size(), glm::dvec3(0.0))); }

  glm::dvec3 least{HUGE_VAL};
  glm::dvec3 most{-HUGE_VAL};
};

void WriteVector(const glm::vec3& vector, google::protobuf::RepeatedField<double>& out) {
  for (int axis = 0; axis < 3; ++axis) out.Add(vector[axis]);
}

void WriteRotation(const glm::quat& rotation, google::protobuf::RepeatedField<double>& out) {
  for (const float number : {rotation.x, rotation.y, rotation.z, rotation.w}) out.Add(number);
}

// Writes a shape as a rig file has it: as a box, a capsule or a sphere.
void WriteShape(const Hitbox& shape, v1::Hitbox& out) {
  out.set_radius(shape.radius);
  if (shape.half_extents.x > 0 || shape.half_extents.z > 0) {
    WriteVector(shape.offset.translation, *out.mutable_position());
    // The margin keeps rounding from making a side shorter than its edges.
    WriteVector((shape.half_extents + shape.radius) * 2.000001f, *out.mutable_size());
    return WriteRotation(shape.offset.rotation, *out.mutable_rotation());
  }
  const glm::vec3 half = shape.offset.rotation * shape.half_extents;
  WriteVector(shape.offset.translation - half, *out.mutable_position());
  if (shape.half_extents.y > 0) WriteVector(shape.offset.translation + half, *out.mutable_to());
}

}  // namespace

BodyTransfer::Figure::Figure(const Rig& of, const Body& body, const glm::dmat3& axes) : rig(of) {
  for (const glm::mat4& matrix : RestMatrices(rig.skeleton())) {
    frames.push_back(glm::mat3_cast(body.t_pose[rest.size()]) * axes * glm::dmat3(matrix));
    rest.emplace_back(matrix);
  }
}

BodyTransfer::BodyTransfer(const Rig& source, Rig target, const Retargeter& match, bool uses_joint_units)
    : pairing_(match.pairing()),
      target_rig_(std::move(target)),
      source_(source, pairing_.source, match.source_turn()),
      target_(target_rig_, pairing_.target, match.target_turn()),
      units_(uses_joint_units ? std::vector<JointScale>(target_.rest.size()) : JointUnitsOf(target_rig_)) {
  FindCounterparts();
}

void BodyTransfer::FindCounterparts() {
  const Skeleton& from = source_.rig.skeleton();
  const Skeleton& to = target_.rig.skeleton();
  counterparts_.assign(pairing_.source.skeleton.size(), kNoJoint);
  // A link may read another joint than the part's own, such as the last of an upper arm's, so the parts come first.
  if (pairing_.source.humanoid && pairing_.target.humanoid) {
    Humanoid own = *pairing_.source.humanoid;
    Humanoid other = *pairing_.target.humanoid;
    const std::vector<int*> other_slots = other.Slots();
    for (size_t part = 0; const int* joint : own.Slots()) {
      if (*joint != kNoJoint) counterparts_[*joint] = *other_slots[part];
      ++part;
    }
    if (!own.spine.empty()) counterparts_[own.chest()] = other.chest();
  }
  for (const JointLink& link : pairing_.map.links) {
    if (link.source != kNoJoint && counterparts_[link.source] == kNoJoint) counterparts_[link.source] = link.joint;
  }
  for (int joint = 0; joint < from.size(); ++joint) {
    if (counterparts_[joint] != kNoJoint) continue;
    if (from.IsAbove(joint, pairing_.source.hips)) {
      counterparts_[joint] = pairing_.root;
    } else if (const std::optional<int> namesake = to.Find(from[joint].name);
               namesake && !pairing_.map.Find(*namesake)) {
      counterparts_[joint] = *namesake;
    }
  }
}

int BodyTransfer::Carrier(int joint) const {
  while (joint != kNoJoint && counterparts_[joint] == kNoJoint) joint = source_.rig.skeleton()[joint].parent;
  return joint != kNoJoint ? joint : pairing_.source.hips;
}

double BodyTransfer::BoneRatio(int carrier) const {
  const auto length = [](const Figure& figure, int a, int b) {
    return glm::distance(figure.rest[a][3], figure.rest[b][3]);
  };
  // The longest bone that starts or ends at the carrier is the least affected by where each rigger put the joints.
  double longest = 0;
  double ratio = 1;
  for (int joint = 0; joint < source_.rig.skeleton().size(); ++joint) {
    const int parent = source_.rig.skeleton()[joint].parent;
    if (counterparts_[joint] == kNoJoint || parent == kNoJoint) continue;
    const int above = Carrier(parent);
    const double own = length(source_, above, joint) * (joint == carrier ? 0.5 : 1);
    if ((above != carrier && joint != carrier) || own <= longest || counterparts_[above] == counterparts_[joint])
      continue;
    longest = own;
    ratio = length(target_, counterparts_[above], counterparts_[joint]) / length(source_, above, joint);
  }
  return ratio > 0 ? ratio : 1;
}

std::map<int, BodyTransfer::Stretch> BodyTransfer::FleshStretches(const std::vector<int>& joints) const {
  std::map<int, std::pair<Bounds, Bounds>> bounds;
  std::map<int, int> first_carrier;
  for (const int joint : joints) first_carrier.emplace(counterparts_[Carrier(joint)], Carrier(joint));
  const auto add_flesh = [](const Figure& figure, std::span<const glm::dvec3> flesh, int joint, Bounds& to) {
    const glm::dmat4 into_joint = glm::inverse(figure.rest[joint]);
    for (const glm::dvec3& point : flesh) to.Add(figure.frames[joint] * glm::dvec3(into_joint * glm::dvec4(point, 1)));
  };
  const auto owner_of = [&](int joint) {
    while (joint != kNoJoint && !first_carrier.contains(joint)) {
      const JointLink* link = pairing_.map.Find(joint);
      joint = link != nullptr ? link->anchor : target_.rig.skeleton()[joint].parent;
    }
    return joint;
  };
  const BodySkin source_skin = VisibleSkinOf(source_.rig);
  const BodySkin target_skin = VisibleSkinOf(target_.rig);
  for (int joint = 0; joint < std::ssize(source_skin.body); ++joint) {
    if (const int owner = owner_of(counterparts_[Carrier(joint)]); owner != kNoJoint)
      add_flesh(source_, source_skin.body[joint], first_carrier[owner], bounds[owner].first);
  }
  for (int joint = 0; joint < std::ssize(target_skin.body); ++joint) {
    if (const int owner = owner_of(joint); owner != kNoJoint)
      add_flesh(target_, target_skin.body[joint], owner, bounds[owner].second);
  }

  std::map<int, Stretch> stretches;
  for (const auto& [joint, both] : bounds) {
    const auto& [from, to] = both;
    if (!from.is_solid() || !to.is_solid()) continue;
    const glm::dvec3 scale = to.size() / from.size();
    stretches[joint] = {scale, to.least - from.least * scale, from.least, from.most};
  }
  return stretches;
}

glm::dmat4 BodyTransfer::InTPose(int joint, const Transform& offset) const {
  const int carrier = Carrier(joint);
  return glm::dmat4(source_.frames[carrier]) * glm::inverse(source_.rest[carrier]) * source_.rest[joint] *
         glm::dmat4(ToMatrix(offset));
}

Transform BodyTransfer::Carry(int joint, const Transform& offset, const Stretch& stretch) const {
  const glm::dmat4 in_t_pose = InTPose(joint, offset);
  const glm::dmat3 into_joint = glm::inverse(target_.frames[counterparts_[Carrier(joint)]]);
  return {into_joint * stretch(in_t_pose[3]), RotationOf(into_joint * glm::dmat3(in_t_pose))};
}

void BodyTransfer::WriteMasks(v1::Rig& message) const {
  const Skeleton& to = target_.rig.skeleton();
  for (const auto& [name, mask] : source_.rig.masks) {
    auto& weights = *(*message.mutable_masks())[name].mutable_weights();
    for (int joint = source_.rig.skeleton().size() - 1; joint >= 0; --joint) {
      if (counterparts_[joint] != kNoJoint) weights[to[counterparts_[joint]].name] = mask[joint];
    }
    for (const JointLink& link : pairing_.map.links) {
      if (weights.contains(to[link.joint].name)) continue;
      const bool has_source = link.source != kNoJoint && link.source < source_.rig.skeleton().size();
      weights[to[link.joint].name] = has_source ? mask[link.source] : double{weights[to[link.anchor].name]};
    }
    for (size_t i = 0; i < mask.morph_weights().size(); ++i) {
      const std::string& morph = source_.rig.skeleton().morphs()[i].name;
      if (to.FindMorph(morph)) weights[morph] = mask.morph_weights()[i];
    }
  }
}

void BodyTransfer::WriteHitboxes(v1::Rig& message) const {
  std::vector<int> joints(source_.rig.info.hitboxes.size());
  std::ranges::transform(source_.rig.info.hitboxes, joints.begin(), &Hitbox::joint);
  const std::map<int, Stretch> stretches = FleshStretches(joints);
  for (const Hitbox& hitbox : source_.rig.info.hitboxes) {
    const int joint = counterparts_[Carrier(hitbox.joint)];
    const auto fitted = stretches.find(joint);
    const Stretch stretch =
        fitted != stretches.end() ? fitted->second : Stretch{glm::dvec3(BoneRatio(Carrier(hitbox.joint)))};

    // Each of the shape's axes is carried over as a vector, to see how much it grows.
    Hitbox shape{.offset = Carry(hitbox.joint, hitbox.offset, stretch)};
    glm::vec3 growth;
    for (int axis = 0; axis < 3; ++axis) {
      Transform moved = hitbox.offset;
      moved.translation += glm::vec3(ToMatrix(hitbox.offset)[axis]);
      growth[axis] = glm::distance(Carry(hitbox.joint, moved, stretch).translation, shape.offset.translation);
    }
    const bool is_capsule = hitbox.half_extents.y > 0;
    shape.radius = hitbox.radius * (is_capsule ? (growth.x + growth.z) / 2 : (growth.x + growth.y + growth.z) / 3);
    shape.half_extents = hitbox.half_extents * growth;
    // A capsule keeps its whole length in proportion, however its radius changes.
    if (is_capsule)
      shape.half_extents.y = std::max(shape.half_extents.y + hitbox.radius * growth.y - shape.radius, 0.0f);

    v1::Hitbox& out = (*message.mutable_hitboxes())[hitbox.name];
    out.set_joint(target_.rig.skeleton()[joint].name);
    out.set_group(hitbox.group);
    WriteShape(units_[joint].ToMetres(shape), out);
  }
}

void BodyTransfer::Write(v1::Rig& message) const {
  message.clear_masks();
  message.clear_hitboxes();
  message.set_shape_units(v1::SHAPE_UNITS_METRES);
  WriteMasks(message);
  // A prop's hitboxes are only the fitted ones, and declaring them would make it stop shots.
  if (!source_.rig.is_prop) WriteHitboxes(message);
  WriteSockets(message);
}

void BodyTransfer::WriteSockets(v1::Rig& message) const {
  // No bone tells the size of a head or of a hand.
  std::vector<int> ends;
  if (const std::optional<Humanoid>& body = pairing_.source.humanoid)
    ends = {body->head, body->sides[kLeft].arm.end, body->sides[kRight].arm.end};
  const std::map<int, Stretch> stretches = FleshStretches(ends);
  for (const Socket& socket : source_.rig.info.sockets) {
    const int joint = counterparts_[Carrier(socket.joint)];
    // An accessory, such as a sword, is taken to be the same thing on both bodies.
    const bool is_accessory = std::ranges::count(pairing_.map.accessories, joint, &JointPair::target) > 0;
    Stretch stretch{glm::dvec3(is_accessory ? 1 : BoneRatio(Carrier(socket.joint)))};
    if (const auto flesh = stretches.find(joint); flesh != stretches.end()) {
      const glm::dvec3 at = InTPose(socket.joint, socket.offset)[3];
      // Only the way to the edge of the flesh is stretched, or a blade's tip would magnify the changes of a hand's
      // shape.
      const glm::dvec3 edge = glm::clamp(at, flesh->second.least, flesh->second.most);
      stretch.shift = flesh->second(edge) - edge * stretch.scale;
    }
    const Transform offset = units_[joint].ToMetres(Carry(socket.joint, socket.offset, stretch));
    v1::Socket& out = (*message.mutable_sockets())[socket.name];
    out.set_joint(target_.rig.skeleton()[joint].name);
    out.clear_position();
    out.clear_rotation();
    WriteVector(offset.translation, *out.mutable_position());
    WriteRotation(offset.rotation, *out.mutable_rotation());
  }
}

std::map<std::string, int, std::less<>> BodyTransfer::Aliases() const {
  std::map<std::string, int, std::less<>> aliases;
  const auto add = [&](const std::string& name, int joint) {
    // A spine or a neck may have fewer joints on the target. The next joint towards the head then stands in, since it
    // moves the same parts of the body.
    const Skeleton& tree = source_.rig.skeleton();
    int counterpart = counterparts_[joint];
    if (counterpart == kNoJoint && pairing_.source.humanoid && tree.IsAbove(pairing_.source.hips, joint)) {
      for (int below = pairing_.source.humanoid->head; tree.IsAbove(joint, below); below = tree[below].parent) {
        if (counterparts_[below] != kNoJoint) counterpart = counterparts_[below];
      }
    }
    if (counterpart != kNoJoint && target_.rig.skeleton()[counterpart].name != name) aliases.emplace(name, counterpart);
  };
  for (int joint = 0; joint < source_.rig.skeleton().size(); ++joint) add(source_.rig.skeleton()[joint].name, joint);
  for (const auto& [name, joint] : source_.rig.joint_aliases) add(name, joint);
  return aliases;
}

}  // namespace posecast
