// Owns OpenSSL's state for one connection.
#pragma once

#include <memory>

#include <openssl/ssl.h>

namespace posecast::internal {

using SslPointer = std::unique_ptr<SSL, decltype(&SSL_free)>;

}  // namespace posecast::internal
