// Stand-ins for game engines: a humanoid, what each importer makes of it, and an engine's own skinning. Nothing here
// uses the mapper's arithmetic.
#pragma once

#include <functional>
#include <random>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "posecast/pose/skeleton.h"
#include "posecast/skeleton/skeleton_mapper.h"

namespace posecast::test {

// The axes of each engine's world, as docs/languages.md gives them.
inline const glm::dmat3 kUnityAxes(-1, 0, 0, 0, 1, 0, 0, 0, 1);
inline const glm::dmat3 kUnrealAxes(0, -100, 0, 0, 0, 100, 100, 0, 0);

// A model as an engine has it.
struct ImportedModel {
  // Returns the index of the joint that was made of the rig's joint `name`.
  int Find(const Skeleton& rig, std::string_view name) const;
  // Adds a joint that the rig does not have, and returns its index.
  int Add(std::string name, int parent, const Transform& rest);
  // Adds such a joint between `joint` and its parent, and leaves `joint` where it was.
  int InsertAbove(int joint, std::string name, const Transform& rest);
  // Removes a joint, and folds its rest pose into its children's.
  void Drop(int joint);
  // Gives a joint other axes, and moves no joint.
  void Reorient(int joint, const glm::quat& turn, float scale = 1);
  void Shuffle(std::mt19937& random);
  void Rename(const std::function<std::string(std::string)>& rename);

  std::vector<EngineJoint> joints;
  std::vector<int> sources;  // The rig's joint that each was made of, or kNoJoint.
  glm::dmat4 mesh{1.0};      // Takes a vertex of the rig's mesh at rest to the same vertex of the engine's.
  SkeletonMapperOptions options;
};

// Returns a humanoid in a T-pose, with Mixamo's names and joints whose axes all differ. With `has_armature`, it is in
// centimetres with Z up, under a hidden node that turns it and has a scale of 0.01.
Skeleton Humanoid(bool has_armature = false);

// Returns the skeleton with no change, as Godot and three.js have it apart from names.
ImportedModel ImportUnchanged(const Skeleton& rig);
// Unity negates X, both for FBX and with glTFast.
ImportedModel ImportToUnity(const Skeleton& rig);
// Unreal's glTF importer swaps Y and Z, and converts to centimetres.
ImportedModel ImportToUnrealFromGltf(const Skeleton& rig);
// Unreal's FBX importer turns the roots to Z up, converts to centimetres, negates Y, and removes namespaces.
ImportedModel ImportToUnrealFromFbx(const Skeleton& rig);
// Returns the skeleton with every joint converted by `change`, which is a similarity that keeps the origin.
ImportedModel ImportWith(const Skeleton& rig, const glm::dmat3& change);

float Uniform(std::mt19937& random, float low, float high);
glm::quat RandomRotation(std::mt19937& random);
glm::quat Turn(float degrees, const glm::vec3& axis);
// Returns a local pose in which every joint is turned, moved a little, and scaled evenly.
std::vector<Transform> RandomPose(const Skeleton& rig, std::mt19937& random);

std::vector<glm::mat4> JointMatrices(const Skeleton& rig, std::span<const Transform> pose);
// Returns each joint's matrix in the actor's space, once the engine has been given these local transforms.
std::vector<glm::dmat4> EngineMatrices(const ImportedModel& model, std::span<const Transform> local);
std::vector<Transform> RestPose(const ImportedModel& model);

// Skins points within `radius` of each joint, in the engine with `local` and in the rig with `pose`. Returns the
// largest distance between the two, in metres, or NaN if any is not a number.
double SkinError(const Skeleton& rig, std::span<const Transform> pose, const ImportedModel& model,
                 std::span<const Transform> local, double radius = 0.1);

}  // namespace posecast::test
