// Animation curves for the mannequin's clips. A clip writes a curve's keys inline, in the call that evaluates it.
#pragma once

#include <initializer_list>

#include <glm/glm.hpp>

namespace posecast::mannequin {

// A keyframe: a value that a curve passes through, and when.
template <typename Value>
struct Key {
  float time;
  Value value;
};

// Returns the value at `time` of a smooth curve through `keys`, which must be in order of time. The curve eases out of
// the first key and into the last, and holds their values beyond them. It never overshoots, so it is constant between
// two equal keys.
float Curve(float time, std::initializer_list<Key<float>> keys);
// Evaluates Curve on each component of a vector.
glm::vec3 Curve3(float time, std::initializer_list<Key<glm::vec3>> keys);

// Returns the value at `phase` of a cosine that has a period of 1 and is highest at `peak`.
float Wave(float phase, float peak);

}  // namespace posecast::mannequin
