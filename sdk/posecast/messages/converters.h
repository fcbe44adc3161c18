// Converts the SDK's structs in wire/ to the API's Protobuf messages, and back.
//
// Each message that has the option `cpp_struct` in its proto file gets these two functions from proto/generator:
//
//   void Write(const Struct& value, v1::Message& out);
//   Struct Read(const v1::Message& message);  // Or absl::StatusOr<Struct>, if the message can be malformed.
//
// Reading checks only a message's form. The world that a value reaches checks its ranges and names.
#pragma once

#include <optional>
#include <type_traits>
#include <vector>

#include <absl/status/statusor.h>
#include <google/protobuf/repeated_field.h>

#include "posecast/wire/command.h"
#include "posecast/wire/obstacle.h"
#include "posecast/wire/query.h"
#include "posecast/wire/shot.h"
#include "posecast/wire/status.h"
#include "posecast/wire/tick.h"

// The generated declarations name the structs of the headers above, so they must come last.
#include "posecast/v1/converters.h"

namespace posecast::wire {

template <typename Message>
using Repeated = google::protobuf::RepeatedPtrField<Message>;

// Returns an optional field's value, or nothing if the field is not set.
template <typename T>
std::optional<T> IfSet(bool is_set, const T& value) {
  return is_set ? std::optional(value) : std::nullopt;
}

// Appends a message to `out` for each of the values.
template <typename Values, typename Message>
void WriteAll(const Values& values, Repeated<Message>& out) {
  for (const auto& value : values) Write(value, *out.Add());
}

// Reads each message of a list. Returns a vector, or if Read can fail for this type, an absl::StatusOr of the vector or
// the first failure.
template <typename Message>
auto ReadAll(const Repeated<Message>& messages) {
  using Result = decltype(Read(messages[0]));
  if constexpr (requires(Result result) { result.status(); }) {
    using Values = std::vector<typename Result::value_type>;
    Values values;
    values.reserve(messages.size());
    for (const Message& message : messages) {
      Result result = Read(message);
      if (!result.ok()) return absl::StatusOr<Values>(result.status());
      values.push_back(*std::move(result));
    }
    return absl::StatusOr<Values>(std::move(values));
  } else {
    std::vector<Result> values;
    values.reserve(messages.size());
    for (const Message& message : messages) values.push_back(Read(message));
    return values;
  }
}

}  // namespace posecast::wire
