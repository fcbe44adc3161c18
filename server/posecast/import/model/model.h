// What a model file holds, whatever its format, with its animation still as the source has it.
#pragma once

#include <cmath>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "posecast/wire/rig_info.h"

namespace posecast {

// At the time of a step, a curve has two values.
enum class Side : uint8_t { kBefore, kAfter };

// One property of one joint over time. It holds its first and last values outside its keys.
struct Curve {
  enum class Property : uint8_t { kTranslation, kRotation, kScale };
  enum class Interpolation : uint8_t { kStep, kLinear, kCubic };

  int joint = 0;
  Property property = Property::kTranslation;
  Interpolation interpolation = Interpolation::kLinear;
  std::vector<float> times;  // Ascending, from 0 or later.
  // Rotations are x, y, z, w. A cubic key is three values: the slope coming in, the value, and the slope going out.
  std::vector<glm::vec4> values;

  // Writes the value at `time` into the property of `transform`.
  void Apply(double time, Side side, Transform& transform) const;
};

// Finds the time at which a clip starts on its file's timeline, from the keys of its channels.
class FirstKeyFinder {
 public:
  // Takes the times of a channel's first and last keys.
  void Add(double first, double last, bool is_constant);

  // Returns infinity if no channel has two keys.
  double time() const;

 private:
  double first_ = HUGE_VAL;
  double last_ = -HUGE_VAL;
  double last_constant_ = -HUGE_VAL;  // Of the constant channels that start at 0.
};

// A pose as a function of time. Cutting a clip, or fitting it to a rig, wraps that, so it is sampled only once.
struct ModelClip {
  // No curve may have a key after the duration.
  static ModelClip Of(std::string name, float duration, const Skeleton& skeleton, std::vector<Curve> curves);

  // Sets `loop_start`, or leaves it at 0 if a loop from `first_key` would have no length.
  void StartLoopAt(double first_key);

  std::string name;
  float duration = 0;
  double frame_rate = 0;  // 0 if its file has none.
  // The time of the earliest key in its file, from which a loop runs. It is 0, or else less than the duration.
  float loop_start = 0;
  std::vector<float> times;  // Ascending: where it may step or turn a corner.
  std::vector<int> joints;   // Those that have channels, ascending.
  // Writes every joint. It owns all that it reads.
  std::function<void(double time, Side side, std::span<Transform> pose)> sample;
};

struct Model {
  Skeleton skeleton;  // Breadth first, with unique names.
  int default_root = 0;
  std::vector<ModelClip> clips;  // With unique names.
  std::vector<Binding> bindings;
  Mesh mesh;

  std::vector<std::filesystem::path> other_files;  // That it was read from, or would have been.
  std::vector<std::string> warnings;
  // True if revision 1 of the importer read another skeleton or other keys from the same files.
  bool differs_from_revision_1 = false;
};

// A file that only adds clips to a rig needs no mesh.
enum class ModelParts : uint8_t { kAll, kAnimation };

// Ends the name of a hidden joint that undoes its parent's scale for one child.
inline constexpr std::string_view kUnscalerSuffix = "#unscaled";

// Of the visible joints with none above them, the one with the most below it: the hips, and not an IK control.
int MainRoot(const Skeleton& skeleton);

// Returns each joint's model-space matrix in the rest pose.
std::vector<glm::mat4> RestMatrices(const Skeleton& skeleton);

// Returns one joint's model-space matrix in a pose.
glm::dmat4 ModelMatrix(const Skeleton& skeleton, std::span<const Transform> pose, int joint);

// Adds those of `more` to `times`. Both ascend.
void MergeTimes(std::span<const float> more, std::vector<float>& times);

// Exporters leave scales such as 0.9999998 on one axis, which would cost the rig its faster kernel.
glm::vec3 WithoutScaleNoise(const glm::vec3& scale);

// Along the shorter arc, with the same bits on every machine.
glm::dquat PortableSlerp(const glm::dquat& from, glm::dquat to, double fraction);

}  // namespace posecast
