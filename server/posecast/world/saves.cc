#include "posecast/world/saves.h"

#include "posecast/world/characters/character_data.h"
#include "posecast/world/rollback/world_data.h"

namespace posecast {
namespace {

// Deep-copies `from` into `to`, reusing the object that `to` already owns, if any.
template <typename Data>
void CopyPointee(const std::unique_ptr<Data>& from, std::unique_ptr<Data>& to) {
  if (from != nullptr && to != nullptr) {
    *to = *from;
  } else {
    to = from != nullptr ? std::make_unique<Data>(*from) : nullptr;
  }
}

}  // namespace

SavedCharacter::SavedCharacter() = default;
SavedCharacter::SavedCharacter(const SavedCharacter& other) { *this = other; }
SavedCharacter::SavedCharacter(SavedCharacter&& other) noexcept = default;
SavedCharacter& SavedCharacter::operator=(SavedCharacter&& other) noexcept = default;
SavedCharacter::~SavedCharacter() = default;

SavedCharacter& SavedCharacter::operator=(const SavedCharacter& other) {
  if (this != &other) CopyPointee(other.data_, data_);
  return *this;
}

SavedWorld::SavedWorld() = default;
SavedWorld::SavedWorld(const SavedWorld& other) { *this = other; }
SavedWorld::SavedWorld(SavedWorld&& other) noexcept = default;
SavedWorld& SavedWorld::operator=(SavedWorld&& other) noexcept = default;
SavedWorld::~SavedWorld() = default;

SavedWorld& SavedWorld::operator=(const SavedWorld& other) {
  if (this != &other) CopyPointee(other.data_, data_);
  tick = other.tick;
  return *this;
}

}  // namespace posecast
