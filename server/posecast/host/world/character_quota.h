// Enforces the server's limit on the characters of all its worlds together.
#pragma once

#include <cstddef>

#include <absl/status/status.h>

#include "posecast/host/quota_lease.h"
#include "posecast/host/server_context.h"

namespace posecast {

// One world's part of the server's limit on characters. Only the world's thread may use an instance.
class CharacterQuota {
 public:
  explicit CharacterQuota(ServerContext& context) : context_(context), lease_(context.characters) {}

  // Fails with RESOURCE_EXHAUSTED unless the server has room for `count` more characters. Reserves nothing.
  static absl::Status CheckRoom(ServerContext& context, size_t count);

  // Reserves room for `count` more characters, or fails with RESOURCE_EXHAUSTED.
  absl::Status Reserve(size_t count);
  // Records how many characters the world really has, which gives back whatever was reserved and not used.
  void Set(size_t population) { lease_.Set(population); }

 private:
  ServerContext& context_;
  QuotaLease lease_;  // This world's share of the server's character count.
};

}  // namespace posecast
