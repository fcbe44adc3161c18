#include "posecast/import/body/conventions.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include "posecast/diagnostics/names.h"
#include "posecast/import/body/posture.h"
#include "posecast/import/model/pose_error.h"
#include "posecast/rig/portable_math.h"
#include "posecast/v1/rig.pb.h"

namespace posecast {
namespace {

// Metres across the joints.
constexpr double kLargestLikely = 20;
constexpr double kSmallestLikely = 0.05;
// From a person's ankles to their head.
constexpr double kUsualStature = 1.5;

glm::dvec3 ReadAxis(const std::string& text, std::string_view key, const Source& source, Diagnostics& diagnostics) {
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

// A rig may have thousands of clips, and these many show how it stands.
constexpr size_t kMostClipsWeighed = 16;

// Returns the axis that the directions keep to, if they do. Each is at most 1 long.
std::optional<glm::vec3> CommonAxis(std::span<const glm::vec3> directions) {
  const glm::vec3 sum = std::accumulate(directions.begin(), directions.end(), glm::vec3(0.0f));
  const glm::vec3 axis = NearestAxis(sum);
  return glm::dot(sum, axis) > 0.85f * static_cast<float>(directions.size()) ? std::optional(axis) : std::nullopt;
}

// A skeleton may rest in any way, as long as it plays upright. So this gives the stances of most clips, which are all
// upright or all not; or the rest pose's if no clip tells. A clip in which the body really lies down does not tell.
std::vector<Stance> UsualStances(const Rig& rig, const Posture& posture) {
  std::vector<Stance> stances;
  for (const RigClip& clip : std::span(rig.clips).first(std::min(rig.clips.size(), kMostClipsWeighed))) {
    const std::optional<Stance> stance = posture.StanceIn(clip);
    if (stance && (stance->is_upright() || posture.MayStandAlong(*stance, NearestAxis(stance->up))))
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
  const auto sign = static_cast<float>(posture.SideSign(up));
  const auto facing = [&](const Stance& stance) { return sign * glm::cross(stance.leftwards, up); };
  std::vector<glm::vec3> directions;
  bool has_gait = false;
  for (const RigClip& clip : std::span(rig.clips).first(std::min(rig.clips.size(), kMostClipsWeighed))) {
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
  const std::optional<glm::vec3> of_clips = CommonAxis(directions);
  if (of_clips && (has_gait || of_clips->z > 0)) return of_clips;
  // Otherwise the rest pose decides, if it stands as the clips do.
  const Stance rest = posture.AtRest();
  return CommonAxis({{facing(glm::dot(rest.up, up) > 0.7f * glm::length(rest.up) ? rest : usual)}});
}

// Another file may have been made with another axis up.
void AdviseOnLyingClips(const Rig& rig, const Source& source, Diagnostics& diagnostics) {
  const std::optional<Posture> posture = Posture::Of(rig);
  if (!posture) return;
  for (const RigClip& clip : rig.clips) {
    if (const std::optional<Stance> stance = posture->StanceIn(clip); stance && !stance->is_upright())
      diagnostics.Advise(source, fmt::format("the character lies on its side throughout clip {}; was its file exported "
                                             "with another axis up than the model's?",
                                             Quoted(clip.name)));
  }
}

void AdviseOnHeadings(const Rig& rig, const v1::Rig& message, const Source& source, Diagnostics& diagnostics) {
  for (const auto& [name, degrees] : GaitHeadings(rig)) {
    const bool is_meant = message.clips().contains(name) && message.clips().at(name).has_heading();
    if (is_meant || std::abs(degrees) < kStrayHeading) continue;
    diagnostics.Advise(source, fmt::format(R"(clip {} does not head along +z; give it "heading": {:.0f} in its rig)",
                                           Quoted(name), degrees));
  }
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
  const std::optional<Posture> posture = Posture::Of(rig);
  if (!posture) return {extent, ScaleFor(extent, 0)};

  const Stance usual = Stance::MeanOf(UsualStances(rig, *posture));
  // A body is shorter when it strides or crouches than when it stands.
  Conventions guess{extent, ScaleFor(extent, std::max(glm::length(usual.rise), glm::length(posture->AtRest().rise)))};
  glm::vec3 up(0, 1, 0);
  if (!usual.is_upright()) {
    // A body that would stand aslant, or on its tail, is more likely meant to be as low as it is.
    const std::optional<glm::vec3> axis = CommonAxis({{glm::normalize(usual.up)}});
    if (!axis || !posture->MayStandAlong(usual, *axis) || !posture->RestsOnFeet(NearestAxis(posture->AtRest().up)))
      return guess;
    up = *axis;
    guess.up = AxisName(up);
  }
  const std::optional<glm::vec3> forward = GuessForward(rig, *posture, usual, up);
  // Sides are often named as seen from the front, so their names alone do not turn a character round.
  if (forward && guess.up.empty() && forward->z < 0 && !posture->ShowsItsFront(up)) return guess;
  if (forward && (!guess.up.empty() || forward->z <= 0)) guess.forward = AxisName(*forward);
  return guess;
}

std::map<std::string, double> GaitHeadings(const Rig& rig) {
  std::map<std::string, double> headings;
  const std::optional<Posture> posture = Posture::Of(rig);
  if (!posture) return headings;
  const glm::vec3 up(0, 1, 0);
  const int sign = posture->SideSign(up);
  for (const RigClip& clip : rig.clips) {
    const std::optional<Course> course = posture->CourseOf(clip, up);
    if (course && course->direction && sign == (course->is_ahead ? 1 : -1))
      headings[clip.name] = glm::degrees(portable::Atan2(course->direction->x, course->direction->z));
  }
  return headings;
}

void AdviseOnConventions(const Rig& rig, const v1::Rig& message, const Source& source, Diagnostics& diagnostics) {
  const auto [metres, scale, up, forward] = Conventions::GuessedFrom(rig);
  // One who gives a scale may well mean a giant, but not one a hundred times the size.
  const bool is_meant = message.has_scale() && (message.scale() == 1 || (scale > 1 / 50.0 && scale < 50));
  if (scale != 1 && !is_meant) {
    diagnostics.Advise(
        source,
        fmt::format(
            R"(the character is {:.3g} m across, which looks {:.3g} times too {}; give its rig "scale": {:g}{})",
            metres, std::max(scale, 1 / scale), scale < 1 ? "large" : "small",
            message.has_scale() ? scale * message.scale() : scale,
            message.has_scale() ? "" : ", or 1 if that is its size"));
  }
  if (up.empty() && !message.animations().empty()) AdviseOnLyingClips(rig, source, diagnostics);
  if (up.empty() && forward.empty()) AdviseOnHeadings(rig, message, source, diagnostics);
  if (!up.empty() && (message.has_up() || message.has_forward())) {
    if (message.up() != "+y" && message.up() != "y")
      diagnostics.Advise(source, "the character does not stand upright; its rig's 'up' looks wrong");
  } else if (!up.empty()) {
    diagnostics.Advise(source, fmt::format(R"(the character {}, with its head towards {}; give its rig "up": "{}")",
                                           up == "-y" ? "is upside down" : "lies on its side", up, up));
  } else if (!forward.empty() && !message.has_up() && !message.has_forward()) {
    diagnostics.Advise(
        source,
        fmt::format(R"(the character seems to face {}, and not +z; give its rig "forward": "{}")", forward, forward));
  }
}

}  // namespace posecast
