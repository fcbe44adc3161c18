#include "support/graphs/puppet.h"

#include <numbers>
#include <stdexcept>

#include <fmt/format.h>

#include "harness/gltf_writer.h"
#include "posecast/folder/graph_folder.h"

namespace posecast::test {
namespace {

// Returns the bytes of puppet.glb, with the skeleton and the clips that puppet.h describes.
std::string PuppetModel() {
  constexpr float kHalf = std::numbers::sqrt2_v<float> / 2;
  GltfWriter gltf;
  int probe = 1;
  for (const auto& [name, seconds] : {std::pair{"A", 1.0f}, {"B", 2.0f}, {"C", 0.5f}, {"D", 1.0f}}) {
    gltf.Animation(name, {{probe++, "translation", {0, seconds}, {0, 1, 0, seconds, 1, 0}}});
  }
  gltf.Animation("Travel", {{0, "translation", {0, 1}, {0, 0, 0, 0, 0, 2}}});
  gltf.Animation("Turn", {{0, "rotation", {0, 1}, {0, 0, 0, 1, 0, kHalf, 0, kHalf}}});
  gltf.Animation("Bend", {{5, "rotation", {0, 1}, {0, 0, 0, 1, kHalf, 0, 0, kHalf}}});
  gltf.Animation("Twist", {{5, "rotation", {0, 1}, {0, 0, 0, 1, 0, kHalf, 0, kHalf}}});
  gltf.Animation("Nod", {{9, "rotation", {0, 1}, {0, 0, 0, 1, kHalf, 0, 0, kHalf}}});
  return gltf.Glb(R"("nodes": [
      {"name": "root", "children": [1, 2, 3, 4, 5, 11]}, {"name": "a"}, {"name": "b"}, {"name": "c"}, {"name": "d"},
      {"name": "spine", "translation": [0, 1, 0], "children": [6, 9]},
      {"name": "arm", "translation": [0.2, 0.4, 0], "children": [7]},
      {"name": "forearm", "translation": [0.3, 0, 0], "children": [8]},
      {"name": "hand", "translation": [0.3, 0, 0]},
      {"name": "neck", "translation": [0, 0.5, 0], "children": [10]},
      {"name": "head", "translation": [0, 0.1, 0]},
      {"name": "hips", "translation": [0, 0.9, 0], "children": [12, 15]},
      {"name": "thigh_l", "translation": [0.1, 0, 0], "children": [13]},
      {"name": "shin_l", "translation": [0, -0.4, 0.1], "children": [14]},
      {"name": "foot_l", "translation": [0, -0.4, -0.1]},
      {"name": "thigh_r", "translation": [-0.1, 0, 0], "children": [16]},
      {"name": "shin_r", "translation": [0, -0.4, 0.1], "children": [17]},
      {"name": "foot_r", "translation": [0, -0.4, -0.1]}],
    "skins": [{"joints": [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17]}])");
}

}  // namespace

PuppetFolder::PuppetFolder(const std::string& graph, const std::string& rig) {
  static const std::string model = PuppetModel();
  Write("puppet.glb", model);
  Write("puppet.rig.json", fmt::format("{{ \"model\": \"puppet.glb\",\n{} }}", rig));
  AddGraph("main", graph);
}

void PuppetFolder::AddGraph(const std::string& name, const std::string& members) const {
  Write(name + ".graph.json", fmt::format("{{ \"rig\": \"puppet.rig.json\",\n{} }}", members));
}

std::shared_ptr<graph::Catalog> PuppetFolder::Load() const {
  Diagnostics diagnostics;
  const std::shared_ptr<GraphFolder> folder = GraphFolder::Load(path(), diagnostics);
  if (folder == nullptr) throw std::invalid_argument(Relative(std::string(diagnostics.status().message())));
  return folder->catalog();
}

std::string PuppetFolder::Problems(Diagnostics::Advice advice) const {
  Diagnostics diagnostics(advice);
  GraphFolder::Load(path(), diagnostics);
  return Relative(fmt::to_string(fmt::join(diagnostics.lines(), "\n")));
}

}  // namespace posecast::test
