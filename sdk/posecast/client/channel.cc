#include "posecast/client/channel.h"

#include "posecast/base/status_macros.h"
#include "posecast/client/internal/security.h"
#include "posecast/messages/call_metadata.h"

namespace posecast::internal {
namespace {

// Returns gRPC's channel credentials: TLS with the files that `credentials` names, or plaintext if TLS is off.
absl::StatusOr<std::shared_ptr<grpc::ChannelCredentials>> ChannelCredentialsFor(const Credentials& credentials) {
  POSECAST_ASSIGN(const bool uses_tls, UsesTls(credentials));
  if (!uses_tls) return grpc::InsecureChannelCredentials();
  grpc::SslCredentialsOptions options;
  POSECAST_ASSIGN(options.pem_root_certs, ReadPem(credentials.ca_file));
  POSECAST_ASSIGN(options.pem_cert_chain, ReadPem(credentials.certificate_file));
  POSECAST_ASSIGN(options.pem_private_key, ReadPem(credentials.key_file));
  return grpc::SslCredentials(options);
}

}  // namespace

absl::StatusOr<std::shared_ptr<grpc::Channel>> OpenChannel(const std::string& address, const Credentials& credentials) {
  POSECAST_ASSIGN(const std::shared_ptr<grpc::ChannelCredentials> transport, ChannelCredentialsFor(credentials));
  grpc::ChannelArguments arguments;
  // A plain frame of a whole large world is far past the default of 4 MiB.
  arguments.SetMaxReceiveMessageSize(1 << 30);
  // Each client gets its own connection, so that a stream's frames do not hold up another's calls.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  // Keepalive pings detect a dead connection while the server still has the events to resume with.
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 2000);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 5000);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  // By default, a server that has restarted would go unnoticed for up to two minutes.
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1000);
  // Bypass the environment's `http_proxy`, which gRPC would use even for loopback.
  if (IsLoopback(address)) arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  if (!credentials.server_name.empty()) arguments.SetSslTargetNameOverride(credentials.server_name);
  return grpc::CreateCustomChannel(address, transport, arguments);
}

absl::StatusOr<Headers> Headers::Of(const std::string& world, const std::string& address,
                                    const Credentials& credentials) {
  Headers headers;
  if (wire::IsWorldName(world)) headers.world_ = world;  // The server's error explains a bad name.
  POSECAST_ASSIGN(headers.token_, TokenFor(address, credentials));
  return headers;
}

void Headers::AddTo(grpc::ClientContext& context) const {
  if (!world_.empty()) context.AddMetadata(wire::kWorldHeader, world_);
  if (!token_.empty()) context.AddMetadata(wire::kTokenHeader, wire::kTokenPrefix + token_);
}

absl::Status FromGrpc(const grpc::Status& status, const std::string& address) {
  using enum absl::StatusCode;
  const auto code = static_cast<absl::StatusCode>(status.error_code());
  // A call ends with one of the last three codes when a proxy loses the server behind it. No server gives them.
  if (code != kUnavailable && code != kCancelled && code != kInternal && code != kUnknown)
    return {code, status.error_message()};
  const bool may_want_tls = status.error_message().find("all addresses") != std::string::npos &&
                            status.error_message().ends_with("Socket closed");
  return absl::UnavailableError("the server at " + address + " is unavailable: " + status.error_message() +
                                (may_want_tls ? "; does it take TLS?" : ""));
}

}  // namespace posecast::internal
