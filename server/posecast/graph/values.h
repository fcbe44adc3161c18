// A parameter's value in its three forms: as files write it, as game code passes it, and as the state holds it.
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include "posecast/pose/skeleton.h"
#include "posecast/wire/command.h"

namespace google::protobuf {
class Value;
}

namespace posecast::graph {

// The state and the expression stack hold every type as doubles. A bool is 0 or 1; an id is the bits of its hash; a
// vector is x, y and z; and a target is a vector, then its space, then its joint.
inline constexpr int kMaxCells = 5;
using Cells = std::array<double, kMaxCells>;

constexpr int CellsOf(ParameterType type) {
  if (type == ParameterType::kVector) return 3;
  return type == ParameterType::kTarget ? kMaxCells : 1;
}

constexpr double IdCell(uint64_t id) { return std::bit_cast<double>(id); }
constexpr uint64_t IdIn(double cell) { return std::bit_cast<uint64_t>(cell); }

// The state holds only the hashes of ids.
using NameOfId = absl::FunctionRef<std::string(uint64_t)>;

// The type that a value has by itself.
ParameterType TypeOf(const Value& value);

// Such as "a float".
std::string Described(ParameterType type);

// Of a number or a flag that suits the type.
inline std::optional<double> ToCell(ParameterType type, const Value& value) {
  using enum ParameterType;
  if (const auto* number = std::get_if<double>(&value); number != nullptr && type == kFloat && std::isfinite(*number))
    return *number;
  if (const auto* flag = std::get_if<bool>(&value); flag != nullptr && (type == kBool || type == kTrigger))
    return *flag ? 1 : 0;
  if (const auto* whole = std::get_if<int32_t>(&value); whole != nullptr && (type == kInt || type == kFloat))
    return *whole;
  return std::nullopt;
}

// A failure completes a sentence about the parameter, such as "is a float, but was given a vector".
absl::StatusOr<Value> ValueFromJson(ParameterType type, const google::protobuf::Value& json);
absl::StatusOr<Cells> ToCells(ParameterType type, const Value& value, const Skeleton& skeleton);

// Whether an expression of that type can have given them.
bool AreSound(ParameterType type, std::span<const double> cells, const Skeleton& skeleton);
// The same as the test of a field.
inline auto SoundAs(ParameterType type, const Skeleton& skeleton) {
  return [type, &skeleton](std::span<const double> cells) { return AreSound(type, cells, skeleton); };
}

Value FromCells(ParameterType type, const double* cells, const Skeleton& skeleton, NameOfId name_of_id);

}  // namespace posecast::graph
