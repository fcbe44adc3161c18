// The values that World::Save fills and World::Restore takes. They are opaque, and can be copied and moved.
#pragma once

#include <cstdint>
#include <memory>

namespace posecast {

struct CharacterData;
struct WorldData;

// One character's whole state at the end of a tick. It keeps alive the versions of the graphs that the character ran.
class SavedCharacter {
 public:
  SavedCharacter(const SavedCharacter& other);
  SavedCharacter(SavedCharacter&& other) noexcept;
  SavedCharacter& operator=(const SavedCharacter& other);
  SavedCharacter& operator=(SavedCharacter&& other) noexcept;
  ~SavedCharacter();

 private:
  friend class World;

  SavedCharacter();

  std::unique_ptr<CharacterData> data_;  // Null once it has been moved from.
};

// A world's whole state at the end of a tick. It keeps alive the versions of the graphs that its characters ran. Until
// something is saved into it, it stands for an empty world at tick 0.
class SavedWorld {
 public:
  SavedWorld();
  SavedWorld(const SavedWorld& other);
  SavedWorld(SavedWorld&& other) noexcept;
  SavedWorld& operator=(const SavedWorld& other);
  SavedWorld& operator=(SavedWorld&& other) noexcept;
  ~SavedWorld();

  // The tick that was saved. World::Save sets it for the caller to read, and World::Restore does not look at it.
  uint64_t tick = 0;

 private:
  friend class World;

  std::unique_ptr<WorldData> data_;  // Null until the first save, and once it has been moved from.
};

}  // namespace posecast
