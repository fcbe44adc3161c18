// A long run of one character with fixed expected (pinned) hashes, to test that every machine and compiler computes the
// same bits.
#pragma once

#include <cstdint>
#include <vector>

#include "posecast/wire/command.h"
#include "support/graphs/puppet.h"

namespace posecast::test {

// A folder with a graph for the puppet (the test rig of puppet.h). The graph uses as many features as a game's hero
// would.
class PinnedFolder : public PuppetFolder {
 public:
  PinnedFolder();
};

// A folder with a graph that takes the same commands, and warps, fades inertially, locks its feet and aims.
class PinnedMovesFolder : public PuppetFolder {
 public:
  PinnedMovesFolder();
};

// Returns the character's commands for `tick`. They are bit-identical on every machine.
std::vector<Command> PinnedInput(uint64_t tick);

// The run's length, and the character's hash halfway through it and at its end. The character has seed 1, exists from
// tick 1, and gets the input of each later tick.
inline constexpr uint64_t kPinnedTicks = 10'000;
inline constexpr uint64_t kPinnedHalfWay = 0x4ed6c6022a0d4d70;
inline constexpr uint64_t kPinnedAtEnd = 0x898c06de1d164141;
// The same two hashes for the graph of PinnedMovesFolder.
inline constexpr uint64_t kPinnedMovesHalfWay = 0x9e38eb94f398022e;
inline constexpr uint64_t kPinnedMovesAtEnd = 0x35d1c15d58812908;

}  // namespace posecast::test
