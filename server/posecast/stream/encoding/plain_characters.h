// Encodes characters for the plain encoding.
#pragma once

#include <string>
#include <vector>

#include "posecast/base/assert.h"
#include "posecast/world/world_view.h"

namespace posecast {

// Holds each wanted character as a serialized v1::Frame that has only that character. Joining such bytes merges the
// messages, so a character is encoded once a tick, however many subscribers watch it. Indices are those of
// World::characters().
class PlainCharacters {
 public:
  PlainCharacters(const WorldView& world, const WorldOptions& options) : world_(world), options_(options) {}

  // Asks for the character to be encoded for this tick, once EncodeWanted has run.
  void Want(size_t index);
  void EncodeWanted();
  // Returns the bytes of a character that has been wanted and encoded on this tick.
  const std::string& operator[](size_t index) const {
    POSECAST_ASSERT(characters_[index].tick == world_.tick() && wanted_.empty());
    return characters_[index].bytes;
  }

  // Drops all that is encoded. Call it when the world has been restored, since a tick's number may then come again.
  void Invalidate() { characters_.clear(); }

 private:
  struct Encoded {
    uint64_t tick = 0;  // The tick that was last asked for. No character exists on tick 0.
    std::string bytes;
  };

  const WorldView& world_;
  const WorldOptions& options_;
  std::vector<Encoded> characters_;
  std::vector<size_t> wanted_;
};

}  // namespace posecast
