#pragma once

#include <filesystem>
#include <string>

namespace posecast {

// How a client knows its server, and proves who it is. A server on loopback needs none of this by default.
struct Credentials {
  std::string token;

  bool tls = false;               // Any of the fields below implies it.
  std::filesystem::path ca_file;  // Of those who may have signed the server's certificate. Default: the system's.
  std::string server_name;        // In that certificate, if it is not the address's host.
  // For mutual TLS.
  std::filesystem::path certificate_file;
  std::filesystem::path key_file;

  // Lets the token go without TLS to an address that is not loopback, where others may read it on the way.
  bool insecure = false;
};

}  // namespace posecast
