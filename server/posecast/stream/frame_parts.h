#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "posecast/world/world.h"

namespace posecast {

// The pieces that one tick's frames are made of. Each is a serialized v1::Frame that holds one thing, and joining
// such bytes merges them; so a character is encoded once, however many subscribers watch it.
class FrameParts {
 public:
  explicit FrameParts(const World& world) : world_(world) {}

  // Once a tick, before event() is used.
  void EncodeEvents();
  // Poses and encodes those not encoded yet on this tick. These are places in World::characters().
  void EncodeCharacters(std::span<const uint32_t> places);

  std::string Header() const;
  const std::string& character(uint32_t place) const { return characters_[place].bytes; }
  const Rig& rig(uint32_t place) const { return *characters_[place].rig; }
  // One for each of World::events().
  const std::string& event(size_t index) const { return events_[index]; }
  static std::string Describe(const Rig& rig);

 private:
  struct Encoded {
    uint64_t tick = 0;  // No character is there on tick 0.
    const Rig* rig = nullptr;
    std::string bytes;
  };

  const World& world_;
  std::vector<Encoded> characters_;
  std::vector<std::string> events_;
};

}  // namespace posecast
