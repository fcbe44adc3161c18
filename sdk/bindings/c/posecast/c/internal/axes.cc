#include "posecast/c/internal/axes.h"

#include <optional>

#include <absl/strings/charconv.h>
#include <absl/strings/str_format.h>

#include "posecast/messages/converters.h"
#include "posecast/v1/options.pb.h"
#include "posecast/v1/types.pb.h"

namespace posecast::c {
namespace {

// Parses a leading "[x,y,z]" and removes it from `text`. Returns nothing, and leaves `text` alone, if there is none.
std::optional<glm::dvec3> TakeVector(std::string_view& text) {
  glm::dvec3 vector;
  const char* at = text.data();
  const char* const end = at + text.size();
  for (int axis = 0; axis < 3; ++axis) {
    if (at == end || *at != (axis == 0 ? '[' : ',')) return std::nullopt;
    const auto [next, error] = absl::from_chars(at + 1, end, vector[axis]);
    if (error != std::errc()) return std::nullopt;
    at = next;
  }
  if (at == end || *at != ']') return std::nullopt;
  text = {at + 1, end};
  return vector;
}

// Converts the nested message `part` in place. If it is a Vector, `quantity` says whether it is a point or a direction.
void ConvertPart(const Axes& axes, google::protobuf::Message& part, v1::Quantity quantity) {
  if (auto* vector = dynamic_cast<v1::Vector*>(&part)) {
    const glm::dvec3 given = wire::Read(*vector);
    wire::Write(quantity == v1::QUANTITY_DIRECTION ? axes.Direction(given) : axes.Point(given), *vector);
  } else if (auto* rotation = dynamic_cast<v1::Quaternion*>(&part)) {
    wire::Write(axes(wire::Read(*rotation)), *rotation);
  } else {
    axes.ConvertMessage(part);
  }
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
  // A reflection reverses the direction of a rotation.
  return {rotation.w, basis_ * glm::dvec3(rotation.x, rotation.y, rotation.z) * glm::determinant(basis_)};
}

Transform Axes::operator()(const Transform& transform) const {
  const glm::dmat3 order = glm::matrixCompMult(basis_, basis_);
  return {Point(transform.translation), glm::quat((*this)(glm::dquat(transform.rotation))),
          order * glm::dvec3(transform.scale)};
}

glm::mat4 Axes::operator()(const glm::mat4& matrix) const {
  const glm::mat3 turn(basis_);
  glm::mat4 changed(turn * glm::mat3(matrix) * glm::transpose(turn));
  changed[3] = glm::vec4(Point(matrix[3]), 1);
  return changed;
}

Value Axes::ConvertValue(Value value) const {
  if (auto* vector = std::get_if<glm::dvec3>(&value)) *vector = Point(*vector);
  if (auto* target = std::get_if<Target>(&value)) target->position = Point(target->position);
  return value;
}

// Unset fields stay unset, since their defaults are already in Posecast's unit.
void Axes::ConvertMessage(google::protobuf::Message& message) const {
  if (is_identity()) return;
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  for (const google::protobuf::FieldDescriptor* field : fields) {
    const v1::Quantity quantity = field->options().GetExtension(v1::quantity);
    if (quantity == v1::QUANTITY_LENGTH) {
      reflection.SetDouble(&message, field, Length(reflection.GetDouble(message, field)));
    } else if (field->message_type() != nullptr && field->is_repeated()) {
      for (int i = 0; i < reflection.FieldSize(message, field); ++i)
        ConvertPart(*this, *reflection.MutableRepeatedMessage(&message, field, i), quantity);
    } else if (field->message_type() != nullptr) {
      ConvertPart(*this, *reflection.MutableMessage(&message, field), quantity);
    }
  }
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
