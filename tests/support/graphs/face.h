// A folder for the tests of morph targets and mesh parts.
#pragma once

#include <string>

#include "support/graphs/puppet.h"
#include "support/models/bodies.h"

namespace posecast::test {

// A PuppetFolder whose rig has the model of FaceGltf(), with the mask "head" and with its hat hidden.
struct FaceFolder : PuppetFolder {
  explicit FaceFolder(const std::string& graph) : PuppetFolder(graph) {
    Write("face.gltf", FaceGltf());
    Write("puppet.rig.json", R"({"model": "face.gltf", "masks": {"head": {"head": 1}}, "hidden_parts": ["hat"]})");
  }
};

}  // namespace posecast::test
