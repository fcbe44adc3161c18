#include "support/servers/test_credentials.h"

#include <algorithm>
#include <stdexcept>

#include "harness/folders.h"
#include "posecast/access/token.h"
#include "support/process.h"

namespace posecast::test {

TestCredentials::TestCredentials() {
  Process script({SourceFolder() / "deploy/make-credentials", path()});
  if (script.Wait() != 0) throw std::runtime_error(script.err());
}

ServerOptions TestCredentials::Options() const {
  return {.listen = {.port = 0},
          .tls = {path() / "server.crt", path() / "server.key"},
          .token_keys = {path() / "token.secret"}};
}

std::string TestCredentials::Token(Grant grant) const {
  grant.issued_at = WallSeconds();
  grant.expires_at = std::min(grant.expires_at, WallSeconds() + 3600);
  return MintToken(grant, TokenKey::Read(path() / "token.secret").value()).value();
}

}  // namespace posecast::test
