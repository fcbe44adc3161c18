#include "posecast/client/internal/channel.h"

namespace posecast::internal {

std::shared_ptr<grpc::Channel> OpenChannel(const std::string& address) {
  grpc::ChannelArguments arguments;
  // A plain frame of a whole large world is far past the default of 4 MiB.
  arguments.SetMaxReceiveMessageSize(1 << 30);
  // Each client gets its own connection, so that a stream's frames do not hold up another's calls.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  // A dead connection is noticed while the server still has the events to resume with.
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 2000);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 5000);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  return grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments);
}

absl::Status FromGrpc(const grpc::Status& status, const std::string& address) {
  const auto code = static_cast<absl::StatusCode>(status.error_code());
  if (code != absl::StatusCode::kUnavailable) return {code, status.error_message()};
  return {code, "the server at " + address + " is unavailable: " + status.error_message()};
}

}  // namespace posecast::internal
