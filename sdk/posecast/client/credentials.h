// The settings for TLS and tokens that every client takes.
#pragma once

#include <filesystem>
#include <string>

namespace posecast {

// How a client knows its server, and proves who it is. A server on loopback needs none of this by default.
struct Credentials {
  std::string token;

  // Turns on TLS. Giving any of the files below, or a server name, turns it on too.
  bool tls = false;
  // The certificates of the authorities that may have signed the server's. Without it, the system's are trusted.
  std::filesystem::path ca_file;
  // The name in the server's certificate, if that is not the host in its address.
  std::string server_name;
  // The client's own certificate and key, for a server that asks for them.
  std::filesystem::path certificate_file;
  std::filesystem::path key_file;

  // Lets the token go without TLS to an address that is not loopback, where others may read it on the way.
  bool insecure = false;
};

}  // namespace posecast
