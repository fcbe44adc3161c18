// The limits on what a graph may ask for. docs/limits.md lists them for users.
#pragma once

#include <algorithm>

namespace posecast::graph {

inline constexpr int kMaxNodes = 60'000;  // States count too, and so does every use of a child graph.
// The limit on a graph's total size, which bounds the compiler's work. Each transition, layer and event counts as about
// 1, and so do every four characters of an expression.
inline constexpr size_t kMaxSize = 1'000'000;
inline constexpr int kMaxNodeDepth = 100;
inline constexpr int kMaxChildDepth = 16;         // The nesting of child graphs.
inline constexpr int kMaxEventTypes = 4'000'000;  // The events of all a graph's clips and states.
inline constexpr int kMaxSlots = 64;
inline constexpr int kMaxStates = 4096;         // The states in one machine.
inline constexpr int kMaxTransitions = 16'384;  // The transitions in one machine.
inline constexpr int kMaxParameters = 4096;     // The parameters and values in one file.
inline constexpr int kMaxValues = 250'000;      // The parameters and values in all uses of child graphs and groups.
inline constexpr int kMaxBlendPoints = 128;
inline constexpr int kMaxOptions = 4096;         // The options of one selector.
inline constexpr int kMaxExpressionDepth = 100;  // The depth includes that of the values which an expression uses.
inline constexpr int kMaxExpressionLength = 65'536;
inline constexpr int kMaxFades = 12;                // The states that one machine mixes at once.
inline constexpr int kMaxEventsInTick = 1024;       // The events that one character delivers in a tick.
inline constexpr double kMaxRate = 100;             // A character's playback rate.
inline constexpr double kMaxSpeed = 1000;           // A node's speed.
inline constexpr double kMinCharacterScale = 0.01;  // A character's size, relative to its rig's.
inline constexpr double kMaxCharacterScale = 100;
inline constexpr double kMaxMorphWeight = 100;  // The weight that a graph gives a morph target, either way from 0.
inline constexpr double kMaxScale = 1000;       // The factor by which a transform node scales a joint.
// The most times that a clip or a sync group can loop in one tick.
inline constexpr double kMaxLoopsInTick = 256;
inline constexpr double kMaxSeconds = 1e6;     // Any time or duration, such as a fade's.
inline constexpr double kMaxCoordinate = 1e9;  // A coordinate of a blend point.

// Clamps `value` between `lowest` and `highest`. NaN, which an expression can reach by overflow, becomes `lowest`.
constexpr double Bounded(double value, double lowest, double highest) {
  return value > lowest ? std::min(value, highest) : lowest;
}

}  // namespace posecast::graph
