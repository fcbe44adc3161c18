// Writes the tables of the API's methods, which drive the server's access checks and dispatch.
#pragma once

#include <span>
#include <string>

#include <absl/status/statusor.h>
#include <google/protobuf/descriptor.h>

namespace posecast::generator {

// Returns a header of macros. Each takes a macro X, and applies it to a list of the services' methods:
//
//   POSECAST_METHODS(X)      X(Service, Method, kRole) for every method.
//   POSECAST_EACH_QUERY(X)   X(Method) for each method of KIND_QUERY. Every other kind has such a macro too.
//
// It fails if a method's `rule` option lacks its role or its kind.
absl::StatusOr<std::string> MethodTables(std::span<const google::protobuf::ServiceDescriptor* const> services);

}  // namespace posecast::generator
