// Generates a model with any number of joints, for `--joints` and the growth benchmark.
#include <cmath>
#include <numbers>
#include <random>

#include <fmt/format.h>

#include "bench/workloads.h"
#include "harness/gltf_writer.h"

namespace posecast::bench {
namespace {

constexpr int kLimbJoints = 6;
constexpr int kClips = 12;

// Returns a clip of one second at 30 Hz, in which each joint swings about an axis of its own, and the root bobs.
std::vector<test::GltfWriter::Channel> SwingingChannels(int joints, std::mt19937& random) {
  std::uniform_real_distribution<float> any(-1, 1);
  std::vector<test::GltfWriter::Channel> channels(joints + 1, {0, "translation"});
  for (int joint = 0; joint <= joints; ++joint) {
    test::GltfWriter::Channel& channel = channels[joint];
    if (joint < joints) channel = {joint, "rotation"};
    const glm::vec3 axis = glm::normalize(glm::vec3{any(random), any(random), any(random)});
    const float phase = 3 * any(random);
    for (int key = 0; key <= 30; ++key) {
      channel.times.push_back(static_cast<float>(key) / 30);
      const float wave = std::sin(2 * std::numbers::pi_v<float> * channel.times.back() + phase);
      const glm::quat q = glm::angleAxis(0.3f * wave, axis);
      if (joint < joints) channel.values.insert(channel.values.end(), {q.x, q.y, q.z, q.w});
      if (joint == joints) channel.values.insert(channel.values.end(), {0, 0.9f + 0.05f * wave, 0});
    }
  }
  return channels;
}

}  // namespace

std::string GenerateModel(int joints) {
  // The first limb is the trunk, and each of the others grows from a joint of one of the first four.
  std::mt19937 random(1);
  std::vector<std::vector<int>> children(joints);
  for (int joint = 1; joint < joints; ++joint)
    children[joint % kLimbJoints != 0 ? joint - 1 : random() % std::min(joint, 4 * kLimbJoints)].push_back(joint);

  std::vector<std::string> nodes(joints);
  for (int joint = 0; joint < joints; ++joint) {
    nodes[joint] = fmt::format(R"({{"name": "{}", "translation": [0, 0.06, 0], "children": [{}]}})",
                               joint == 2 ? "chest" : fmt::format("joint{}", joint), fmt::join(children[joint], ","));
  }
  test::GltfWriter writer;
  for (int clip = 0; clip < kClips; ++clip)
    writer.Animation(fmt::format("clip{}", clip), SwingingChannels(joints, random));
  return writer.Glb(fmt::format(R"("nodes": [{}], "scenes": [{{"nodes": [0]}}])", fmt::join(nodes, ",")));
}

}  // namespace posecast::bench
