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

  // Not timed. They are good until the next, and each has the shape of the crowd's.
  virtual void Take(std::span<const Recipe> recipes) = 0;
  // Computes all of a character's joints in model space.
  virtual void Pose(size_t character) = 0;
  // In the last pose.
  virtual glm::vec3 PositionOf(int joint) const = 0;
};

// The plain evaluator that the tests trust.
std::unique_ptr<Peer> MakeGlmPeer(const Skeleton& skeleton);

struct OzzSetUp {
  bool shares_contexts;   // One for each clip, instead of one for each clip of each character.
  float iframe_interval;  // In seconds; 0 for none.
  int keys_in_arc;        // It goes straight from key to key, so it may need some between the clip's own.
  float tolerance;        // Of its key reduction, in metres.
};

// Null if the benchmarks were built without ozz-animation.
std::unique_ptr<Peer> MakeOzzPeer(const Skeleton& skeleton, const OzzSetUp& set_up);

}  // namespace posecast::bench
