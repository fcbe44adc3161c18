// Reads the blend shapes of an FBX file as morph targets. Each *channel* of a blend shape is one target, which may pass
// through several shapes as its weight rises.
#pragma once

#include <map>
#include <vector>

#include "posecast/import/formats/fbx/hierarchy.h"

namespace posecast::fbx {

// The index in the model of the morph target of each channel, or -1.
using ChannelIndices = std::map<const Object*, int>;

// Adds a morph target to `model` for each channel of the scene's meshes, and their animation to its clips.
ChannelIndices ReadBlendChannels(const Scene& scene, const Hierarchy& hierarchy, Model& model);

// Returns the shapes of `geometry`, whose offsets name its control points in place of vertices. A malformed shape is
// left out.
std::vector<MorphShape> ReadBlendShapes(const Object& geometry, const ChannelIndices& indices);

}  // namespace posecast::fbx
