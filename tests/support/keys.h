#pragma once

#include <string>

#include "harness/scratch.h"
#include "posecast/access/grant.h"
#include "posecast/client/credentials.h"
#include "posecast/service/options.h"

namespace posecast::test {

// A folder that deploy/make-credentials has filled.
class Keys : public Scratch {
 public:
  Keys();

  // For a server on any free port, with TLS and tokens.
  ServerOptions Options() const;
  // It lasts an hour, unless the grant has an end.
  std::string Token(Grant grant) const;
  Credentials For(const Grant& grant) const { return {.token = Token(grant), .ca_file = path() / "ca.crt"}; }
};

}  // namespace posecast::test
