// Sets OpenSSL up for a client's connection.
#pragma once

#include <string>

#include <absl/status/statusor.h>
#include <openssl/ssl.h>

#include "posecast/client/credentials.h"
#include "posecast/tls/ssl_pointer.h"

namespace posecast::internal {

// Returns the state for one connection to `host`, with the `method` of TLS or of DTLS. It verifies the server's
// certificate and name, and presents the client's own certificate if the credentials have one.
absl::StatusOr<SslPointer> MakeClientTls(const SSL_METHOD& method, const std::string& host,
                                         const Credentials& credentials);

// Returns the state for a DTLS connection that takes any certificate. It is no more private than one without TLS.
absl::StatusOr<SslPointer> MakeUnverifiedDtls();

}  // namespace posecast::internal
