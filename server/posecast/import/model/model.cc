#include "posecast/import/model/model.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <set>

#include "posecast/base/assert.h"
#include "posecast/pose/clip.h"
#include "posecast/pose/portable_math.h"

namespace posecast {
namespace {

// Returns the normalized quaternion for `value`, which is x, y, z, w.
glm::dquat AsRotation(const glm::dvec4& value) {
  return glm::normalize(glm::dquat(value.w, value.x, value.y, value.z));
}

// Interpolates between two cubic keys that are `seconds` apart, at the fraction `t`. `from` and `to` each point at a
// key's incoming slope, value and outgoing slope.
glm::dvec4 Hermite(const glm::vec4* from, const glm::vec4* to, double seconds, double t) {
  const double rest = 1 - t;
  return glm::dvec4(from[1]) * (rest * rest * (1 + 2 * t)) + glm::dvec4(from[2]) * (seconds * t * rest * rest) +
         glm::dvec4(to[1]) * (t * t * (3 - 2 * t)) - glm::dvec4(to[0]) * (seconds * t * t * rest);
}

}  // namespace

void Curve::Apply(double time, StepSide side, Transform& transform) const {
  POSECAST_ASSERT(!times.empty() && values.size() == times.size() * (interpolation == Interpolation::kCubic ? 3 : 1));
  const double reached = time + (side == StepSide::kAfter ? kTimeTolerance : -kTimeTolerance);
  const size_t next = std::ranges::upper_bound(times, reached) - times.begin();
  const size_t key = std::max<size_t>(next, 1) - 1;
  glm::dvec4 value = values[interpolation == Interpolation::kCubic ? 3 * key + 1 : key];

  if (next > 0 && next < times.size() && interpolation != Interpolation::kStep) {
    const double seconds = static_cast<double>(times[next]) - times[key];
    const double fraction = std::clamp((time - times[key]) / seconds, 0.0, 1.0);
    if (interpolation == Interpolation::kCubic) {
      value = Hermite(&values[3 * key], &values[3 * next], seconds, fraction);
    } else if (property == Property::kRotation) {
      transform.rotation = PortableSlerp(AsRotation(value), AsRotation(values[next]), fraction);
      return;
    } else {
      value += (glm::dvec4(values[next]) - value) * fraction;
    }
  }

  if (property == Property::kRotation) {
    transform.rotation = AsRotation(value);
  } else {
    (property == Property::kTranslation ? transform.translation : transform.scale) = value;
  }
}

bool MorphTrack::Leaves(float rest, double duration) const {
  const auto differs = [&](double time) { return std::abs(weight(time, StepSide::kAfter) - rest) > 1e-5; };
  return differs(0) || differs(duration) || std::ranges::any_of(times, differs);
}

void FirstKeyFinder::Add(double first, double last, bool is_constant) {
  if (last == first && is_constant) return;
  // Exporters key a constant channel from 0, wherever the clip is on the timeline.
  if (is_constant && first <= kTimeTolerance) {
    last_constant_ = std::max(last_constant_, last);
    return;
  }
  first_ = std::min(first_, first);
  last_ = std::max(last_, last);
}

double FirstKeyFinder::time() const {
  // Constant keys that go on after all movement were put there to hold the pose, as around a blink. They hold it
  // before the movement too.
  constexpr double kLongestFrame = 0.1;
  return last_constant_ > last_ + kLongestFrame ? 0 : first_;
}

ModelClip ModelClip::Of(std::string name, float duration, const Skeleton& skeleton, std::vector<Curve> curves) {
  ModelClip clip{std::move(name), duration};
  std::set<int> joints;
  for (const Curve& curve : curves) {
    POSECAST_ASSERT(curve.joint >= 0 && curve.joint < skeleton.size());
    MergeTimes(curve.times, clip.times);
    joints.insert(curve.joint);
  }
  clip.joints.assign(joints.begin(), joints.end());
  clip.sample = [rest = std::vector(skeleton.rest_pose().begin(), skeleton.rest_pose().end()),
                 own = std::make_shared<const std::vector<Curve>>(std::move(curves))](double time, StepSide side,
                                                                                      std::span<Transform> pose) {
    std::ranges::copy(rest, pose.begin());
    for (const Curve& curve : *own) curve.Apply(time, side, pose[curve.joint]);
  };
  return clip;
}

void ModelClip::StartLoopAt(double first_key) {
  loop_start = first_key > kTimeTolerance && first_key < duration - kTimeTolerance ? static_cast<float>(first_key) : 0;
}

std::vector<glm::mat4> RestMatrices(const Skeleton& skeleton) {
  std::vector<glm::mat4> rest(skeleton.size());
  ToModelSpace(skeleton, skeleton.rest_pose(), rest);
  return rest;
}

glm::dmat4 ModelMatrix(const Skeleton& skeleton, std::span<const Transform> pose, int joint) {
  POSECAST_ASSERT(std::ssize(pose) == skeleton.size());
  glm::dmat4 matrix(1.0);
  for (; joint != kNoJoint; joint = skeleton[joint].parent) matrix = glm::dmat4(ToMatrix(pose[joint])) * matrix;
  return matrix;
}

int MainRoot(const Skeleton& skeleton) {
  std::vector<int> below(skeleton.size());
  int root = 0;
  int most = 0;
  for (int joint = skeleton.size() - 1; joint >= 0; --joint) {
    if (!skeleton[joint].hidden && ++below[joint] >= most) {
      root = joint;
      most = below[joint];
    }
    if (skeleton[joint].parent != kNoJoint) below[skeleton[joint].parent] += below[joint];
  }
  return root;
}

void MergeTimes(std::span<const float> more, std::vector<float>& times) {
  POSECAST_ASSERT(std::ranges::is_sorted(more));
  if (std::ranges::includes(times, more)) return;
  std::vector<float> merged;
  std::ranges::set_union(times, more, std::back_inserter(merged));
  times = std::move(merged);
}

glm::vec3 WithoutScaleNoise(const glm::vec3& scale) {
  constexpr float kNoise = 2e-5f;
  if (std::max(std::abs(scale.y - scale.x), std::abs(scale.z - scale.x)) > kNoise * std::abs(scale.x)) return scale;
  return glm::vec3(static_cast<float>((static_cast<double>(scale.x) + scale.y + scale.z) / 3));
}

glm::dquat PortableSlerp(const glm::dquat& from, glm::dquat to, double fraction) {
  if (glm::dot(from, to) < 0) to = -to;
  const double cosine = glm::dot(from, to);
  // Over so short an arc, a straight line is within 1e-7 of the true path.
  if (cosine > 0.9999) return glm::normalize(from * (1 - fraction) + to * fraction);
  const double sine = std::sqrt(1 - cosine * cosine);
  const portable::SineAndCosine part = portable::SinCos(portable::Atan2(sine, cosine) * fraction);
  return from * part.cosine + (to + from * -cosine) * (part.sine / sine);
}

glm::dquat RotationAbout(int axis, double degrees) {
  POSECAST_ASSERT(axis >= 0 && axis < 3);
  const auto [sine, cosine] = portable::SinCos(glm::radians(degrees) / 2);
  glm::dvec3 vector(0.0);
  vector[axis] = sine;
  return {cosine, vector};
}

std::string_view WithoutNamespace(std::string_view name) {
  name.remove_prefix(name.find_last_of(":|") + 1);
  // Some converters drop the colon.
  if (constexpr std::string_view kMixamo = "mixamorig"; name.starts_with(kMixamo))
    name.remove_prefix(std::min(name.find_first_not_of("0123456789_", kMixamo.size()), name.size()));
  return name;
}

}  // namespace posecast
