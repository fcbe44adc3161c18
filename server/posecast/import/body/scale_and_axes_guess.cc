#include "posecast/import/body/scale_and_axes_guess.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "posecast/import/body/posture.h"
#include "posecast/import/model/pose_error.h"
#include "posecast/pose/portable_math.h"

namespace posecast {
namespace {

// The range of sizes, in metres across the joints, in which a skeleton needs no scale.
constexpr double kLargestLikely = 20;
constexpr double kSmallestLikely = 0.05;
// The metres from a person's ankles to their head.
constexpr double kUsualStature = 1.5;

// Returns the unit vector along the positive or negative X, Y or Z axis that is closest to `direction`.
glm::vec3 ClosestAxis(const glm::vec3& direction) {
  int longest = 0;
  for (int axis = 1; axis < 3; ++axis)
    longest = std::abs(direction[axis]) > std::abs(direction[longest]) ? axis : longest;
  glm::vec3 axis(0.0f);
  axis[longest] = direction[longest] < 0 ? -1 : 1;
  return axis;
}

// Formats a result of ClosestAxis() as a rig file writes it, such as "+z".
std::string AxisName(const glm::vec3& axis) {
  return {axis.x + axis.y + axis.z < 0 ? '-' : '+', static_cast<char>('x' + std::abs(axis.y + 2 * axis.z))};
}

// Returns the scale that makes a skeleton life-sized: a common unit conversion if one fits, or else a factor rounded to
// two significant digits. `stature` is the distance from feet to head, or 0 if that is not known.
double GuessScale(double extent, double stature) {
  if (extent >= kSmallestLikely && extent <= kLargestLikely) return 1;
  const double size = stature > 0 ? stature : extent;
  for (const double usual : {0.01, 0.001, 0.0254, 0.1, 100.0}) {
    if (size * usual > 0.5 * kUsualStature && size * usual < 1.45 * kUsualStature) return usual;
  }
  const double exact = kUsualStature / size;
  const double digit = std::pow(10, std::floor(std::log10(exact)) - 1);
  return std::round(exact / digit) * digit;
}

// A rig may have thousands of clips, and this many are enough to show how it stands.
constexpr size_t kMaxClipsExamined = 16;

// Returns the axis that the directions agree on, if there is one. Each direction is at most 1 long.
std::optional<glm::vec3> CommonAxis(std::span<const glm::vec3> directions) {
  const glm::vec3 sum = std::accumulate(directions.begin(), directions.end(), glm::vec3(0.0f));
  const glm::vec3 axis = ClosestAxis(sum);
  return glm::dot(sum, axis) > 0.85f * static_cast<float>(directions.size()) ? std::optional(axis) : std::nullopt;
}

// Returns the stances that show how the body usually stands. They are those of the upright clips, if the rest pose is
// upright too or they are at least half of the clips, and otherwise those of the other clips. A clip in which the body
// really lies down does not count. The rest pose's stance is returned only if no clip counts, because the rest pose may
// have any orientation as long as the clips are upright.
std::vector<Stance> UsualStances(const Rig& rig, const Posture& posture) {
  std::vector<Stance> stances;
  for (const RigClip& clip : std::span(rig.clips).first(std::min(rig.clips.size(), kMaxClipsExamined))) {
    const std::optional<Stance> stance = posture.StanceIn(clip);
    if (stance && (stance->is_upright() || posture.MayBeStandingWithUpAxis(*stance, ClosestAxis(stance->up))))
      stances.push_back(*stance);
  }
  const auto upright = std::ranges::count_if(stances, &Stance::is_upright);
  const bool is_upright = posture.AtRest().is_upright() ? upright > 0 : 2 * upright >= std::ssize(stances);
  std::erase_if(stances, [&](const Stance& stance) { return stance.is_upright() != is_upright; });
  if (stances.empty()) stances.push_back(posture.AtRest());
  return stances;
}

// Returns the axis that the character faces along, or nothing if the evidence is weak.
std::optional<glm::vec3> GuessForward(const Rig& rig, const Posture& posture, const Stance& usual,
                                      const glm::vec3& up) {
  const auto sign = static_cast<float>(posture.LeftRightNamingSign(up));
  const auto facing = [&](const Stance& stance) { return sign * glm::cross(stance.leftwards, up); };
  std::vector<glm::vec3> directions;
  bool has_gait = false;
  for (const RigClip& clip : std::span(rig.clips).first(std::min(rig.clips.size(), kMaxClipsExamined))) {
    const std::optional<Course> course = posture.CourseOf(clip, up);
    const std::optional<Stance> stance = posture.StanceIn(clip);
    if (course && course->direction && course->is_ahead == (sign > 0)) {
      directions.push_back(*course->direction);
      has_gait = true;
    } else if (stance && stance->is_upright() == usual.is_upright()) {
      directions.push_back(facing(*stance));
    }
  }
  if (sign == 0) return std::nullopt;
  // A fighter's stance is turned aside, so clips that go nowhere can only confirm the default.
  const std::optional<glm::vec3> clips_axis = CommonAxis(directions);
  if (clips_axis && (has_gait || clips_axis->z > 0)) return clips_axis;
  // Otherwise the rest pose decides, if it stands as the clips do.
  const Stance rest = posture.AtRest();
  return CommonAxis({{facing(glm::dot(rest.up, up) > 0.7f * glm::length(rest.up) ? rest : usual)}});
}

}  // namespace

ScaleAndAxes ScaleAndAxes::Guess(const Rig& rig) {
  const double extent = PoseError(rig.skeleton()).extent();
  const std::optional<Posture> posture = Posture::Of(rig);
  if (!posture) return {extent, GuessScale(extent, 0)};

  const Stance usual = Stance::MeanOf(UsualStances(rig, *posture));
  // A body is shorter when it strides or crouches than when it stands.
  ScaleAndAxes guess{extent,
                     GuessScale(extent, std::max(glm::length(usual.rise), glm::length(posture->AtRest().rise)))};
  glm::vec3 up(0, 1, 0);
  if (!usual.is_upright()) {
    // A body that would stand aslant, or on its tail, is more likely meant to be as low as it is.
    const std::optional<glm::vec3> axis = CommonAxis({{glm::normalize(usual.up)}});
    if (!axis || !posture->MayBeStandingWithUpAxis(usual, *axis) ||
        !posture->RestsOnFeet(ClosestAxis(posture->AtRest().up)))
      return guess;
    up = *axis;
    guess.up = AxisName(up);
  }
  const std::optional<glm::vec3> forward = GuessForward(rig, *posture, usual, up);
  // Sides are often named as seen from the front, so their names alone do not turn a character round.
  if (forward && guess.up.empty() && forward->z < 0 && !posture->HasFacingEvidence(up)) return guess;
  if (forward && (!guess.up.empty() || forward->z <= 0)) guess.forward = AxisName(*forward);
  return guess;
}

std::map<std::string, double> GaitHeadings(const Rig& rig) {
  std::map<std::string, double> headings;
  const std::optional<Posture> posture = Posture::Of(rig);
  if (!posture) return headings;
  const glm::vec3 up(0, 1, 0);
  const int sign = posture->LeftRightNamingSign(up);
  for (const RigClip& clip : rig.clips) {
    const std::optional<Course> course = posture->CourseOf(clip, up);
    if (course && course->direction && sign == (course->is_ahead ? 1 : -1))
      headings[clip.name] = glm::degrees(portable::Atan2(course->direction->x, course->direction->z));
  }
  return headings;
}

}  // namespace posecast
