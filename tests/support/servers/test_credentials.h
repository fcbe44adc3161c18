// Certificates and tokens for tests of a server that has TLS.
#pragma once

#include <string>

#include "harness/temp_folder.h"
#include "posecast/access/grant.h"
#include "posecast/client/credentials.h"
#include "posecast/service/options.h"

namespace posecast::test {

// A temporary folder in which deploy/make-credentials has made certificates and a token secret.
class TestCredentials : public TempFolder {
 public:
  TestCredentials();

  // Returns the options for a server on any free port that uses this folder's certificate and token secret.
  ServerOptions Options() const;
  // Returns a signed token for `grant`. It expires in an hour, or sooner if `grant` does.
  std::string Token(Grant grant) const;
  // Returns a client's credentials, which hold Token(grant) and trust the server's certificate.
  Credentials For(const Grant& grant) const { return {.token = Token(grant), .ca_file = path() / "ca.crt"}; }
};

}  // namespace posecast::test
