#include "posecast/graph/values.h"

#include <cmath>
#include <limits>
#include <optional>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <fmt/core.h>
#include <google/protobuf/struct.pb.h>

#include "posecast/base/assert.h"
#include "posecast/base/hash.h"
#include "posecast/diagnostics/names.h"
#include "posecast/graph/limits.h"
#include "posecast/rig/references.h"
#include "posecast/rig/rig.h"

namespace posecast::graph {
namespace {

using JsonValue = google::protobuf::Value;

constexpr size_t kMaxIdBytes = 256;

// Reads a JSON number, or a string that spells one.
std::optional<double> NumberFromJson(const JsonValue& json) {
  double number = json.number_value();
  if (json.has_number_value() || absl::SimpleAtod(json.string_value(), &number)) return number;
  return std::nullopt;
}

std::optional<glm::dvec3> VectorFromJson(const JsonValue& json) {
  if (json.list_value().values_size() != 3) return std::nullopt;
  glm::dvec3 vector;
  for (int axis = 0; axis < 3; ++axis) {
    const std::optional<double> number = NumberFromJson(json.list_value().values(axis));
    if (!number) return std::nullopt;
    vector[axis] = *number;
  }
  return vector;
}

// Reads a target from null (unset), [x, y, z], or an object with a "position" and optionally a "space" or a "joint".
std::optional<Target> TargetFromJson(const JsonValue& json) {
  if (json.has_null_value()) return Target();
  if (const auto vector = VectorFromJson(json)) return Target{Target::Space::kCharacter, *vector};
  const auto& fields = json.struct_value().fields();
  const std::optional<glm::dvec3> position =
      fields.contains("position") ? VectorFromJson(fields.at("position")) : std::nullopt;
  if (!position || fields.size() > 2) return std::nullopt;
  if (fields.size() == 1) return Target{Target::Space::kCharacter, *position};
  if (fields.contains("joint")) return Target{Target::Space::kJoint, *position, fields.at("joint").string_value()};
  const std::string space = fields.contains("space") ? absl::AsciiStrToLower(fields.at("space").string_value()) : "";
  if (space != "world" && space != "character") return std::nullopt;
  return Target{space == "world" ? Target::Space::kWorld : Target::Space::kCharacter, *position};
}

// Returns the error for a value that does not suit a parameter of `type`. `what` describes the value expected.
absl::Status WrongValueError(ParameterType type, std::string_view what) {
  return absl::InvalidArgumentError(fmt::format("is {}, and needs {}", TypeWithArticle(type), what));
}

// Converts a target to cells. Fails if its position is out of range, or its joint is not in `skeleton`.
absl::StatusOr<Cells> TargetCells(const Target& target, const Rig& rig) {
  const glm::dvec3& at = target.position;
  if (!(glm::length(at) <= kMaxDistance)) {
    return absl::InvalidArgumentError(fmt::format("cannot be ({}, {}, {})", at.x, at.y, at.z));
  }
  const std::optional<int> joint = target.space == Target::Space::kJoint ? rig.FindJoint(target.joint) : 0;
  if (!joint)
    return absl::NotFoundError("cannot be set: " +
                               NoSuch("joint", target.joint, rig.skeleton().joints(), &Joint::name));
  return Cells{at.x, at.y, at.z, static_cast<double>(target.space), static_cast<double>(*joint)};
}

}  // namespace

// Value's alternatives line up with the first six enumerators of ParameterType.
ParameterType TypeOf(const Value& value) { return static_cast<ParameterType>(value.index() + 1); }

std::string TypeWithArticle(ParameterType type) {
  return fmt::format("{} {}", NameOf(type).starts_with('i') ? "an" : "a", NameOf(type));
}

absl::StatusOr<Value> ValueFromJson(ParameterType type, const JsonValue& json) {
  const std::optional<double> number = NumberFromJson(json);
  switch (type) {
    case ParameterType::kBool:
    case ParameterType::kTrigger:
      if (json.has_bool_value()) return json.bool_value();
      if (const std::string word = absl::AsciiStrToLower(json.string_value()); word == "true" || word == "false") {
        return word == "true";
      }
      return WrongValueError(type, "true or false");
    case ParameterType::kInt:
      if (number && *number == std::trunc(*number) && std::abs(*number) <= std::numeric_limits<int32_t>::max()) {
        return static_cast<int32_t>(*number);
      }
      return WrongValueError(type, "a whole number of at most 31 bits");
    case ParameterType::kFloat:
      if (number) return *number;
      return WrongValueError(type, "a number");
    case ParameterType::kId:
      if (json.has_string_value()) return json.string_value();
      return WrongValueError(type, "a name in double quotes");
    case ParameterType::kVector:
      if (const auto vector = VectorFromJson(json)) return *vector;
      return WrongValueError(type, "[x, y, z]");
    case ParameterType::kTarget:
      if (const auto target = TargetFromJson(json)) return *target;
      break;
  }
  return WrongValueError(type, R"([x, y, z], null, or an object with a "position" and a "space" or "joint")");
}

absl::StatusOr<Cells> ToCells(ParameterType type, const Value& value, const Rig& rig) {
  using enum ParameterType;
  if (const std::optional<double> cell = ToCell(type, value)) return Cells{*cell};
  const ParameterType given = TypeOf(value);
  if (given != type && !(type == kTarget && given == kVector))
    return absl::InvalidArgumentError(
        fmt::format("is {}, but was given {}", TypeWithArticle(type), TypeWithArticle(given)));
  if (const auto* number = std::get_if<double>(&value))
    return absl::InvalidArgumentError(fmt::format("cannot be {}", *number));
  if (const auto* id = std::get_if<std::string>(&value)) {
    if (id->size() > kMaxIdBytes) return WrongValueError(type, fmt::format("a name of at most {} bytes", kMaxIdBytes));
    return Cells{IdCell(Hash(*id))};
  }
  const auto* vector = std::get_if<glm::dvec3>(&value);
  return TargetCells(vector != nullptr ? Target{Target::Space::kCharacter, *vector} : std::get<Target>(value), rig);
}

bool AreValidCells(ParameterType type, std::span<const double> cells, const Skeleton& skeleton) {
  POSECAST_ASSERT(std::ssize(cells) == CellsOf(type));
  const auto is_index = [](double cell, int count) { return cell >= 0 && cell < count && cell == std::floor(cell); };
  if (type == ParameterType::kBool || type == ParameterType::kTrigger) return is_index(cells[0], 2);
  if (type != ParameterType::kTarget) return true;
  constexpr int kAtJoint = static_cast<int>(Target::Space::kJoint);
  return is_index(cells[3], kAtJoint + 1) && (cells[3] != kAtJoint || is_index(cells[4], skeleton.size()));
}

Value FromCells(ParameterType type, const double* cells, const Skeleton& skeleton, NameOfId name_of_id) {
  switch (type) {
    case ParameterType::kBool:
    case ParameterType::kTrigger:
      return cells[0] != 0;
    case ParameterType::kInt:
      return static_cast<int32_t>(Bounded(cells[0], INT32_MIN, INT32_MAX));
    case ParameterType::kFloat:
      return cells[0];
    case ParameterType::kId:
      return name_of_id(IdIn(cells[0]));
    case ParameterType::kVector:
      return glm::dvec3(cells[0], cells[1], cells[2]);
    case ParameterType::kTarget:
      break;
  }
  Target target{static_cast<Target::Space>(static_cast<int>(cells[3])), {cells[0], cells[1], cells[2]}};
  if (target.space == Target::Space::kJoint) target.joint = skeleton[static_cast<int>(cells[4])].name;
  return target;
}

}  // namespace posecast::graph
