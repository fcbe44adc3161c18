#include "posecast/service/address.h"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <arpa/inet.h>
#include <fmt/core.h>

#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"

namespace posecast {

absl::StatusOr<Address> Address::Parse(const std::string& text, int default_port) {
  Address address{text, default_port};
  std::string port = std::to_string(default_port);
  in6_addr ipv6{};
  const size_t colon = text.rfind(':');
  if (std::ranges::all_of(text, absl::ascii_isdigit)) {
    address.host = Address().host;
    port = text;
  } else if (colon != std::string::npos && !text.ends_with(']') && inet_pton(AF_INET6, text.c_str(), &ipv6) != 1) {
    address.host = colon > 0 ? text.substr(0, colon) : "0.0.0.0";
    port = text.substr(colon + 1);
  }
  if (address.host.starts_with('[') && address.host.ends_with(']'))
    address.host = address.host.substr(1, address.host.size() - 2);

  const auto is_plain = [](char c) { return absl::ascii_isalnum(c) || c == '.' || c == '-' || c == '_'; };
  const bool is_host = (!address.host.empty() && std::ranges::all_of(address.host, is_plain)) ||
                       inet_pton(AF_INET6, address.host.c_str(), &ipv6) == 1;
  // gRPC would read these hosts as the schemes of other kinds of socket.
  const bool is_scheme = address.host == "unix" || address.host == "unix-abstract" || address.host == "external";
  if (is_host && !is_scheme && absl::SimpleAtoi(port, &address.port) && address.port >= 0 && address.port <= 65535)
    return address;
  return absl::InvalidArgumentError(fmt::format("{} is not an address such as 0.0.0.0:7420", Quoted(text)));
}

absl::StatusOr<std::string> AdvertisedAddress(const std::string& wanted, int port) {
  if (wanted.empty()) return fmt::format(":{}", port);
  POSECAST_ASSIGN(const Address address, Address::Parse(wanted, port));
  if (address.port == 0) return absl::InvalidArgumentError(fmt::format("clients cannot connect to {}", Quoted(wanted)));
  const bool has_host = !std::ranges::all_of(wanted, absl::ascii_isdigit) && address.host != "0.0.0.0";
  return has_host ? address.ToString() : fmt::format(":{}", address.port);
}

bool Address::is_loopback() const {
  if (in_addr ipv4{}; inet_pton(AF_INET, host.c_str(), &ipv4) == 1) return ntohl(ipv4.s_addr) >> 24 == IN_LOOPBACKNET;
  if (in6_addr ipv6{}; inet_pton(AF_INET6, host.c_str(), &ipv6) == 1) return IN6_IS_ADDR_LOOPBACK(&ipv6);
  return absl::EqualsIgnoreCase(host, "localhost");
}

std::string Address::ToString() const {
  return host.find(':') != std::string::npos ? fmt::format("[{}]:{}", host, port) : fmt::format("{}:{}", host, port);
}

}  // namespace posecast
