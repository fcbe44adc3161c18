// Smooths a value that is sampled at a clip's key times, by least squares.
#pragma once

#include <span>
#include <vector>

#include <glm/vec3.hpp>

namespace posecast {

// What is wanted of a value at one key. The result balances the wishes of all keys by their weights.
struct KeyWish {
  glm::dvec3 value{0.0};
  double weight = 1;     // How much it matters, for each second, that the value is `value`. It must be above 0.
  glm::dvec3 step{0.0};  // The change that is wanted from this key to the next.
  // How much it matters that the change is `step`. With a weight of 1, this is about the time in seconds over which
  // the result is smoothed.
  double stiffness = 0;
};

// Returns the value at each of the ascending `times`, for which there is one wish each. If `is_loop` is true, the clip
// is taken to repeat, and the result ends as it starts.
std::vector<glm::dvec3> Smooth(std::span<const float> times, std::span<const KeyWish> wishes, bool is_loop);

}  // namespace posecast
