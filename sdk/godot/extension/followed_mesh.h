// A MeshInstance3D that shows a part of a character's mesh.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/variant.h"
#include "posecast/c/scene.h"

namespace posecast::godot {

// Gives a MeshInstance3D its character's morph weights, and hides it with its part. It touches only what has changed,
// so the game's own code can set whatever the server leaves alone.
class FollowedMesh {
 public:
  // `description` has the `node`, the name of its `part`, and for each of its blend shapes, in `morphs`, the index of
  // the rig's morph target or -1.
  explicit FollowedMesh(const Variant& description);

  void Update(const posecast_facts& facts);
  // Shows the node again if this has hidden it, and leaves its blend shapes as they are.
  void Release() { Update({}); }

 private:
  struct BlendShape {
    int64_t index;
    size_t morph;
    double weight;  // What the node was last given.
  };

  uint64_t node_;  // The node's instance id, which stays safe to use after the node is freed.
  std::string part_;
  bool is_hidden_ = false;
  std::vector<BlendShape> shapes_;
};

}  // namespace posecast::godot
