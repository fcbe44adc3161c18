#pragma once

#include <string>

#include <absl/status/statusor.h>

namespace posecast {

// Somewhere to listen.
struct Address {
  // HOST:PORT, [IPV6]:PORT, or either part alone. ":PORT" is every interface, and "PORT" is loopback.
  static absl::StatusOr<Address> Parse(const std::string& text, int default_port);

  bool is_loopback() const;
  std::string ToString() const;

  std::string host = "127.0.0.1";
  int port = 0;  // 0 takes any that is free.
};

}  // namespace posecast
