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

namespace posecast {
struct Rig;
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

// A function that looks up an id's name from its hash, since the state holds only the hash.
using NameOfId = absl::FunctionRef<std::string(uint64_t)>;

// Returns the ParameterType that matches the alternative which `value` holds, without any conversion.
ParameterType TypeOf(const Value& value);

// Returns whether a parameter of type `to`, in a child or attached graph, can take a parameter or value of type `from`.
constexpr bool CanInherit(ParameterType from, ParameterType to) {
  return from == to || (from == ParameterType::kInt && to == ParameterType::kFloat);
}

// Returns the type's name for a message, such as "a float".
std::string TypeWithArticle(ParameterType type);

// The fast path of ToCells: converts a finite number or a bool to one cell, if it suits a parameter of `type`. Returns
// nothing for any other value.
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

// Parses `json` as a value for a parameter of `type`. An error's message completes a sentence that starts with the
// parameter's name, such as "is a float, and needs a number".
absl::StatusOr<Value> ValueFromJson(ParameterType type, const google::protobuf::Value& json);
// Validates `value` for a parameter of `type`, and converts it to cells. `skeleton` resolves a target's joint. Errors
// are worded as for ValueFromJson, such as "is a float, but was given a vector".
absl::StatusOr<Cells> ToCells(ParameterType type, const Value& value, const Rig& rig);

// Returns whether `cells` hold a legal value of `type`. This validates cells that come from a snapshot.
bool AreValidCells(ParameterType type, std::span<const double> cells, const Skeleton& skeleton);
// Returns a validator for StateLayout::Add that calls AreValidCells. `skeleton` must outlive the validator.
inline auto CellValidator(ParameterType type, const Skeleton& skeleton) {
  return [type, &skeleton](std::span<const double> cells) { return AreValidCells(type, cells, skeleton); };
}

// Converts valid cells back to the value that game code sees.
Value FromCells(ParameterType type, const double* cells, const Skeleton& skeleton, NameOfId name_of_id);

}  // namespace posecast::graph
