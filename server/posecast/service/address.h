// Parses and prints the addresses that a server listens on.
#pragma once

#include <string>

#include <absl/status/statusor.h>

namespace posecast {

// A host and a port to listen on.
struct Address {
  // Accepts HOST:PORT, [IPV6]:PORT, or either part alone. ":PORT" means every interface, "PORT" means loopback, and a
  // host alone gets `default_port`.
  static absl::StatusOr<Address> Parse(const std::string& text, int default_port);

  // Returns whether the host is "localhost" or a loopback address. It does no DNS lookup.
  bool is_loopback() const;
  // Returns HOST:PORT, with an IPv6 host in brackets.
  std::string ToString() const;

  std::string host = "127.0.0.1";
  int port = 0;  // With 0, the system chooses a free port.
};

// Returns what to tell clients of a port whose number is `port`: `wanted` as HOST:PORT, or :PORT if it names no host.
// `wanted` may be empty, and may leave out either part.
absl::StatusOr<std::string> AdvertisedAddress(const std::string& wanted, int port);

}  // namespace posecast
