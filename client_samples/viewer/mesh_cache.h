// Fetches the meshes that the viewer draws.
#pragma once

#include <map>
#include <optional>

#include "posecast/player/player.h"
#include "viewer/model.h"

namespace viewer {

// Holds each rig's model. The player downloads a rig's mesh, without blocking, when a character first shows that rig.
class MeshCache {
 public:
  explicit MeshCache(posecast::Player& player) : player_(player) {}

  // Returns the model of the character's rig, or null while it is still being downloaded. Call it on the OpenGL thread.
  const Model* Find(const posecast::Character& character);
  // Returns the longest side, in metres, of the bounding box of the character's posed mesh and joints. If the box is
  // empty, returns a person's height. Call Find() for `character` first.
  float SizeOf(const posecast::Character& character) const;

 private:
  // One rig's mesh. `model` is set once the download has finished.
  struct Entry {
    posecast::Mesh mesh;
    std::optional<Model> model;
  };

  posecast::Player& player_;
  std::map<uint64_t, Entry> entries_;  // Keyed by the rig's id.
};

}  // namespace viewer
