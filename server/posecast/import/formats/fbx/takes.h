// FBX's animation stacks: layers of curves on nodes' properties.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "posecast/import/formats/fbx/curves.h"
#include "posecast/import/formats/fbx/transforms.h"

namespace posecast::fbx {

// Up to three numbers, of which those without a curve are constant.
struct Channel {
  glm::dvec3 At(double time, Side side) const;

  glm::dvec3 constants{0.0};
  std::array<std::shared_ptr<const KeyCurve>, 3> curves;
};

struct Layer {
  // By BlendMode.
  enum class Mode : uint8_t { kAdd, kReplace, kMix };

  Mode mode = Mode::kReplace;
  Channel percent;  // Its weight.
  // Otherwise these combine number by number.
  bool composes_rotations = true;
  bool multiplies_scales = true;
};

// It points to nothing of the file.
struct Take {
  struct Track {
    size_t layer;
    NodeProperties::Which property;
    Channel channel;
  };

  // Time is in seconds from its start.
  void Apply(std::span<const Track> of_node, double time, Side side, NodeProperties& properties) const;
  // Ascending, and close enough that no whole turn can hide between two.
  std::vector<float> KeyTimes(std::span<const Track> of_node) const;
  // Returns the seconds from the take's start to its first key, as FirstKeyFinder has it.
  double FirstKeyTime() const;

  std::string name;
  double start = 0;
  double duration = 0;
  double frame_rate = 0;
  std::vector<Layer> layers;
  std::map<size_t, std::vector<Track>> tracks;  // By node, and then by layer.
};

// `nodes` gives each its number.
absl::StatusOr<std::vector<Take>> ReadTakes(const Scene& scene, const std::map<const Object*, size_t>& nodes);

}  // namespace posecast::fbx
