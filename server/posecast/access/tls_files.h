// Where a server's TLS certificate and key are.
#pragma once

#include <filesystem>

namespace posecast {

// The paths of PEM files. If all are empty, the server does not use TLS.
struct TlsFiles {
  std::filesystem::path certificate;  // The server's certificate, followed by its chain.
  std::filesystem::path key;          // The certificate's private key, which must not be password-protected.
  std::filesystem::path client_ca;    // If set, each client must present a certificate signed by this CA.
};

}  // namespace posecast
