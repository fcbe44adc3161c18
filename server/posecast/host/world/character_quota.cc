#include "posecast/host/world/character_quota.h"

#include <fmt/core.h>

namespace posecast {
namespace {

// Counts a refusal in the metrics, and returns the RESOURCE_EXHAUSTED error for it.
absl::Status TooManyCharacters(ServerContext& context) {
  return context.metrics.Refuse(
      Limit::kCharacters, fmt::format("the server would pass its limit of {} characters", context.limits.characters));
}

}  // namespace

absl::Status CharacterQuota::CheckRoom(ServerContext& context, size_t count) {
  return context.characters + count <= context.limits.characters ? absl::OkStatus() : TooManyCharacters(context);
}

absl::Status CharacterQuota::Reserve(size_t count) {
  return lease_.TryAdd(count, context_.limits.characters) ? absl::OkStatus() : TooManyCharacters(context_);
}

}  // namespace posecast
