#include "posecast/graph/nodes/locomotion/warp_goal.h"

#include <algorithm>

#include <absl/strings/ascii.h>

#include "posecast/pose/portable_math.h"
#include "posecast/rig/references.h"
#include "posecast/v1/graph.pb.h"

namespace posecast::graph {
namespace {

// A line over the ground that is shorter than this many metres has no direction.
constexpr double kShortestLine = 0.01;

double LengthOverGround(const glm::dvec3& line) { return glm::length(glm::dvec2(line.x, line.z)); }

// Returns the yaw of `line`, or `otherwise` if it has no direction.
double YawOf(const glm::dvec3& line, double otherwise) {
  return LengthOverGround(line) >= kShortestLine ? portable::Atan2(line.x, line.z) : otherwise;
}

}  // namespace

WarpRules::WarpRules(const v1::WarpNode& message, const NodeCompiler& compiler)
    : faces_(message.face()),
      max_stretch_(compiler.Setting("max_stretch", message.has_max_stretch(), message.max_stretch(), kMaxDistance)),
      max_turn_(glm::radians(compiler.Setting("max_turn", message.has_max_turn(), message.max_turn(), 180))) {
  const std::string letters = absl::AsciiStrToLower(message.has_axes() ? message.axes() : "xyz");
  for (int axis = 0; axis < 3; ++axis) axes_[axis] = letters.find("xyz"[axis]) != std::string::npos ? 1 : 0;
  if (letters.find_first_not_of("xyz") != std::string::npos)
    compiler.Error(compiler["axes"], R"('axes' takes some of the letters x, y and z, such as "xz")");
}

double WarpRules::Limited(double wanted, double own) const {
  return own + std::clamp(portable::Wrap(wanted - own), -max_turn_, max_turn_);
}

// Twice the stretched move is enough to turn the clip's own motion right round.
double WarpRules::MostCorrection(const Motion& own, double fraction) const {
  return 2 * (glm::length(own.travel()) + max_stretch_) * std::max(fraction, 0.0);
}

// All of this is in the character's space as the window opened. A target that is beyond the limit on the turn is
// replaced by the nearest point within it.
WarpRequest WarpRules::Request(const Placement& start, const Motion& own, const WarpAim& aim) const {
  const glm::dquat to_start = glm::conjugate(start.rotation);
  const glm::dvec3 line = to_start * (aim.target - start.position);
  const double own_yaw = YawOf(own.travel(), 0);
  const double wanted_yaw = YawOf(line, own_yaw);
  const double yaw = Limited(wanted_yaw, own_yaw);
  const double distance = LengthOverGround(line) * portable::SinCos(wanted_yaw - yaw).cosine - aim.stop_short;

  const bool has_facing = LengthOverGround(aim.facing) >= kShortestLine;
  const glm::dvec3 ahead = has_facing ? to_start * aim.facing : line;
  const double heading = has_facing || faces_ ? Limited(YawOf(ahead, own.turn), own.turn) : own.turn;

  glm::dvec3 travel = Motion{.z = std::max(distance, 0.0), .y = line.y}.Turned(yaw).travel() -
                      Motion::Along(aim.socket).Turned(heading).travel();
  const double furthest = glm::length(own.travel() * axes_) + max_stretch_;
  if (const double length = glm::length(travel * axes_); length > furthest) travel *= furthest / length;

  WarpRequest request{.goal = start.position + start.rotation * travel, .frame = start.rotation, .axes = axes_};
  if (has_facing || faces_) request.facing = start.rotation * Motion{.z = 1}.Turned(heading).travel();
  return request;
}

}  // namespace posecast::graph
