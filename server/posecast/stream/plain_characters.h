#pragma once

#include <string>
#include <vector>

#include "posecast/world/world.h"

namespace posecast {

// Characters in the plain encoding. Each is a serialized v1::Frame that holds only it, and joining such bytes merges
// them; so a character is encoded once a tick, however many subscribers watch it.
class PlainCharacters {
 public:
  PlainCharacters(const World& world, const WorldOptions& options) : world_(world), options_(options) {}

  void Want(size_t place);
  void EncodeWanted();
  const std::string& operator[](size_t place) const { return characters_[place].bytes; }

  // The world's ticks are no longer those that it has seen.
  void Forget() { characters_.clear(); }

 private:
  struct Encoded {
    uint64_t tick = 0;  // No character is there on tick 0.
    std::string bytes;
  };

  const World& world_;
  const WorldOptions& options_;
  std::vector<Encoded> characters_;  // By place.
  std::vector<size_t> wanted_;
};

}  // namespace posecast
