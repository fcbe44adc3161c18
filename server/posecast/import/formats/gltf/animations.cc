#include "posecast/import/formats/gltf/animations.h"

#include <algorithm>
#include <cmath>

#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"
#include "posecast/import/formats/gltf/accessors.h"
#include "posecast/rig/references.h"
#include "posecast/rig/rig.h"

namespace posecast::gltf {
namespace {

// Reads key times in seconds from `accessor`, and checks that they ascend and are not negative.
absl::StatusOr<std::vector<float>> ReadTimes(const Document& document, const std::string& owner, int accessor) {
  POSECAST_ASSIGN(const std::vector<double> times, ReadAccessor(document, owner, accessor, 1));
  if (!std::ranges::is_sorted(times)) return Invalid("{} has key times that go backwards", owner);
  if (times.front() < -kTimeTolerance) {
    return Invalid("{} has a key at {:.4g} s; move its keys to start at 0 or later, and export again", owner,
                   times.front());
  }
  if (times.back() > kMaxClipSeconds) return Invalid("{} lasts longer than the limit of a day", owner);
  std::vector<float> keys(times.size());
  std::ranges::transform(times, keys.begin(), [](double time) { return static_cast<float>(std::max(time, 0.0)); });
  return keys;
}

// Reads the interpolation, times and values of `sampler` into `curve`, whose property must be set.
absl::Status ReadKeys(const Document& document, const std::string& owner, const tinygltf::AnimationSampler& sampler,
                      Curve& curve) {
  POSECAST_TRY(ReadTimesAndInterpolation(document, owner, sampler, curve));
  const int width = curve.property == Curve::Property::kRotation ? 4 : 3;
  const size_t per_key = curve.interpolation == Curve::Interpolation::kCubic ? 3 : 1;
  POSECAST_ASSIGN(const std::vector<double> numbers, ReadAccessor(document, owner, sampler.output, width));
  if (numbers.size() != curve.times.size() * per_key * width) {
    return Invalid("{} has {} key times, but accessor {} has {} values", owner, curve.times.size(), sampler.output,
                   numbers.size() / width);
  }
  if (std::ranges::any_of(numbers, [](double number) { return std::abs(number) > kMaxDistance; })) {
    return Invalid("{} has a key beyond the limit of {}", owner, kMaxDistance);
  }
  curve.values.reserve(numbers.size() / width);
  for (size_t at = 0; at < numbers.size(); at += width) {
    curve.values.emplace_back(numbers[at], numbers[at + 1], numbers[at + 2], width == 4 ? numbers[at + 3] : 0);
  }
  return absl::OkStatus();
}

// Whether all the curve's keys have the same value and no slope, apart from rounding noise.
bool IsConstant(const Curve& curve) {
  const bool is_cubic = curve.interpolation == Curve::Interpolation::kCubic;
  const glm::vec4 first = curve.values[is_cubic ? 1 : 0];
  const float noise = 1e-5f * glm::length(first) + 1e-7f;
  for (size_t i = 0; i < curve.values.size(); ++i) {
    const bool is_slope = is_cubic && i % 3 != 1;
    if (glm::distance(curve.values[i], is_slope ? glm::vec4(0.0f) : first) > noise) return false;
  }
  return true;
}

// Whether a morph target's weights are the same at every key. Weights that cannot be read are taken to change.
bool HasConstantWeights(const Document& document, const tinygltf::AnimationSampler& sampler, size_t keys) {
  const absl::StatusOr<std::vector<double>> weights = ReadAccessor(document, "", sampler.output, 1);
  return (weights.ok() && std::equal(weights->begin() + std::ssize(*weights) / static_cast<ptrdiff_t>(keys),
                                     weights->end(), weights->begin()));
}

}  // namespace

absl::Status ReadTimesAndInterpolation(const Document& document, const std::string& owner,
                                       const tinygltf::AnimationSampler& sampler, Curve& curve) {
  if (sampler.interpolation == "STEP") {
    curve.interpolation = Curve::Interpolation::kStep;
  } else if (sampler.interpolation == "CUBICSPLINE") {
    curve.interpolation = Curve::Interpolation::kCubic;
  } else if (sampler.interpolation != "LINEAR") {
    return Invalid("{} has the unknown interpolation {}", owner, Quoted(sampler.interpolation));
  }
  POSECAST_ASSIGN(curve.times, ReadTimes(document, owner, sampler.input));
  return absl::OkStatus();
}

absl::StatusOr<std::vector<size_t>> ReadAnimations(const Document& document, const Hierarchy& hierarchy, Model& model) {
  if (document.animations.size() > kMaxClips) {
    return Invalid("it has {} animations, over the limit of {}", document.animations.size(), kMaxClips);
  }
  const auto is_left_out = [&](const tinygltf::AnimationChannel& channel) {
    return hierarchy.nodes[channel.target_node].is_left_out;
  };
  std::vector<std::string> left_out_names;
  std::set<std::string> taken;
  std::vector<size_t> read;
  for (size_t index = 0; index < document.animations.size(); ++index) {
    const tinygltf::Animation& animation = document.animations[index];
    if (hierarchy.leaves_out_joints && !animation.channels.empty() &&
        std::ranges::all_of(animation.channels, is_left_out)) {
      std::set<std::string> none;
      left_out_names.push_back(Quoted(UniqueName(animation.name, "animation", index, none)));
      continue;
    }
    const std::string name = UniqueName(animation.name, "animation", index, taken);
    const std::string owner = "animation " + Quoted(name);
    std::vector<Curve> curves;
    float duration = 0;
    FirstKeyFinder first_key;
    const auto note_times = [&](std::span<const float> times, bool is_constant) {
      duration = std::max(duration, times.back());
      first_key.Add(times.front(), times.back(), is_constant || times.size() == 1);
    };
    for (const tinygltf::AnimationChannel& channel : animation.channels) {
      POSECAST_TRY(CheckIndex(owner, "sampler", channel.sampler, animation.samplers));
      if (hierarchy.leaves_out_joints && is_left_out(channel)) continue;
      const tinygltf::AnimationSampler& sampler = animation.samplers[channel.sampler];
      if (const std::optional<Curve::Property> property = PropertyOf(channel)) {
        Curve& curve = curves.emplace_back(Curve{hierarchy.nodes[channel.target_node].joint, *property});
        POSECAST_TRY(ReadKeys(document, owner, sampler, curve));
        note_times(curve.times, IsConstant(curve));
      } else {
        // ReadMorphs reads the weights of morph targets, but they count towards the clip's length here.
        POSECAST_ASSIGN(const std::vector<float> times, ReadTimes(document, owner, sampler.input));
        note_times(times, HasConstantWeights(document, sampler, times.size()));
      }
    }
    model.clips.push_back(ModelClip::Of(name, duration, hierarchy.skeleton, std::move(curves)));
    model.clips.back().StartLoopAt(first_key.time());
    read.push_back(index);
  }
  if (!left_out_names.empty()) {
    model.warnings.push_back(fmt::format("only one scene is read, so the clips of other scenes are left out: {}",
                                         JoinFirstFew(left_out_names, ", ")));
  }
  return read;
}

}  // namespace posecast::gltf
