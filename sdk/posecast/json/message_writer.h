// Writes a Protobuf message as the JSON that the bindings' queries return.
#pragma once

#include <string>

namespace google::protobuf {
class Message;
}

namespace posecast {

// Returns the message as one line of JSON, which ReadApiJson() reads back. Keys are as in the proto files, vectors and
// rotations are lists, enums are keywords, and 64-bit integers are numbers. A field is left out only if it is optional,
// a message or part of a oneof, and is not set.
std::string WriteApiJson(const google::protobuf::Message& message);

}  // namespace posecast
