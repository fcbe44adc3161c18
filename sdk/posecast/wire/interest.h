// The options of streams: which characters a subscriber sees, in what detail, and in which encoding.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <glm/vec3.hpp>

#include "posecast/wire/event.h"

namespace posecast {

// How a stream sends poses.
enum class Encoding : uint8_t {
  kPlain = 1,  // Uncompressed floats.
  kPoses,      // Compressed poses, in tiers.
  kRecipes,    // Recipes, which are smaller still. The client downloads the clips and computes the poses.
};

// A level of detail of a world's streams.
struct Tier {
  // How far a joint, or a point around it, may be from where it should be, in metres in model space.
  double error = 0.001;
  double drop_below = 0;  // Joints whose body part is shorter than this, in metres, stay at rest.
  uint32_t every = 1;     // A character is updated once in this many frames.
};

// Returns the tiers of a world whose options give none, finest first.
inline std::vector<Tier> DefaultTiers() { return {{0.001}, {0.005}, {0.02}, {0.02, 0.15, 2}, {0.02, 0.15, 3}}; }

// Says which characters a subscriber asks to see. With neither `characters` nor a `radius`, it asks for all of them.
struct Interest {
  std::optional<std::vector<CharacterId>> characters;  // Characters to see wherever they are.
  // Also shows the characters within this many metres of the centre. They stay in view until they are a tenth further.
  std::optional<double> radius;
  uint32_t nearest = 0;  // Limits the characters in the radius to this many, nearest first. 0 is no limit.

  // The centre is the character `around` while that exists, and otherwise `centre`. With neither of them, and no
  // radius, every character counts as near.
  CharacterId around = 0;
  std::optional<glm::dvec3> centre;
  // Distances from the centre, in metres. Past each one, characters are in the next tier. The default is 15 and 40.
  std::vector<double> tier_distances;
  uint32_t finest_tier = 0;  // No character is in a finer tier than this.

  // A bandwidth limit, which the server meets by lowering the detail of the furthest characters first. 0 is no limit.
  double bytes_per_second = 0;

  bool operator==(const Interest&) const = default;
};

// The limits that the game server puts on what one subscriber sees. A character that follows another is shown or hidden
// with it.
struct ViewRule {
  std::optional<Interest> interest;              // An interest that replaces the subscriber's own.
  std::optional<std::vector<CharacterId>> only;  // If set, the subscriber sees no characters but these.
  std::vector<CharacterId> hidden;               // The subscriber never sees these.
  std::vector<CharacterId> owned;                // Its frames carry the whole state of these, for prediction.

  bool operator==(const ViewRule&) const = default;
};

// Where an earlier stream left off, so that a new subscription can continue from there.
struct Resume {
  uint64_t world_id = 0;
  uint64_t tick = 0;                    // The tick of that stream's last frame.
  std::vector<CharacterId> characters;  // The characters that were in view in that frame.
};

// All that a client asks for when it starts a stream.
struct Subscription {
  Interest interest;
  Encoding encoding = Encoding::kPoses;
  double send_rate = 0;  // Frames a second, rounded to a whole number of ticks between them. 0 is the tick rate.
  std::string name;      // What the game server calls this subscriber in its rules.
  std::optional<Resume> resume;
  // The newest recipe version that the client can decode: the kRecipeVersion of its release, from pose/recipe.h. A
  // stream of recipes that would need a newer one ends with FAILED_PRECONDITION. Other encodings ignore this.
  uint32_t recipe_version = 1;
  bool sliced = false;  // Asks for frames in slices that each fit in a datagram. The plain encoding ignores this.
  bool morphs = false;  // Says that the client can decode the weights of morph targets, as a FrameDecoder can.
};

}  // namespace posecast
