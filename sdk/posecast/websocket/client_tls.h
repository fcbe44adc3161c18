// Sets OpenSSL up for a client's connection.
#pragma once

#include <memory>
#include <string>

#include <absl/status/statusor.h>
#include <openssl/ssl.h>

#include "posecast/client/credentials.h"

namespace posecast::internal {

using SslPointer = std::unique_ptr<SSL, decltype(&SSL_free)>;

// Returns the TLS state for one connection to `host`. It verifies the server's certificate and name, and presents the
// client's own certificate if the credentials have one.
absl::StatusOr<SslPointer> MakeClientTls(const std::string& host, const Credentials& credentials);

}  // namespace posecast::internal
