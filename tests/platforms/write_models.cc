// Writes a tiny model for each decoder that the world library carries, into the current folder.

#include <fstream>
#include <iostream>
#include <stdexcept>
#include <string>

#include "support/models/compressed_gltf.h"
#include "support/models/fbx_writer.h"

namespace posecast::test {
namespace {

// Returns a binary FBX file, whose keys are deflated.
std::string DeflatedFbx() {
  FbxWriter file;
  file.Take("slide", 0, 1);
  file.Animate(file.Bone("bone", 0, "Lcl Translation=2,0,0"), "Lcl Rotation", "Z", {{0, 0}, {1, 70}});
  return file.Binary(7400);
}

void WriteModel(const std::string& name, const std::string& bytes) {
  if (!(std::ofstream(name, std::ios::binary) << bytes << std::flush)) throw std::runtime_error("cannot write " + name);
}

}  // namespace
}  // namespace posecast::test

int main() try {
  posecast::test::WriteModel("draco.gltf", posecast::test::DracoGltf());
  posecast::test::WriteModel("meshopt.gltf", posecast::test::MeshoptGltf());
  posecast::test::WriteModel("deflated.fbx", posecast::test::DeflatedFbx());
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
