// The settings for TLS and tokens that every client takes.
#pragma once

#include <filesystem>
#include <string>

namespace posecast {

// The TLS settings and the access token of a client. A server on loopback needs none of them by default.
struct Credentials {
  std::string token;

  // Turns on TLS. Giving any of the files below, or a server name, turns it on too.
  bool tls = false;
  // A PEM file of the CA certificates to trust. If this is empty, the system's are trusted.
  std::filesystem::path ca_file;
  // The name in the server's certificate, if that is not the host in its address.
  std::string server_name;
  // The client's own certificate and key, for mutual TLS.
  std::filesystem::path certificate_file;
  std::filesystem::path key_file;

  // Allows sending the token without TLS to an address that is not loopback, where others may read it on the way.
  bool insecure = false;
};

}  // namespace posecast
