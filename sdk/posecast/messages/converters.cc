// The converters that are marked `by_hand` in the proto files, because their structs do not match their messages field
// for field.

#include <cmath>

#include "posecast/messages/converter_support.h"
#include "posecast/v1/command.pb.h"
#include "posecast/v1/obstacle.pb.h"
#include "posecast/v1/tick.pb.h"

namespace posecast::wire {
namespace {

// Enums are converted by number, so each must end on the same number as its counterpart.
static_assert(static_cast<int>(ParameterType::kTrigger) == v1::ParameterType_MAX);
static_assert(static_cast<int>(Target::Space::kJoint) == v1::Space_MAX);
static_assert(static_cast<int>(EventKind::kFoot) == v1::EventKind_MAX);
static_assert(static_cast<int>(Transport::kStop) == v1::Transport_MAX);
static_assert(static_cast<int>(FadeKind::kInertial) == v1::Fade_MAX);
static_assert(static_cast<int>(HitExplanation::Reason::kProp) == v1::HitExplanation::Reason_MAX);
static_assert(static_cast<int>(EventPhase::kEnd) == v1::EventPhase_MAX);

// Writes a placement without the parts that the character is to keep.
void WritePartialPlacement(const Place& place, v1::Placement& out) {
  Write(place.placement, out);
  if (place.keeps_position) out.clear_position();
  if (place.keeps_rotation) out.clear_rotation();
}

// Reads a placement as a Place. A missing position or rotation means that the character keeps its own.
Place ReadPartialPlacement(const v1::Placement& message, bool teleport) {
  return {.placement = Read(message),
          .teleport = teleport,
          .keeps_position = !message.has_position(),
          .keeps_rotation = !message.has_rotation()};
}

}  // namespace

void Write(const glm::dvec3& value, v1::Vector& out) {
  out.set_x(value.x);
  out.set_y(value.y);
  out.set_z(value.z);
}

glm::dvec3 Read(const v1::Vector& message) { return {message.x(), message.y(), message.z()}; }

void Write(const glm::dquat& value, v1::Quaternion& out) {
  out.set_x(value.x);
  out.set_y(value.y);
  out.set_z(value.z);
  out.set_w(value.w);
}

glm::dquat Read(const v1::Quaternion& message) { return {message.w(), message.x(), message.y(), message.z()}; }

void Write(const Placement& value, v1::Placement& out) {
  Write(value.position, *out.mutable_position());
  Write(value.rotation, *out.mutable_rotation());
}

Placement Read(const v1::Placement& message) {
  Placement placement{.position = Read(message.position())};
  if (message.has_rotation()) placement.rotation = Read(message.rotation());
  return placement;
}

void WriteStopRagdoll(const StopRagdoll& stop, v1::Command& out) {
  stop.align ? out.set_align(stop.duration) : out.set_stop_ragdoll(stop.duration);
}

StopRagdoll ReadStopRagdoll(const v1::Command& message) {
  return {message.has_align() ? message.align() : message.stop_ragdoll(), message.has_align()};
}

void WritePlace(const Place& place, v1::Command& out) {
  WritePartialPlacement(place, place.teleport ? *out.mutable_teleport() : *out.mutable_place());
}

Place ReadPlace(const v1::Command& message) {
  return ReadPartialPlacement(message.has_teleport() ? message.teleport() : message.place(), message.has_teleport());
}

void Write(const Correction& value, v1::Correction& out) {
  out.set_character(value.character);
  WritePartialPlacement(value.place, *out.mutable_placement());
  out.set_teleport(value.place.teleport);
}

Correction Read(const v1::Correction& message) {
  return {message.character(), ReadPartialPlacement(message.placement(), message.teleport())};
}

// A report has a movement for every character, so a translation of zero is left out to save time and bytes.
void Write(const Movement& value, v1::TickReport::Movement& out) {
  const auto& [character, game_id, root_motion, placement] = value;
  out.set_character(character);
  out.set_game_id(game_id);
  if (root_motion.translation != glm::dvec3(0.0)) Write(root_motion.translation, *out.mutable_translation());
  out.set_turn(root_motion.turn);
  Write(placement, *out.mutable_placement());
}

Movement Read(const v1::TickReport::Movement& message) {
  return {
      message.character(), message.game_id(), {Read(message.translation()), message.turn()}, Read(message.placement())};
}

void Write(const Obstacle& value, v1::Obstacle& out) {
  const auto& [name, placement, half_extents, radius, vertices, indices] = value;
  out.set_name(name);
  Write(placement, *out.mutable_placement());
  Write(half_extents, *out.mutable_half_extents());
  out.set_radius(radius);
  for (const glm::vec3& vertex : vertices) {
    for (int axis = 0; axis < 3; ++axis) out.add_vertices(vertex[axis]);
  }
  out.mutable_indices()->Add(indices.begin(), indices.end());
}

// If the last vertex lacks some of its three numbers, they are read as NaN, which the world then refuses.
Obstacle Read(const v1::Obstacle& message) {
  Obstacle obstacle{message.name(),
                    Read(message.placement()),
                    Read(message.half_extents()),
                    message.radius(),
                    std::vector((message.vertices_size() + 2) / 3, glm::vec3(std::nanf(""))),
                    {message.indices().begin(), message.indices().end()}};
  for (int i = 0; i < message.vertices_size(); ++i) obstacle.vertices[i / 3][i % 3] = message.vertices(i);
  return obstacle;
}

void Write(const absl::Status& value, v1::Result& out) {
  if (value.ok()) return out.Clear();
  out.set_code(value.raw_code());
  out.set_message(std::string(value.message()));
}

absl::Status Read(const v1::Result& message) {
  if (message.code() == 0) return absl::OkStatus();
  return {static_cast<absl::StatusCode>(message.code()), message.message()};
}

}  // namespace posecast::wire
