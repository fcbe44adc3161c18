#include "posecast/import/formats/fbx/blend_shapes.h"

#include <algorithm>

#include <glm/gtc/type_ptr.hpp>

#include "posecast/diagnostics/names.h"
#include "posecast/import/formats/morph_building.h"
#include "posecast/import/text.h"
#include "posecast/rig/references.h"

namespace posecast::fbx {
namespace {

// Returns the channels of all the geometry's blend shapes, each with its name. Maya puts the name of the blend shape
// before that of a channel, which is taken off.
std::vector<std::pair<const Object*, std::string>> ChannelsOf(const Object& geometry) {
  std::vector<std::pair<const Object*, std::string>> channels;
  for (const Object* deformer : geometry.Children("Deformer")) {
    if (deformer->type != "BlendShape") continue;
    for (const Object* channel : deformer->Children("Deformer")) {
      const bool has_prefix = channel->name.starts_with(deformer->name + '.');
      channels.emplace_back(channel, channel->name.substr(has_prefix ? deformer->name.size() + 1 : 0));
    }
  }
  return channels;
}

// Returns the track of a channel in one take. FBX gives weights in percent.
MorphTrack TrackOf(const std::shared_ptr<const Take>& take, const std::vector<Take::Track>& tracks, double rest) {
  return {"", take->KeyTimes(tracks), [take, &tracks, rest](double time, StepSide side) {
            NodeProperties holder;
            holder.vectors[Take::kWeightProperty].x = 100 * rest;
            take->Apply(tracks, time, side, holder);
            return holder.vectors[Take::kWeightProperty].x / 100;
          }};
}

std::vector<MorphShape::Offset> OffsetsOf(const Record& shape) {
  const std::vector<int64_t> points = shape["Indexes"].Integers().value_or(std::vector<int64_t>());
  const std::vector<double> positions = shape["Vertices"].Numbers().value_or(std::vector<double>());
  const std::vector<double> normals = shape["Normals"].Numbers().value_or(std::vector<double>());
  std::vector<MorphShape::Offset> offsets;
  for (size_t i = 0; i < points.size() && positions.size() == 3 * points.size(); ++i) {
    const glm::vec3 position = glm::make_vec3(&positions[3 * i]);
    if (points[i] < 0 || points[i] > UINT32_MAX || position == glm::vec3(0.0f)) continue;
    offsets.push_back({static_cast<uint32_t>(points[i]), position,
                       normals.size() == positions.size() ? glm::make_vec3(&normals[3 * i]) : glm::dvec3(0.0)});
  }
  return offsets;
}

}  // namespace

ChannelIndices ReadBlendChannels(const Scene& scene, const Hierarchy& hierarchy, Model& model) {
  std::vector<MeshMorph> morphs;
  std::vector<const Object*> channels;
  for (const Object* node : scene.All("Model")) {
    const Object* geometry = node->Child("Geometry");
    if (geometry == nullptr || geometry->type != "Mesh") continue;
    if (!OffsetsOf((*geometry->record)["Shape"]).empty())
      model.warnings.push_back(fmt::format(
          "the blend shapes of {} are in the form of FBX 2011, and are left out; export as FBX 2012 or later",
          Quoted(AsUtf8(node->name))));
    for (const auto& [channel, name] : ChannelsOf(*geometry)) {
      const double percent = channel->Number("DeformPercent", (*channel->record)["DeformPercent"].Number());
      const double rest = std::abs(percent) <= kMaxDistance ? percent / 100 : 0;
      MeshMorph& morph = morphs.emplace_back(MeshMorph{node->name, name, static_cast<float>(rest)});
      channels.push_back(channel);
      for (size_t clip = 0; clip < hierarchy.takes()->size(); ++clip) {
        const std::shared_ptr<const Take> take(hierarchy.takes(), &(*hierarchy.takes())[clip]);
        if (const auto found = take->weight_tracks.find(channel); found != take->weight_tracks.end())
          morph.tracks[clip] = TrackOf(take, found->second, rest);
      }
    }
  }
  ChannelIndices indices;
  for (size_t i = 0; const int index : AddMorphs(morphs, model)) indices.emplace(channels[i++], index);
  return indices;
}

std::vector<MorphShape> ReadBlendShapes(const Object& geometry, const ChannelIndices& indices) {
  std::vector<MorphShape> all;
  for (const auto& [channel, name] : ChannelsOf(geometry)) {
    if (indices.at(channel) < 0) continue;
    const std::vector<const Object*> shapes = channel->Children("Geometry");
    const std::vector<double> percents = (*channel->record)["FullWeights"].Numbers().value_or(std::vector<double>());
    // Blender uses the same list for a weight for each vertex, so it counts only if it fits the shapes.
    std::map<float, const Object*> by_peak;
    for (size_t i = 0; i < shapes.size(); ++i) {
      const auto peak = static_cast<float>(percents.size() == shapes.size() ? percents[i] / 100 : 1);
      if (peak > 0) by_peak[peak] = shapes[i];
    }
    for (float start = 0; const auto& [peak, shape] : by_peak) {
      if (start > 0) all.back().end = peak;
      all.push_back(
          {static_cast<uint32_t>(indices.at(channel)), OffsetsOf(*shape->record), std::exchange(start, peak), peak});
    }
  }
  return all;
}

}  // namespace posecast::fbx
