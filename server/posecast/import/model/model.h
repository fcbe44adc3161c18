// The contents of a model file, in a form that is the same for every format. Its clips are still the source's curves,
// which bake/ later turns into keys.
#pragma once

#include <cmath>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "posecast/rig/retargeting.h"
#include "posecast/wire/rig_info.h"

namespace posecast {

// Chooses between the two values that a curve has at the time of a step: the value just before it, or just after.
enum class StepSide : uint8_t { kBefore, kAfter };

// Animates one property of one joint. The curve holds its first and last values outside its keys.
struct Curve {
  enum class Property : uint8_t { kTranslation, kRotation, kScale };
  enum class Interpolation : uint8_t { kStep, kLinear, kCubic };

  int joint = 0;
  Property property = Property::kTranslation;
  Interpolation interpolation = Interpolation::kLinear;
  std::vector<float> times;  // The keys' times in seconds, ascending from 0 or later.
  // The keys' values. Rotations are x, y, z, w. A cubic key has three: the slope coming in, the value, and the slope
  // going out.
  std::vector<glm::vec4> values;

  // Writes the value at `time` into the property of `transform`.
  void Apply(double time, StepSide side, Transform& transform) const;
};

// Finds the time at which a clip starts on its file's timeline, from the keys of its channels.
class FirstKeyFinder {
 public:
  // Records one channel, given the times of its first and last keys, and whether its value never changes.
  void Add(double first, double last, bool is_constant);

  // Returns the time of the first key in seconds, or infinity if no channel has two keys.
  double time() const;

 private:
  double first_ = HUGE_VAL;           // The earliest key of the channels that count.
  double last_ = -HUGE_VAL;           // The latest key of those channels.
  double last_constant_ = -HUGE_VAL;  // The latest key of the constant channels that start at 0.
};

// Animates the weight of one morph target.
struct MorphTrack {
  // Whether the weight is other than `rest` at any key, or at either end of a clip that lasts `duration` seconds.
  bool Leaves(float rest, double duration) const;

  std::string morph;         // The morph target's name.
  std::vector<float> times;  // The times at which the weight may step or turn a corner, ascending.
  std::function<double(double time, StepSide side)> weight;
};

// A clip as a function from time to pose. Each edit, such as a cut or a change of skeleton, wraps that function, so the
// source is resampled only once, when the clip is baked.
struct ModelClip {
  // Makes a clip that plays `curves` over the rest pose. No curve may have a key after `duration`.
  static ModelClip Of(std::string name, float duration, const Skeleton& skeleton, std::vector<Curve> curves);

  // Sets `loop_start` to the time `first_key`, or to 0 if a loop from there would have no length.
  void StartLoopAt(double first_key);

  std::string name;
  float duration = 0;     // The clip's length, in seconds.
  double frame_rate = 0;  // Frames a second, or 0 if the clip's file gives no rate.
  // The time of the clip's earliest key in its file, from which a loop runs. It is 0, or else less than the duration.
  float loop_start = 0;
  std::vector<float> times;    // The times at which the motion may step or turn a corner, ascending.
  std::vector<int> joints;     // The joints that have channels, ascending.
  bool is_retargeted = false;  // Whether the clip was made for another skeleton.
  bool joins_hands = false;    // Whether its hands were then kept together, as they are to be on any further body.
  // Writes the local transform of every joint into `pose`. The function owns everything that it reads.
  std::function<void(double time, StepSide side, std::span<Transform> pose)> sample;
  std::vector<MorphTrack> morph_tracks;
};

// A skeleton with its clips and its mesh, as a format's reader returns them.
struct Model {
  Skeleton skeleton;              // The joints have unique names, and are in breadth-first order.
  int default_root = 0;           // The joint that gives root motion, unless the rig file names another.
  std::vector<ModelClip> clips;   // The clips have unique names.
  std::vector<Binding> bindings;  // What ties the mesh's vertices to the joints.
  Mesh mesh;
  std::vector<Morph> morphs;  // The morph targets, with unique names. The rig's skeleton gets them when it is built.

  // The buffers and textures that the model names, even if missing.
  std::vector<std::filesystem::path> other_files;
  std::vector<std::string> warnings;
  // True if revision 1 of the importer read a different skeleton or keys from these files. See Rig::import_revision.
  bool differs_from_revision_1 = false;

  // The remaining members are for retargeting.

  std::vector<Retargeting> retargetings;  // The joint maps of the clips that have been added from other skeletons.
  std::map<std::string, int, std::less<>> joint_aliases;  // See Rig::joint_aliases.

  // The nodes below the joints of a file without a skin, which may be joints that no clip happens to move. Their
  // indices follow the skeleton's.
  std::vector<Joint> other_nodes;
  // The name of each joint, and then of each other node, in the file's own map of a humanoid. Only VRM files have one.
  std::vector<std::string> humanoid_names;
  // Whether the clips are raw motion capture, which starts anywhere, and whose rest pose says nothing of the ground.
  bool is_motion_capture = false;
};

// Says how much of a model to read. A file that only adds clips to a rig needs no mesh.
enum class ModelParts : uint8_t { kAll, kAnimation };

// The suffix of the name of a hidden joint that undoes its parent's scale for one child.
inline constexpr std::string_view kUnscalerSuffix = "#unscaled";

// Returns the root of the body: of the joints that are not hidden, the one with the most such joints below it. That
// picks the hips, and not an IK control.
int MainRoot(const Skeleton& skeleton);

// Returns each joint's model-space matrix in the rest pose.
std::vector<glm::mat4> RestMatrices(const Skeleton& skeleton);

// Returns one joint's model-space matrix in a pose.
glm::dmat4 ModelMatrix(const Skeleton& skeleton, std::span<const Transform> pose, int joint);

// Adds the times in `more` that `times` lacks. Both lists must be ascending, and `times` stays so.
void MergeTimes(std::span<const float> more, std::vector<float>& times);

// Makes a nearly uniform scale exactly uniform. Exporters leave scales such as 0.9999998 on one axis, which would cost
// the rig its faster kernel.
glm::vec3 WithoutScaleNoise(const glm::vec3& scale);

// Interpolates between two rotations along the shorter arc. The result has the same bits on every machine.
glm::dquat PortableSlerp(const glm::dquat& from, glm::dquat to, double fraction);

// Returns a rotation about X, Y or Z, for an `axis` of 0, 1 or 2. The result has the same bits on every machine.
glm::dquat RotationAbout(int axis, double degrees);

// Returns a joint's name without its namespace: "mixamorig:Hips" gives "Hips".
std::string_view WithoutNamespace(std::string_view name);

}  // namespace posecast
