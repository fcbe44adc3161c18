#include "posecast/import/conventions.h"

#include <algorithm>
#include <cmath>

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include "posecast/diagnostics/names.h"
#include "posecast/import/body_parts.h"
#include "posecast/import/pose_error.h"
#include "posecast/v1/rig.pb.h"

namespace posecast {
namespace {

// Metres across the joints.
constexpr double kLargestLikely = 20;
constexpr double kSmallestLikely = 0.05;
// From a person's ankles to their head.
constexpr double kUsualStature = 1.5;

glm::dvec3 ReadAxis(std::string text, std::string_view key, const Source& source, Diagnostics& diagnostics) {
  const double sign = text.starts_with('-') ? -1 : 1;
  const std::string letter =
      absl::AsciiStrToLower(text.starts_with('-') || text.starts_with('+') ? text.substr(1) : text);
  if (letter != "x" && letter != "y" && letter != "z")
    diagnostics.Error(source[key],
                      fmt::format("'{}' must be one of +x, -x, +y, -y, +z and -z, not {}", key, Quoted(text)));
  return sign * glm::dvec3(letter == "x", letter == "y", letter == "z");
}

glm::vec3 NearestAxis(const glm::vec3& direction) {
  int longest = 0;
  for (int axis = 1; axis < 3; ++axis)
    longest = std::abs(direction[axis]) > std::abs(direction[longest]) ? axis : longest;
  glm::vec3 axis(0.0f);
  axis[longest] = direction[longest] < 0 ? -1 : 1;
  return axis;
}

std::string AxisName(const glm::vec3& axis) {
  return {axis.x + axis.y + axis.z < 0 ? '-' : '+', static_cast<char>('x' + std::abs(axis.y + 2 * axis.z))};
}

double ScaleFor(double extent, double stature) {
  if (extent >= kSmallestLikely && extent <= kLargestLikely) return 1;
  const double size = stature > 0 ? stature : extent;
  for (const double usual : {0.01, 0.001, 0.0254, 0.1, 100.0}) {
    if (size * usual > 0.5 * kUsualStature && size * usual < 1.45 * kUsualStature) return usual;
  }
  const double exact = kUsualStature / size;
  const double digit = std::pow(10, std::floor(std::log10(exact)) - 1);
  return std::round(exact / digit) * digit;
}

// The rest pose, and the first frames of some clips. A skeleton may rest in any way, as long as it plays upright.
std::vector<std::vector<glm::mat4>> FirstPoses(const Rig& rig) {
  const Skeleton& skeleton = rig.skeleton();
  std::vector<std::vector<glm::mat4>> poses;
  std::vector<Transform> local(skeleton.rest_pose().begin(), skeleton.rest_pose().end());
  ToModelSpace(skeleton, local, poses.emplace_back(skeleton.size()));
  for (const RigClip& clip : std::span(rig.clips).first(std::min<size_t>(rig.clips.size(), 16))) {
    for (int joint = 0; joint < skeleton.size(); ++joint) local[joint] = clip.keys->Key(skeleton, 0, joint);
    ToModelSpace(skeleton, local, poses.emplace_back(skeleton.size()));
  }
  return poses;
}

}  // namespace

SpaceChange ReadConventions(const v1::Rig& message, const Source& source, Diagnostics& diagnostics) {
  const int errors_before = diagnostics.error_count();
  const double scale = message.has_scale() ? message.scale() : 1;
  if (!(scale >= 1e-6 && scale <= 1e6))
    diagnostics.Error(source["scale"], "'scale' must be from 0.000001 to a million");
  const glm::dvec3 up = ReadAxis(message.has_up() ? message.up() : "y", "up", source, diagnostics);
  glm::dvec3 forward = up.z != 0 ? glm::dvec3(0, -up.z, 0) : glm::dvec3(0, 0, 1);
  if (message.has_forward()) forward = ReadAxis(message.forward(), "forward", source, diagnostics);
  if (glm::dot(up, forward) != 0) diagnostics.Error(source["forward"], "'forward' and 'up' must be different axes");
  if (diagnostics.error_count() > errors_before) return {};
  const glm::dvec3 left = glm::cross(up, forward) * (message.handedness() == v1::HANDEDNESS_LEFT ? -1.0 : 1.0);
  return {glm::transpose(glm::dmat3(left, up, forward)), scale, 1 / scale};
}

Conventions Conventions::GuessedFrom(const Rig& rig) {
  const double extent = PoseError(rig.skeleton()).extent();
  const BodyParts parts = BodyParts::Of(rig.skeleton());
  if (!parts.has_feet() || parts.head == kNoJoint) return {extent, ScaleFor(extent, 0)};

  glm::vec3 rise(0.0f);
  glm::vec3 leftwards(0.0f);
  const std::vector<std::vector<glm::mat4>> poses = FirstPoses(rig);
  const auto thigh_of = [&](int joint) {
    const auto above = [&](int below) { return rig.skeleton()[below].parent; };
    while (above(joint) != parts.hips && above(above(joint)) != parts.hips) joint = above(joint);
    return joint;
  };
  for (const std::vector<glm::mat4>& pose : poses) {
    rise += glm::vec3(pose[parts.head][3] - (pose[parts.feet[0]][3] + pose[parts.feet[1]][3]) / 2.0f) /
            static_cast<float>(poses.size());
    leftwards += glm::vec3(pose[thigh_of(parts.feet[0])][3] - pose[thigh_of(parts.feet[1])][3]);
  }
  // An animal's head is more ahead of its feet than above them.
  const bool is_upright = rise.y >= 0.25f * glm::length(rise);
  const glm::vec3 up = is_upright ? glm::vec3(0, 1, 0) : NearestAxis(rise);
  const glm::vec3 ahead = glm::cross(leftwards, up);
  const glm::vec3 forward = glm::length(ahead) > 0 ? NearestAxis(ahead) : glm::vec3(0.0f);

  Conventions guess{extent, ScaleFor(extent, glm::length(rise))};
  if (!is_upright) guess.up = AxisName(up);
  if (glm::length(forward) > 0 && (!is_upright || forward.z <= 0)) guess.forward = AxisName(forward);
  return guess;
}

void AdviseOnConventions(const Rig& rig, const v1::Rig& message, const Source& source, Diagnostics& diagnostics) {
  const auto [metres, scale, up, forward] = Conventions::GuessedFrom(rig);
  if (scale != 1 && !message.has_scale()) {
    diagnostics.Advise(
        source,
        fmt::format(
            R"(the character is {:.3g} m across, which looks {:.3g} times too {}; give its rig "scale": {:g}, or 1 if that is its size)",
            metres, std::max(scale, 1 / scale), scale < 1 ? "large" : "small", scale));
  }
  if (message.has_up() || message.has_forward()) return;
  if (!up.empty()) {
    diagnostics.Advise(source, fmt::format(R"(the character {}, with its head towards {}; give its rig "up": "{}")",
                                           up == "-y" ? "is upside down" : "lies on its side", up, up));
  } else if (!forward.empty()) {
    diagnostics.Advise(
        source,
        fmt::format(R"(the character seems to face {}, and not +z; give its rig "forward": "{}")", forward, forward));
  }
}

}  // namespace posecast
