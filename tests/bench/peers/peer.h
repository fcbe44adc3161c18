// The interface to the other libraries that the benchmarks compare Posecast with.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "posecast/pose/recipe.h"

namespace posecast::bench {

// Another way to compute the crowd's poses. It is handed their recipes, so it pays for no graph logic.
class Peer {
 public:
  virtual ~Peer() = default;

  // Sets the recipes to pose, one for each character. This is not timed. The recipes must have the shape of the
  // crowd's, and must stay valid until the next call.
  virtual void SetRecipes(std::span<const Recipe> recipes) = 0;
  // Computes all of a character's joints in model space.
  virtual void Pose(size_t character) = 0;
  // Returns a joint's position in model space, in the pose that was last computed.
  virtual glm::vec3 PositionOf(int joint) const = 0;
};

// Returns the plain evaluator that the tests use as their reference.
std::unique_ptr<Peer> MakeGlmPeer(const Skeleton& skeleton);

// The choices that affect ozz's speed and accuracy.
struct OzzSetUp {
  bool shares_contexts;   // Whether a clip has one sampling context, instead of one for each character.
  float iframe_interval;  // The seconds between the i-frames that speed up seeking, or 0 for none.
  // How many keys ozz gets for each of the clip's. It interpolates in straight lines, so it may need more to follow an
  // arc.
  int keys_in_arc;
  float tolerance;  // The error that ozz's key reduction may add, in metres.
};

// Returns null if the benchmarks were built without ozz-animation.
std::unique_ptr<Peer> MakeOzzPeer(const Skeleton& skeleton, const OzzSetUp& set_up);

}  // namespace posecast::bench
