#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

namespace posecast::bench {

struct Options {
  std::filesystem::path rig;
  std::filesystem::path graph;  // Of a hero. Empty for the mannequin's.
};

struct Figure {
  std::string key;
  double value;
  std::string meaning;
};
using Figures = absl::StatusOr<std::vector<Figure>>;

// Runs the contenders in turn, many times over, so that a busy moment of the machine falls on all alike. Returns each
// one's median time in nanoseconds.
std::vector<double> Race(const std::vector<std::function<void()>>& contenders, int rounds);

Figures Hits(const Options& options);
Figures Ragdolls(const Options& options);
Figures Rollback(const Options& options);
Figures Steps(const Options& options);
Figures Crowd(const Options& options);
Figures LargeGraph(const Options& options);
Figures Network(const Options& options);
Figures Wire(const Options& options);

}  // namespace posecast::bench
