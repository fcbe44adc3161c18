#include "posecast/world/characters/id_names.h"

#include <fmt/core.h>

#include "posecast/base/hash.h"

namespace posecast::world_internal {

void IdNames::Remember(const Value& value) {
  constexpr size_t kMaxNames = 65'536;
  const auto* name = std::get_if<std::string>(&value);
  if (name != nullptr && names_.size() < kMaxNames) names_.try_emplace(Hash(*name), *name);
}

std::string IdNames::NameOf(uint64_t hash) const {
  const auto known = names_.find(hash);
  return known != names_.end() ? known->second : fmt::format("#{:016x}", hash);
}

}  // namespace posecast::world_internal
