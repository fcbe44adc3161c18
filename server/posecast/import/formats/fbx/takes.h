// Reads and evaluates FBX takes. A take, or animation stack, is a set of layers whose curves animate the properties of
// nodes.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "posecast/import/formats/fbx/curves.h"
#include "posecast/import/formats/fbx/transforms.h"

namespace posecast::fbx {

// An animated value of up to three components. A component without a curve is constant.
struct Channel {
  glm::dvec3 At(double time, StepSide side) const;

  glm::dvec3 constants{0.0};
  std::array<std::shared_ptr<const KeyCurve>, 3> curves;
};

// An animation layer's settings, which say how it blends with the layers under it.
struct Layer {
  // The values of FBX's BlendMode: additive, override, and override by the layer's weight.
  enum class Mode : uint8_t { kAdd, kReplace, kMix };

  Mode mode = Mode::kReplace;
  Channel weight_percent;  // The layer's weight, from 0 to 100, in x.
  // If one of these is false, rotations or scales combine component by component, as translations do.
  bool composes_rotations = true;
  bool multiplies_scales = true;
};

// One take, which is FBX's term for a clip. It owns its curves, so it stays valid after the file is gone.
struct Take {
  // The animation of one property of one node, on one layer.
  struct Track {
    size_t layer;
    NodeProperties::Property property;
    Channel channel;
  };

  // The weight of a blend shape is evaluated as the x of this property, which layers blend in the plainest way.
  static constexpr NodeProperties::Property kWeightProperty = NodeProperties::kTranslation;

  // Applies one node's tracks to its properties. `time` is in seconds from the take's start.
  void Apply(std::span<const Track> node_tracks, double time, StepSide side, NodeProperties& properties) const;
  // Returns the times of the tracks' keys, ascending. It adds times where an angle changes fast, so that sampling
  // cannot miss a whole revolution.
  std::vector<float> KeyTimes(std::span<const Track> node_tracks) const;
  // Returns the seconds from the take's start to its first key, by the rules of FirstKeyFinder.
  double FirstKeyTime() const;

  std::string name;
  double start = 0;  // The take's start on the file's timeline, in seconds.
  double duration = 0;
  double frame_rate = 0;
  std::vector<Layer> layers;
  // Each node's tracks by the node's index, in the order of their layers.
  std::map<size_t, std::vector<Track>> tracks;
  // The tracks of each blend shape's channel. The keys may be used only while the scene exists.
  std::map<const Object*, std::vector<Track>> weight_tracks;
};

// Reads every take of the scene. `nodes` gives each node's index.
absl::StatusOr<std::vector<Take>> ReadTakes(const Scene& scene, const std::map<const Object*, size_t>& nodes);

}  // namespace posecast::fbx
