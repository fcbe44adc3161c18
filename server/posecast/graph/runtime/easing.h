// The easing curves that fades and the expression language share.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace posecast::graph {

// An easing curve. The enumerators line up with kEaseKeywords, and with Ease in graph.proto.
enum class Ease : uint8_t { kLinear, kIn, kOut, kInOut, kInCubic, kOutCubic, kInOutCubic };

// The curve of an inertial fade. It is flat at both ends, so that the fade adds no velocity of its own there.
inline constexpr Ease kInertialEase = Ease::kInOut;

// The names of the curves in expressions.
inline constexpr std::array<std::string_view, 7> kEaseKeywords = {"linear",   "in",        "out",         "in_out",
                                                                  "in_cubic", "out_cubic", "in_out_cubic"};

// Evaluates the easing curve `ease` at `t`. Both `t` and the result go from 0 to 1.
constexpr double Eased(Ease ease, double t) {
  const double left = 1 - t;
  switch (ease) {
    case Ease::kLinear:
      break;
    case Ease::kIn:
      return t * t;
    case Ease::kOut:
      return 1 - left * left;
    case Ease::kInOut:
      return t * t * (3 - 2 * t);
    case Ease::kInCubic:
      return t * t * t;
    case Ease::kOutCubic:
      return 1 - left * left * left;
    case Ease::kInOutCubic:
      return t < 0.5 ? 4 * t * t * t : 1 - 4 * left * left * left;
  }
  return t;
}

}  // namespace posecast::graph
