#pragma once

#include <chrono>
#include <memory>
#include <string>

#include <absl/status/statusor.h>
#include <grpcpp/grpcpp.h>

#include "posecast/client/credentials.h"

namespace posecast::internal {

// How long a call, or a stream's first frame, may take.
inline constexpr std::chrono::seconds kCallTimeout{30};

// Whether a gRPC address leads to this machine, going by its text alone.
bool IsLoopback(std::string_view address);

absl::StatusOr<std::shared_ptr<grpc::Channel>> OpenChannel(const std::string& address, const Credentials& credentials);

// What a call says of itself: its world, by which a proxy finds the server, and its token. Either may be empty.
class Headers {
 public:
  // Refuses a token that would cross a network in the clear, and one that gRPC would end the process over.
  static absl::StatusOr<Headers> Of(const std::string& world, const std::string& address,
                                    const Credentials& credentials);

  const std::string& token() const { return token_; }
  void AddTo(grpc::ClientContext& context) const;

 private:
  std::string world_;
  std::string token_;
};

// Says which server it was when none answered.
absl::Status FromGrpc(const grpc::Status& status, const std::string& address);

}  // namespace posecast::internal
