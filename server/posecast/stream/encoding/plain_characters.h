// Serializes characters for the plain encoding, in which frames are ordinary protobuf messages with no delta
// compression.
#pragma once

#include <string>
#include <vector>

#include "posecast/base/assert.h"
#include "posecast/world/world_view.h"

namespace posecast {

// A per-tick cache of serialized characters. Each entry is a v1::Frame that holds only one character. Concatenating
// serialized messages merges them, so a character is encoded once a tick, however many subscribers watch it. Every
// `index` is an index into World::characters().
class PlainCharacters {
 public:
  PlainCharacters(const WorldView& world, const WorldOptions& options) : world_(world), options_(options) {}

  // Queues the character at `index` for the next EncodeWanted, unless it has been requested on this tick already.
  void Want(size_t index);
  // Poses and serializes all the characters that Want has queued.
  void EncodeWanted();
  // Returns the serialized character at `index`. Want and then EncodeWanted must have been called on this tick.
  const std::string& operator[](size_t index) const {
    POSECAST_ASSERT(characters_[index].tick == world_.tick() && wanted_.empty());
    return characters_[index].bytes;
  }

  // Clears the cache. Call it after the world has been restored, since tick numbers may then repeat.
  void Invalidate() { characters_.clear(); }

 private:
  // The cache entry of one character.
  struct Encoded {
    uint64_t tick = 0;  // The tick of the last Want. No character exists on tick 0.
    std::string bytes;
  };

  const WorldView& world_;
  const WorldOptions& options_;
  std::vector<Encoded> characters_;
  std::vector<size_t> wanted_;  // The indices that are queued for EncodeWanted.
};

}  // namespace posecast
