#include "posecast/client/internal/security.h"

#include <algorithm>
#include <array>
#include <functional>
#include <vector>

#include <absl/strings/match.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <arpa/inet.h>

#include "posecast/base/files.h"
#include "posecast/base/status_macros.h"
#include "posecast/messages/call_metadata.h"

namespace posecast::internal {
namespace {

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

}  // namespace

absl::StatusOr<HostAndPort> SplitAddress(const std::string& address) {
  const size_t colon = address.rfind(':');
  const std::string bracketed = address.substr(0, colon);
  const std::string host(absl::StripSuffix(absl::StripPrefix(bracketed, "["), "]"));
  // IsLoopback() takes some of gRPC's other forms of address for loopback, where a resolver would look their hosts up.
  const bool has_scheme =
      host == "unix" || host == "unix-abstract" || (host == bracketed && host.find(':') != std::string::npos);
  if (colon == std::string::npos || has_scheme || address.find('/') != std::string::npos ||
      !std::ranges::all_of(address, absl::ascii_isgraph))
    return absl::InvalidArgumentError("'" + address + "' is not an address such as localhost:7422");
  return HostAndPort{host, address.substr(colon + 1)};
}

bool IsLoopback(std::string_view address) {
  absl::string_view hosts(address.data(), address.size());
  if (absl::StartsWith(hosts, "unix:") || absl::StartsWith(hosts, "unix-abstract:")) return true;
  for (const char* scheme : {"dns:///", "dns:", "ipv4:", "ipv6:"}) absl::ConsumePrefix(&hosts, scheme);
  const std::vector<absl::string_view> list = absl::StrSplit(hosts, ',');
  return hosts.find_first_of("/@") == absl::string_view::npos && std::ranges::all_of(list, IsLoopbackHost);
}

absl::StatusOr<bool> UsesTls(const Credentials& credentials) {
  if (credentials.certificate_file.empty() != credentials.key_file.empty())
    return absl::InvalidArgumentError("a client's certificate and its key go together");
  return credentials.tls || !credentials.ca_file.empty() || !credentials.key_file.empty() ||
         !credentials.server_name.empty();
}

absl::StatusOr<std::string> ReadPem(const std::filesystem::path& file) {
  if (file.empty()) return "";
  POSECAST_ASSIGN(const std::string text, ReadWhole(file));
  const size_t start = text.find("-----BEGIN ");
  if (start == std::string::npos) return absl::InvalidArgumentError(file.string() + " is not a PEM file");
  return text.substr(start);
}

absl::StatusOr<std::string> TokenFor(const std::string& address, const Credentials& credentials) {
  POSECAST_ASSIGN(std::string token, wire::CleanToken(credentials.token));
  POSECAST_ASSIGN(const bool uses_tls, UsesTls(credentials));
  if (token.empty() || uses_tls || credentials.insecure || IsLoopback(address)) return token;
  return absl::FailedPreconditionError(
      "the token would go to " + address +
      " unencrypted; use TLS, or set 'insecure' in the credentials (--insecure) if that network is safe");
}

}  // namespace posecast::internal
