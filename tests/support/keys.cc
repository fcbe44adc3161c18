#include "support/keys.h"

#include <algorithm>
#include <stdexcept>

#include "harness/folders.h"
#include "posecast/access/token.h"
#include "support/process.h"

namespace posecast::test {

Keys::Keys() {
  Process script({SourceFolder() / "deploy/make-credentials", path()});
  if (script.Wait() != 0) throw std::runtime_error(script.err());
}

ServerOptions Keys::Options() const {
  return {.listen = {.port = 0},
          .tls = {path() / "server.crt", path() / "server.key"},
          .token_keys = {path() / "token.secret"}};
}

std::string Keys::Token(Grant grant) const {
  grant.issued_at = WallSeconds();
  grant.expires_at = std::min(grant.expires_at, WallSeconds() + 3600);
  return MintToken(grant, TokenKey::Read(path() / "token.secret").value()).value();
}

}  // namespace posecast::test
