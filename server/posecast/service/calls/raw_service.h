// Registers a Protobuf service's methods with gRPC so that each is handled by a Call, in place of generated code.
#pragma once

#include <functional>
#include <memory>

#include <google/protobuf/descriptor.h>
#include <grpcpp/impl/service_type.h>

#include "posecast/service/calls/call.h"

namespace posecast {

// Returns a new Call for a method. It runs on one of gRPC's threads each time that a client calls.
using MakeCall = std::function<std::shared_ptr<Call>(const google::protobuf::MethodDescriptor& method)>;

// Makes the gRPC service that `type` describes, with `make` creating its calls. A method that has no rule in rules.h is
// left out, and so is refused as unknown.
std::unique_ptr<grpc::Service> MakeService(const google::protobuf::ServiceDescriptor& type, const MakeCall& make);

}  // namespace posecast
