// Maps hashes back to strings, for graph parameters of type id, which store only the hash of their string.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "posecast/wire/command.h"

namespace posecast::world_internal {

// Remembers the strings that game code has given to id parameters. A character's state holds only their hashes, but
// queries, streams and snapshots show the names. Only the world's thread changes it.
class IdNames {
 public:
  // Remembers the value if it is a string, unless the table is full.
  void Remember(const Value& value);
  // Returns the remembered string that hashes to `hash`, or else '#' and the hash in hexadecimal.
  std::string NameOf(uint64_t hash) const;

 private:
  std::map<uint64_t, std::string> names_;
};

}  // namespace posecast::world_internal
