// Limits on what one world holds and does. docs/limits.md lists them for users.
#pragma once

#include <cstddef>

namespace posecast {

// The most characters in one world.
inline constexpr size_t kMaxCharacters = 1'000'000;
// The most weapons that one character can wield.
inline constexpr size_t kMaxWeapons = 16;
// The most hit tests that all weapon sweeps may make in one tick. Each sampled position of a blade counts as one, and
// so does each character that the blade comes near.
inline constexpr size_t kMaxSweepTests = 200'000;
// The most commands that can wait for one character's next tick.
inline constexpr size_t kMaxWaitingCommands = 4096;

}  // namespace posecast
