// Reads parsed JSON into the Protobuf message that is its schema, with errors in Posecast's own words.
//
// Protobuf's own JSON parser gives no line numbers and suggests no names. It also lacks the shorter spellings that the
// options of authoring.proto and options.proto allow, such as [x, y, z] for a vector.
#pragma once

#include <string>
#include <string_view>

#include <absl/status/status.h>

#include "posecast/json/json.h"

namespace google::protobuf {
class EnumValueDescriptor;
class FieldDescriptor;
class Message;
}  // namespace google::protobuf

namespace posecast {

// Returns the keyword that stands for an enum value in JSON. For example, FOOT_PHASE_LEFT_DOWN is written left_down.
std::string KeywordOf(const google::protobuf::EnumValueDescriptor& value);

// Fills `message` from the JSON of a file, and reports every error. Error messages refer to the top-level value as
// `name`.
void ReadFileJson(const Json& json, std::string_view name, google::protobuf::Message& message,
                  Diagnostics& diagnostics);

// Fills `message` from JSON text that game code has passed to a binding, such as a command. Besides what a file may
// have, it takes Protobuf's own spellings: keys in camelCase, enums by their full names or numbers, and one value for a
// list. It returns the first error, whose message refers to the top-level value as `name`.
absl::Status ReadApiJson(std::string_view text, std::string_view name, google::protobuf::Message& message);

// Returns the key that a field has in JSON. That is its name, unless it has the option `json_key`.
std::string JsonKeyOf(const google::protobuf::FieldDescriptor& field);

}  // namespace posecast
