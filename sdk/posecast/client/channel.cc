#include "posecast/client/channel.h"

#include <algorithm>
#include <array>
#include <functional>

#include <absl/strings/match.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <arpa/inet.h>

#include "posecast/base/files.h"
#include "posecast/base/status_macros.h"
#include "posecast/messages/call_metadata.h"

namespace posecast::internal {
namespace {

// Returns a PEM file's text from its first block on, or nothing if no file is named.
absl::StatusOr<std::string> ReadPem(const std::filesystem::path& file) {
  if (file.empty()) return "";
  POSECAST_ASSIGN(const std::string text, ReadWhole(file));
  const size_t start = text.find("-----BEGIN ");
  if (start == std::string::npos) return absl::InvalidArgumentError(file.string() + " is not a PEM file");
  return text.substr(start);
}

bool UsesTls(const Credentials& credentials) {
  return credentials.tls || !credentials.ca_file.empty() || !credentials.key_file.empty() ||
         !credentials.server_name.empty();
}

// Returns whether one "host:port" is localhost, a loopback IP address, or the unspecified address.
bool IsLoopbackHost(absl::string_view host_and_port) {
  const bool is_bracketed = absl::ConsumePrefix(&host_and_port, "[");
  const std::string host(host_and_port.substr(0, host_and_port.find(is_bracketed ? ']' : ':')));
  if (absl::EqualsIgnoreCase(host, "localhost")) return true;

  std::array<uint8_t, 16> bytes{};
  if (inet_pton(AF_INET6, (is_bracketed ? host : "::ffff:" + host).c_str(), bytes.data()) != 1) return false;
  const auto is_zero = [&](size_t first, size_t end) {
    return std::all_of(bytes.begin() + first, bytes.begin() + end, std::logical_not());
  };
  // To connect to the unspecified address is to connect to this machine.
  const bool is_ipv4 = is_zero(0, 10) && bytes[10] == 0xFF && bytes[11] == 0xFF;
  return is_ipv4 ? bytes[12] == 127 || is_zero(12, 16) : is_zero(0, 15) && bytes[15] <= 1;
}

// Returns gRPC's channel credentials: TLS with the files that `credentials` names, or plaintext if TLS is off.
absl::StatusOr<std::shared_ptr<grpc::ChannelCredentials>> ChannelCredentialsFor(const Credentials& credentials) {
  if (credentials.certificate_file.empty() != credentials.key_file.empty())
    return absl::InvalidArgumentError("a client's certificate and its key go together");
  if (!UsesTls(credentials)) return grpc::InsecureChannelCredentials();
  grpc::SslCredentialsOptions options;
  POSECAST_ASSIGN(options.pem_root_certs, ReadPem(credentials.ca_file));
  POSECAST_ASSIGN(options.pem_cert_chain, ReadPem(credentials.certificate_file));
  POSECAST_ASSIGN(options.pem_private_key, ReadPem(credentials.key_file));
  return grpc::SslCredentials(options);
}

}  // namespace

bool IsLoopback(std::string_view address) {
  absl::string_view hosts(address.data(), address.size());
  if (absl::StartsWith(hosts, "unix:") || absl::StartsWith(hosts, "unix-abstract:")) return true;
  for (const char* scheme : {"dns:///", "dns:", "ipv4:", "ipv6:"}) absl::ConsumePrefix(&hosts, scheme);
  const std::vector<absl::string_view> list = absl::StrSplit(hosts, ',');
  return hosts.find_first_of("/@") == absl::string_view::npos && std::ranges::all_of(list, IsLoopbackHost);
}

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
  headers.token_ = std::string(absl::StripAsciiWhitespace(credentials.token));
  if (!headers.token_.empty() && !UsesTls(credentials) && !credentials.insecure && !IsLoopback(address)) {
    return absl::FailedPreconditionError(
        "the token would go to " + address +
        " unencrypted; use TLS, or set 'insecure' in the credentials (--insecure) if that network is safe");
  }
  if (headers.token_.size() <= wire::kLongestToken && std::ranges::all_of(headers.token_, absl::ascii_isgraph))
    return headers;
  return absl::InvalidArgumentError("a token is up to " + std::to_string(wire::kLongestToken) +
                                    " characters of ASCII, without spaces");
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
