// The values that game code sets on a character apart from its graph, and the hash of both together. A world and a
// predicting client share these, so that their hashes agree.
#pragma once

#include <cstdint>
#include <type_traits>

#include "posecast/base/hash.h"
#include "posecast/graph/instance/instance.h"

namespace posecast {

// These are hashed as raw bytes, so the struct must have no padding.
struct Traits {
  uint64_t game_id = 0;              // The game's own id for the character.
  uint64_t input = 0;                // The id of the last player input that was applied (see MarkInput).
  uint32_t groups = 1;               // The bits that hit filters test.
  uint32_t applies_root_motion = 1;  // 0 or 1.
};
static_assert(std::has_unique_object_representations_v<Traits>);

// Returns the digest of a character's graph state and traits. For a character without weapons, its value is the hash
// that World::Hash reports.
inline Digest DigestOf(const graph::Instance& instance, const Traits& traits,
                       graph::HashScheme scheme = graph::kHashScheme) {
  Digest digest;
  digest.Add(instance.program().id);
  if (scheme == graph::kHashScheme) {
    digest.AddBytes(instance.block());
  } else {
    digest.AddBytes(instance.BlockAsOf(scheme));
  }
  digest.Add(traits);
  if (scheme >= graph::HashScheme::kWithWeapons && !instance.arcs().empty())
    digest.AddBytes(std::as_bytes(instance.arcs()));
  if (instance.scale() != 1) digest.Add(instance.scale());
  return digest;
}

}  // namespace posecast
