// The rules about credentials that every transport of the SDK follows.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include <absl/status/statusor.h>

#include "posecast/client/credentials.h"

namespace posecast::internal {

struct HostAndPort {
  std::string host;  // An IPv6 address has no brackets here.
  std::string port;
};

// Splits an address of the form HOST:PORT. Fails for gRPC's other forms.
absl::StatusOr<HostAndPort> SplitAddress(const std::string& address);

// Returns whether a gRPC address refers to this machine. It looks only at the text, and does no DNS lookup.
bool IsLoopback(std::string_view address);

// Returns whether the credentials turn TLS on. Fails if they have a client's certificate or its key without the other.
absl::StatusOr<bool> UsesTls(const Credentials& credentials);

// Returns a PEM file's text from its first block on, or nothing if no file is named.
absl::StatusOr<std::string> ReadPem(const std::filesystem::path& file);

// Returns the token to send to `address`. Fails if it is malformed, or would cross a network unencrypted.
absl::StatusOr<std::string> TokenFor(const std::string& address, const Credentials& credentials);

}  // namespace posecast::internal
