// What a graph may ask for. docs/limits.md lists these for users.
#pragma once

#include <algorithm>

namespace posecast::graph {

inline constexpr int kMaxNodes = 60'000;  // With states, and with every use of a child graph counted.
// Of all that the compiler goes through: about 1 for each transition, layer, event and four characters of expression.
inline constexpr size_t kMaxSize = 1'000'000;
inline constexpr int kMaxNodeDepth = 100;
inline constexpr int kMaxChildDepth = 16;
inline constexpr int kMaxEventTypes = 4'000'000;  // Of all the clips and states in it.
inline constexpr int kMaxSlots = 64;
inline constexpr int kMaxStates = 4096;  // In one machine.
inline constexpr int kMaxTransitions = 16'384;
inline constexpr int kMaxParameters = 4096;  // With values, in one file.
inline constexpr int kMaxValues = 250'000;   // With parameters, and with every use of a child graph or group counted.
inline constexpr int kMaxBlendPoints = 128;
inline constexpr int kMaxOptions = 4096;         // Of a selector.
inline constexpr int kMaxChain = 32;             // Joints of a look_at, and feet.
inline constexpr int kMaxExpressionDepth = 100;  // Through the values that it uses, too.
inline constexpr int kMaxExpressionLength = 65'536;
inline constexpr int kMaxFades = 12;           // States that one machine mixes at once.
inline constexpr int kMaxEventsInTick = 1024;  // Of one character.
inline constexpr double kMaxRate = 100;
inline constexpr double kMaxSpeed = 1000;
inline constexpr double kMaxScale = 1000;
inline constexpr double kMaxLoopsInTick = 256;
inline constexpr double kMaxSeconds = 1e6;
inline constexpr double kMaxCoordinate = 1e9;  // Of a blend point.

// A clamp that also takes NaN, which an expression can reach by overflow, to the lowest value.
constexpr double Bounded(double value, double lowest, double highest) {
  return value > lowest ? std::min(value, highest) : lowest;
}

}  // namespace posecast::graph
