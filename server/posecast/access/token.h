// Grants as JSON Web Tokens. docs/access.md lists the claims.
#pragma once

#include <span>
#include <string>

#include "posecast/access/grant.h"
#include "posecast/access/token_key.h"

namespace posecast {

absl::StatusOr<std::string> MintToken(const Grant& grant, const TokenKey& key);

// Any failure is UNAUTHENTICATED. Nothing is parsed before one of the keys is found to have signed it.
absl::StatusOr<Grant> ReadToken(const std::string& token, std::span<const TokenKey> keys, double now);

}  // namespace posecast
