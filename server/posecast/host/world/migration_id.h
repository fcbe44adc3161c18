// The identity that a world keeps when it migrates from one server to another.
#pragma once

#include <cstdint>

namespace posecast {

// Identifies one migration of one world, even among worlds of the same name. It is the idempotency key of an import, so
// an import that is sent twice applies once. It is stored as a v1::Passport.
struct MigrationId {
  // Returns the id that the world has after one more migration.
  MigrationId Next() const { return {world, moves + 1}; }

  bool operator==(const MigrationId&) const = default;

  uint64_t world = 0;  // A random number, which stays the same for all of the world's life.
  uint64_t moves = 0;  // How many times the world has been exported.
};

}  // namespace posecast
