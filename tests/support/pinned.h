#pragma once

#include <cstdint>
#include <vector>

#include "posecast/wire/command.h"
#include "support/puppet.h"

namespace posecast::test {

// A hero-like graph for the puppet, and input for it that has the same bits everywhere.
class PinnedFolder : public PuppetFolder {
 public:
  PinnedFolder();
};

std::vector<Command> PinnedInput(uint64_t tick);

// The character has seed 1, is there from tick 1, and gets each later tick's input.
inline constexpr uint64_t kPinnedTicks = 10'000;
inline constexpr uint64_t kPinnedHalfWay = 0x4ed6c6022a0d4d70;
inline constexpr uint64_t kPinnedAtEnd = 0x898c06de1d164141;

}  // namespace posecast::test
