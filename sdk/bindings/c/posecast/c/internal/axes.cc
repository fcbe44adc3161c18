#include "posecast/c/internal/axes.h"

#include <charconv>
#include <optional>

#include <absl/strings/str_format.h>

#include "posecast/base/overloaded.h"

namespace posecast::c {
namespace {

// If the text starts with a vector, this returns it and takes it off the text.
std::optional<glm::dvec3> TakeVector(std::string_view& text) {
  glm::dvec3 vector;
  const char* at = text.data();
  const char* const end = at + text.size();
  for (int axis = 0; axis < 3; ++axis) {
    if (at == end || *at != (axis == 0 ? '[' : ',')) return std::nullopt;
    const auto [next, error] = std::from_chars(at + 1, end, vector[axis]);
    if (error != std::errc()) return std::nullopt;
    at = next;
  }
  if (at == end || *at != ']') return std::nullopt;
  text = {at + 1, end};
  return vector;
}

}  // namespace

absl::StatusOr<Axes> Axes::To(posecast_axes axes) {
  // The columns are where a character's left, up and forward point.
  switch (axes) {
    case POSECAST_AXES_POSECAST:
    case POSECAST_AXES_GODOT:
      return Axes(glm::dmat3(1.0), 1);
    case POSECAST_AXES_UNITY:
      return Axes(glm::dmat3(-1, 0, 0, 0, 1, 0, 0, 0, 1), 1);
    case POSECAST_AXES_UNREAL:
      return Axes(glm::dmat3(0, -1, 0, 0, 0, 1, 1, 0, 0), 100);
    default:
      return absl::InvalidArgumentError("these are none of the POSECAST_AXES");
  }
}

glm::dquat Axes::operator()(const glm::dquat& rotation) const {
  // In a mirror, a turn goes the other way round.
  return {rotation.w, turn_ * glm::dvec3(rotation.x, rotation.y, rotation.z) * glm::determinant(turn_)};
}

Transform Axes::operator()(const Transform& transform) const {
  const glm::dmat3 order = glm::matrixCompMult(turn_, turn_);
  return {Point(transform.translation), glm::quat((*this)(glm::dquat(transform.rotation))),
          order * glm::dvec3(transform.scale)};
}

glm::mat4 Axes::operator()(const glm::mat4& matrix) const {
  const glm::mat3 turn(turn_);
  glm::mat4 changed(turn * glm::mat3(matrix) * glm::transpose(turn));
  changed[3] = glm::vec4(Point(matrix[3]), 1);
  return changed;
}

Value Axes::ConvertValue(Value value) const {
  if (auto* vector = std::get_if<glm::dvec3>(&value)) *vector = Point(*vector);
  if (auto* target = std::get_if<Target>(&value)) target->position = Point(target->position);
  return value;
}

Command Axes::ConvertCommand(Command command) const {
  std::visit(Overloaded{[&](SetParameter& set) { set.value = ConvertValue(std::move(set.value)); },
                        [&](Place& place) { place.placement = (*this)(place.placement); },
                        [&](Follow& follow) { follow.offset = (*this)(follow.offset); },
                        [&](Wield& wield) { wield.radius = Length(wield.radius); },
                        [&](StartRagdoll& start) {
                          start.impulse = Direction(start.impulse);
                          if (start.point) start.point = Point(*start.point);
                        },
                        [](auto& /*has_no_geometry*/) {}},
             command);
  return command;
}

std::string Axes::ConvertPayload(std::string_view json) const {
  std::string converted;
  for (bool is_in_string = false; !json.empty();) {
    if (const std::optional<glm::dvec3> vector = is_in_string ? std::nullopt : TakeVector(json)) {
      const glm::dvec3 point = Point(*vector) + 0.0;  // Adding 0 turns -0 into 0.
      absl::StrAppendFormat(&converted, "[%.15g,%.15g,%.15g]", point.x, point.y, point.z);
      continue;
    }
    if (json.front() == '"') is_in_string = !is_in_string;
    const std::string_view next = json.substr(0, json.front() == '\\' ? 2 : 1);
    converted += next;
    json.remove_prefix(next.size());
  }
  return converted;
}

}  // namespace posecast::c
