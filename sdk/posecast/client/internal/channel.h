#pragma once

#include <chrono>
#include <memory>
#include <string>

#include <absl/status/status.h>
#include <grpcpp/grpcpp.h>

namespace posecast::internal {

// How long a call, or a stream's first frame, may take.
inline constexpr std::chrono::seconds kCallTimeout{30};

std::shared_ptr<grpc::Channel> OpenChannel(const std::string& address);

// Says which server it was when none answered.
absl::Status FromGrpc(const grpc::Status& status, const std::string& address);

}  // namespace posecast::internal
