// Who sees whom, and in what detail.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <glm/vec3.hpp>

#include "posecast/wire/event.h"

namespace posecast {

enum class Encoding : uint8_t {
  kPlain = 1,  // Floats.
  kPoses,      // Compressed poses, in tiers.
  kRecipes,    // Smaller still, for a client that downloads the clips and computes the poses.
};

// A level of detail of a world's streams.
struct Tier {
  double error = 0.001;   // How far a joint, or a point around it, may be from where it should: metres in model space.
  double drop_below = 0;  // Joints whose part of the body is shorter than this many metres stay at rest.
  uint32_t every = 1;     // A character is updated in one of this many frames.
};

inline std::vector<Tier> DefaultTiers() { return {{0.001}, {0.005}, {0.02}, {0.02, 0.15, 2}, {0.02, 0.15, 3}}; }

// Whom a subscriber sees. With neither `characters` nor a `radius`, everyone.
struct Interest {
  std::optional<std::vector<CharacterId>> characters;
  std::optional<double> radius;  // Also those this near the centre. They stay until they are a tenth further.
  uint32_t nearest = 0;          // Of those, at most this many: the nearest. 0 is any number.

  // The centre is this character while it is there, else `centre`. With neither, and no radius, all are near.
  CharacterId around = 0;
  std::optional<glm::dvec3> centre;
  std::vector<double> tier_distances;  // Past each, the next tier. Default: 15 and 40 m.
  uint32_t finest_tier = 0;            // No character is in a tier before this one.

  double bytes_per_second = 0;  // Kept by coarsening the furthest first. 0 is no limit.

  bool operator==(const Interest&) const = default;
};

// The game server's say in what a subscriber sees. A character that follows another is shown or hidden with it.
struct ViewRule {
  std::optional<Interest> interest;              // Replaces the subscriber's own.
  std::optional<std::vector<CharacterId>> only;  // It sees nobody but these,
  std::vector<CharacterId> hidden;               // and never these.
  std::vector<CharacterId> owned;                // Its frames carry the whole state of these, for prediction.

  bool operator==(const ViewRule&) const = default;
};

// Where an earlier stream left off.
struct Resume {
  uint64_t world_id = 0;
  uint64_t tick = 0;                    // Of its last frame,
  std::vector<CharacterId> characters;  // and who was in view then.
};

struct Subscription {
  Interest interest;
  Encoding encoding = Encoding::kPoses;
  double send_rate = 0;  // Frames a second, rounded to a whole number of ticks between them. 0 is the tick rate.
  std::string name;      // What the game server calls this subscriber in its rules.
  std::optional<Resume> resume;
};

}  // namespace posecast
