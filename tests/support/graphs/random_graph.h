// Random graphs and commands for property tests.
#pragma once

#include <random>
#include <string>
#include <vector>

#include "posecast/builder/graph.h"
#include "support/graphs/puppet.h"

namespace posecast::test {

// Generates graphs for the puppet (the test rig of puppet.h) that use every kind of node, and commands for them. The
// same seed gives the same results.
class RandomGraphs {
 public:
  explicit RandomGraphs(uint32_t seed) : random_(seed) {}

  // Returns the JSON members of a rig file that gives the puppet's clips events and root motion.
  std::string Rig();
  // Writes the graph `main`, and the graph `item`, which may be its child or fill its slots. No fade is shorter than
  // 0.1 s.
  void WriteGraphs(const PuppetFolder& folder);

  // Returns a command that sets a parameter or the playback rate.
  Command Input();
  // Returns a random Play, Attach, Detach or ChangeGraph command, with a fade. Some will be refused, such as one for a
  // machine that is not running.
  Command Interruption();

  // Returns a random whole number from 0 to count - 1.
  int Below(int count) { return static_cast<int>(random_() % count); }
  // Returns `lowest` plus a random multiple of 0.01, up to `highest`.
  double Between(double lowest, double highest) {
    return lowest + Below(static_cast<int>(100 * (highest - lowest)) + 1) / 100.0;
  }
  // Returns the name of any of the puppet's clips.
  std::string ClipName();

 private:
  // Each of these returns a random part of a graph. `depth` is how many more levels of nodes it may have.
  std::string Graph(bool is_main);
  build::Pose Pose(int depth);
  build::Pose Leaf();
  build::Pose Blend(int depth);
  build::Pose Layers(int depth);
  build::Pose Machine(int depth);
  build::Pose Procedural(int depth);
  build::Pose Locomotion(int depth);
  // These return a random expression: a numeric one, and a condition for a transition.
  std::string Number();
  std::string Condition();
  // Returns true half of the time.
  bool Maybe() { return Below(2) == 0; }
  std::string OneOf(const std::vector<std::string>& choices) {
    return choices[Below(static_cast<int>(choices.size()))];
  }

  std::mt19937 random_;
  bool is_main_ = false;  // Whether the graph being generated is `main`. Only `main` has slots and child graphs.
  int machines_ = 0;      // The number of machines in that graph so far, for naming the next.
  int slots_ = 0;         // The number of slots and child graphs in that graph so far.
};

}  // namespace posecast::test
