#pragma once

#include <future>
#include <map>
#include <optional>

#include "posecast/client/stream.h"
#include "viewer/model.h"

namespace viewer {

// Each rig's model, downloaded in the background when it is first seen.
class Wardrobe {
 public:
  explicit Wardrobe(const posecast::Stream& stream) : stream_(stream) {}

  // Null until it has come.
  const Model* Find(const posecast::Character& character);
  // How long the longest side of its mesh is in this pose, or failing that, of its skeleton, or failing both a person's
  // height.
  float SizeOf(const posecast::Character& character) const;

 private:
  struct Entry {
    std::future<absl::StatusOr<posecast::Mesh>> download;
    posecast::Mesh mesh;
    std::optional<Model> model;
  };

  const posecast::Stream& stream_;
  std::map<uint64_t, Entry> entries_;
};

}  // namespace viewer
