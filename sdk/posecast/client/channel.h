// What all of the SDK's gRPC calls have in common: opening a channel, a call's headers, and its status.
#pragma once

#include <chrono>
#include <memory>
#include <string>

#include <absl/status/statusor.h>
#include <grpcpp/grpcpp.h>

#include "posecast/client/credentials.h"

namespace posecast::internal {

// How long a call may take.
inline constexpr std::chrono::seconds kCallTimeout{30};

// Makes a channel with a connection of its own, which is opened at the first call. It fails if a file of the
// credentials cannot be read.
absl::StatusOr<std::shared_ptr<grpc::Channel>> OpenChannel(const std::string& address, const Credentials& credentials);

// A call's metadata: its world, by which a proxy finds the server, and its token. Either may be empty.
class Headers {
 public:
  // Returns the headers for a call to `address`. Fails if the token would cross a network unencrypted, is too long, or
  // has characters that would make gRPC abort the process.
  static absl::StatusOr<Headers> Of(const std::string& world, const std::string& address,
                                    const Credentials& credentials);

  void AddTo(grpc::ClientContext& context) const;

 private:
  std::string world_;
  std::string token_;
};

// Converts a gRPC status to an absl::Status. Any connection failure becomes UNAVAILABLE, with `address` in its message.
absl::Status FromGrpc(const grpc::Status& status, const std::string& address);

}  // namespace posecast::internal
