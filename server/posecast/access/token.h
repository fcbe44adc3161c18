// Writes and reads grants as signed JSON Web Tokens. docs/access.md lists the claims.
#pragma once

#include <span>
#include <string>

#include "posecast/access/grant.h"
#include "posecast/access/token_key.h"

namespace posecast {

// Makes a token for the grant, signed with `key`. The grant must pass its Check(), and must have a finite `expires_at`.
absl::StatusOr<std::string> MintToken(const Grant& grant, const TokenKey& key);

// Verifies `token` and returns its grant. It must be signed by one of `keys`, and be valid at `now`, in seconds since
// 1970. Every failure is UNAUTHENTICATED. No JSON is parsed until the signature has been verified.
absl::StatusOr<Grant> ReadToken(const std::string& token, std::span<const TokenKey> keys, double now);

}  // namespace posecast
