// Writes the C++ functions that convert between the API's messages and the SDK's structs.
#pragma once

#include <span>
#include <string>

#include <google/protobuf/descriptor.h>

namespace posecast::generator {

using Files = std::span<const google::protobuf::FileDescriptor* const>;

// Returns a header that declares Write() and Read() for each message of the files that has the `cpp_struct` option.
std::string ConverterDeclarations(Files files);

// Returns the source file that defines those Write() and Read() functions, except for the ones marked `by_hand`. The
// generated code fails to compile if a struct and its message have different fields, or a variant and its oneof have
// different cases.
std::string ConverterDefinitions(Files files);

}  // namespace posecast::generator
