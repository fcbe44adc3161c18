// Animation curves, written as keys at the place that they are read.
#pragma once

#include <initializer_list>

#include <glm/glm.hpp>

namespace posecast::mannequin {

template <typename Value>
struct Key {
  float time;
  Value value;
};

// The value at `time` of a smooth curve through `keys`, which are in time order. It eases out of the first key and
// into the last, and holds them beyond. It never overshoots, so it is still between two equal keys.
float Curve(float time, std::initializer_list<Key<float>> keys);
glm::vec3 Curve3(float time, std::initializer_list<Key<glm::vec3>> keys);

// A cosine with a period of 1 that is highest at `peak`.
float Wave(float phase, float peak);

}  // namespace posecast::mannequin
