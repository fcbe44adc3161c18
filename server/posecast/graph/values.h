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

// The state and the expression stack hold every type as one or more doubles, called cells. A bool is 0 or 1; an id is
// the bits of its hash; a vector is x, y and z; and a target is a vector, then its space, then its joint's index.
inline constexpr int kMaxCells = 5;
using Cells = std::array<double, kMaxCells>;

// Returns how many cells a value of the type takes.
constexpr int CellsOf(ParameterType type) {
  if (type == ParameterType::kVector) return 3;
  return type == ParameterType::kTarget ? kMaxCells : 1;
}

// These two convert between an id's hash and the cell that holds it.
constexpr double IdCell(uint64_t id) { return std::bit_cast<double>(id); }
constexpr uint64_t IdIn(double cell) { return std::bit_cast<uint64_t>(cell); }

// Returns the name of an id, of which the state holds only the hash.
using NameOfId = absl::FunctionRef<std::string(uint64_t)>;

// Returns the type that a value has by itself, before it is converted for a parameter.
ParameterType TypeOf(const Value& value);

// Returns whether a parameter of type `to`, in a child or attached graph, can take a parameter or value of type `from`.
constexpr bool CanInherit(ParameterType from, ParameterType to) {
  return from == to || (from == ParameterType::kInt && to == ParameterType::kFloat);
}

// Returns the type's name for a message, such as "a float".
std::string TypeWithArticle(ParameterType type);

// Converts a finite number or a flag that suits the type. Returns nothing for any other value, which needs ToCells.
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

// These two convert a value for a parameter of that type. An error's message completes a sentence about the parameter,
// such as "is a float, but was given a vector".
absl::StatusOr<Value> ValueFromJson(ParameterType type, const google::protobuf::Value& json);
absl::StatusOr<Cells> ToCells(ParameterType type, const Value& value, const Skeleton& skeleton);

// Returns whether an expression of that type could have given these cells.
bool AreValidCells(ParameterType type, std::span<const double> cells, const Skeleton& skeleton);
// Returns AreValidCells as a test for StateLayout::Add. The skeleton must outlive the test.
inline auto CellValidator(ParameterType type, const Skeleton& skeleton) {
  return [type, &skeleton](std::span<const double> cells) { return AreValidCells(type, cells, skeleton); };
}

// Converts valid cells back to the value that game code sees.
Value FromCells(ParameterType type, const double* cells, const Skeleton& skeleton, NameOfId name_of_id);

}  // namespace posecast::graph
