#pragma once

#include <memory>

#include <grpcpp/grpcpp.h>
#include <grpcpp/impl/service_type.h>

#include "posecast/host/worlds.h"
#include "posecast/service/gate.h"

namespace posecast {

std::unique_ptr<grpc::Service> MakeControlService(Worlds& worlds, Gate& gate);
std::unique_ptr<grpc::Service> MakeStreamService(Worlds& worlds, Gate& gate);

}  // namespace posecast
