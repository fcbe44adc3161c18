// Fetches the meshes that the viewer draws.
#pragma once

#include <future>
#include <map>
#include <optional>

#include "posecast/client/stream.h"
#include "viewer/model.h"

namespace viewer {

// Holds each rig's model. A rig's mesh is downloaded in the background when a character first shows that rig.
class MeshCache {
 public:
  explicit MeshCache(const posecast::Stream& stream) : stream_(stream) {}

  // Returns the model of the character's rig, or null while it is still being downloaded. Call it on the OpenGL thread.
  const Model* Find(const posecast::Character& character);
  // Returns the longest side, in metres, of the bounding box of the character's posed mesh and joints. If the box is
  // empty, returns a person's height. Call Find() for `character` first.
  float SizeOf(const posecast::Character& character) const;

 private:
  // One rig's mesh. `model` is set once the download has finished.
  struct Entry {
    std::future<absl::StatusOr<posecast::Mesh>> download;
    posecast::Mesh mesh;
    std::optional<Model> model;
  };

  const posecast::Stream& stream_;
  std::map<uint64_t, Entry> entries_;  // Keyed by the rig's id.
};

}  // namespace viewer
