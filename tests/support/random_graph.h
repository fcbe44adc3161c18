#pragma once

#include <random>
#include <string>
#include <vector>

#include "posecast/builder/graph.h"
#include "support/puppet.h"

namespace posecast::test {

// Makes up graphs of every kind of node for the puppet, and commands for them. The same seed gives the same.
class RandomGraphs {
 public:
  explicit RandomGraphs(uint32_t seed) : random_(seed) {}

  // The members of a rig file that gives the puppet's clips events and root motion.
  std::string Rig();
  // Writes `main`, and `item`, which may be its child or fill its slots. No fade is shorter than 0.1 s.
  void WriteGraphs(const PuppetFolder& folder);

  Command Input();
  // Of those that change what runs, each with a fade. Some will be refused, such as one for a machine that is not
  // running.
  Command Interruption();

  int Below(int count) { return static_cast<int>(random_() % count); }
  // A multiple of 0.01.
  double Between(double lowest, double highest) {
    return lowest + Below(static_cast<int>(100 * (highest - lowest)) + 1) / 100.0;
  }
  std::string ClipName();

 private:
  std::string Graph(bool is_main);
  build::Pose Pose(int depth);
  build::Pose Leaf();
  build::Pose Blend(int depth);
  build::Pose Layers(int depth);
  build::Pose Machine(int depth);
  build::Pose Procedural(int depth);
  std::string Number();
  std::string Condition();
  bool Maybe() { return Below(2) == 0; }
  std::string OneOf(const std::vector<std::string>& choices) {
    return choices[Below(static_cast<int>(choices.size()))];
  }

  std::mt19937 random_;
  bool is_main_ = false;
  int machines_ = 0;
  int slots_ = 0;
};

}  // namespace posecast::test
