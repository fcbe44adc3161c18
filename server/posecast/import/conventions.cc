#include "posecast/import/conventions.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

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

// How a body stands in one pose.
struct Stance {
  // An animal's head is more ahead of its feet than above them.
  bool is_upright() const { return rise.y >= 0.25f * glm::length(rise); }

  glm::vec3 rise{0.0f};  // From between its feet to its head.
  glm::vec3 leftwards{0.0f};
};

class Figure {
 public:
  Figure(const Skeleton& skeleton, const BodyParts& parts) : skeleton_(skeleton), parts_(parts) {
    std::vector<glm::mat4> rest(skeleton.size());
    ToModelSpace(skeleton, skeleton.rest_pose(), rest);
    const auto from_hips = [&](int joint) { return glm::distance(rest[joint][3], rest[parts.hips][3]); };
    for (size_t side = 0; side < thighs_.size(); ++side) {
      const int foot = thighs_[side] = parts.feet[side];
      for (int joint = foot; joint != parts.hips; joint = skeleton[joint].parent) {
        if (from_hips(joint) > 0.02f * from_hips(foot)) thighs_[side] = joint;
      }
    }
  }

  Stance AtRest() const { return In(skeleton_.rest_pose()); }

  // At its start, or else where it is first seen upright. Nothing for a clip whose name says that it may never be.
  std::optional<Stance> In(const RigClip& clip) const {
    constexpr auto kLevel = std::to_array<std::string_view>({"crawl", "dead", "death", "die", "div", "dying", "fall",
                                                             "fly", "lay", "lie", "lying", "prone", "sleep", "swim"});
    for (const std::string& word : WordsIn(clip.name)) {
      if (std::ranges::any_of(kLevel, [&](std::string_view stem) { return word.starts_with(stem); }))
        return std::nullopt;
    }
    constexpr size_t kParts = 4;
    std::array<Stance, kParts + 1> stances;
    std::vector<Transform> local(skeleton_.size());
    for (size_t part = 0; part <= kParts; ++part) {
      for (int joint = 0; joint < skeleton_.size(); ++joint)
        local[joint] = clip.keys->Key(skeleton_, (clip.keys->key_count() - 1) * part / kParts, joint);
      if (stances[part] = In(local); stances[part].is_upright()) return stances[part];
    }
    return stances.front();
  }

 private:
  Stance In(std::span<const Transform> local) const {
    std::vector<glm::mat4> pose(local.size());
    ToModelSpace(skeleton_, local, pose);
    return {pose[parts_.head][3] - (pose[parts_.feet[0]][3] + pose[parts_.feet[1]][3]) / 2.0f,
            pose[thighs_[0]][3] - pose[thighs_[1]][3]};
  }

  const Skeleton& skeleton_;
  BodyParts parts_;
  std::array<int, 2> thighs_{};  // The first joints that are beside the hips. Those below are also ahead or behind.
};

// Another file may have been made with another axis up.
void AdviseOnClips(const Rig& rig, const Source& source, Diagnostics& diagnostics) {
  const BodyParts parts = BodyParts::Of(rig.skeleton());
  if (!parts.has_feet() || parts.head == kNoJoint) return;
  const Figure figure(rig.skeleton(), parts);
  for (const RigClip& clip : rig.clips) {
    if (const std::optional<Stance> stance = figure.In(clip); stance && !stance->is_upright())
      diagnostics.Advise(source, fmt::format("the character lies on its side throughout clip {}; was its file exported "
                                             "with another axis up than the model's?",
                                             Quoted(clip.name)));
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
  const BodyParts parts = BodyParts::Of(rig.skeleton());
  if (!parts.has_feet() || parts.head == kNoJoint) return {extent, ScaleFor(extent, 0)};

  // A skeleton may rest in any way, as long as it plays upright.
  const Figure figure(rig.skeleton(), parts);
  std::vector<Stance> stances;
  for (const RigClip& clip : std::span(rig.clips).first(std::min<size_t>(rig.clips.size(), 16))) {
    if (const std::optional<Stance> stance = figure.In(clip)) stances.push_back(*stance);
  }
  const bool has_upright_clip = std::ranges::any_of(stances, &Stance::is_upright);
  if (has_upright_clip) std::erase_if(stances, [](const Stance& stance) { return !stance.is_upright(); });
  if (stances.empty() || figure.AtRest().is_upright() == has_upright_clip) stances.push_back(figure.AtRest());
  glm::vec3 rise(0.0f);
  glm::vec3 leftwards(0.0f);
  for (const Stance& stance : stances) {
    rise += stance.rise / static_cast<float>(stances.size());
    leftwards += stance.leftwards;
  }
  const bool is_upright = stances.front().is_upright();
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
  if (up.empty() && !message.animations().empty()) AdviseOnClips(rig, source, diagnostics);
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
