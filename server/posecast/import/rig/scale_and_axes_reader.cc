#include "posecast/import/rig/scale_and_axes_reader.h"

#include <algorithm>
#include <cmath>

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include "posecast/diagnostics/names.h"
#include "posecast/import/body/posture.h"
#include "posecast/import/body/scale_and_axes_guess.h"
#include "posecast/v1/rig.pb.h"

namespace posecast {
namespace {

// Parses an axis such as "-z" as a unit vector.
glm::dvec3 ReadAxis(const std::string& text, std::string_view key, const Source& source, Diagnostics& diagnostics) {
  const double sign = text.starts_with('-') ? -1 : 1;
  const std::string letter =
      absl::AsciiStrToLower(text.starts_with('-') || text.starts_with('+') ? text.substr(1) : text);
  if (letter != "x" && letter != "y" && letter != "z")
    diagnostics.Error(source[key],
                      fmt::format("'{}' must be one of +x, -x, +y, -y, +z and -z, not {}", key, Quoted(text)));
  return sign * glm::dvec3(letter == "x", letter == "y", letter == "z");
}

// Warns of each clip in which the character lies on its side throughout, since the clip's file may use a different up
// axis from the model's.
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

// Warns of each locomotion clip whose heading is far from +Z, unless the rig file gives it a `heading`.
void AdviseOnHeadings(const Rig& rig, const v1::Rig& message, const Source& source, Diagnostics& diagnostics) {
  for (const auto& [name, degrees] : GaitHeadings(rig)) {
    const bool is_meant = message.clips().contains(name) && message.clips().at(name).has_heading();
    if (is_meant || std::abs(degrees) < kMinStrayHeading) continue;
    diagnostics.Advise(source, fmt::format(R"(clip {} does not head along +z; give it "heading": {:.0f} in its rig)",
                                           Quoted(name), degrees));
  }
}

}  // namespace

SpaceChange ReadScaleAndAxes(const v1::Rig& message, const Source& source, Diagnostics& diagnostics) {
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

void AdviseOnScaleAndAxes(const Rig& rig, const v1::Rig& message, const Source& source, Diagnostics& diagnostics) {
  const auto [metres, scale, up, forward] = ScaleAndAxes::Guess(rig);
  // A user who gives a scale may well mean a giant, but not one a hundred times the size.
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
