// The steps of reading morph targets that the glTF and FBX readers share.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "posecast/import/model/model.h"

namespace posecast {

// The limit on the vertices that all of a model's morph targets move, counting a vertex once for each.
inline constexpr size_t kMaxMorphOffsets = 16'000'000;

// One morph target of one mesh, as its file has it.
struct MeshMorph {
  std::string mesh;  // The name of the mesh's node.
  std::string name;
  float rest = 0;
  std::map<size_t, MorphTrack> tracks;  // Its animation, by the index of each clip that has some.
};

// Adds the morph targets to the model, and their tracks to its clips. Those of several meshes that have one name and
// the same weights throughout are one target, as a smile of the face and of the teeth is. Otherwise the later ones are
// called MESH.NAME. Returns each one's index in the model, or -1 for any that is over the limit.
std::vector<int> AddMorphs(std::span<const MeshMorph> morphs, Model& model);

// Gives each of the model's morph targets the joint that carries most of what it moves.
void FindMorphJoints(Model& model);

}  // namespace posecast
