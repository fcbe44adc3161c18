#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

namespace posecast::bench {

struct Options {
  std::filesystem::path rig;
  std::filesystem::path graph;  // Of a hero. Empty for the mannequin's.
  int characters = 10'000;
  int clients = 100;  // These two are the service's.
  int seconds = 60;
  std::vector<std::string> jobs;  // Of growth. Empty for all.
};

struct Figure {
  std::string key;
  double value;
  std::string meaning;
};
using Figures = absl::StatusOr<std::vector<Figure>>;

// In nanoseconds.
double TimeOf(absl::FunctionRef<void()> work);
double Median(std::vector<double> times);

// Runs the contenders in turn, many times over, so that a busy moment of the machine falls on all alike. Returns each
// one's median time in nanoseconds.
std::vector<double> Race(const std::vector<std::function<void()>>& contenders, int rounds);

Figures Crowd(const Options& options);
Figures Growth(const Options& options);
Figures Heroes(const Options& options);
Figures Hits(const Options& options);
Figures Imports(const Options& options);
Figures LargeGraph(const Options& options);
Figures Memory(const Options& options);
Figures Mixed(const Options& options);
Figures Network(const Options& options);
Figures Ragdolls(const Options& options);
Figures Rewind(const Options& options);
Figures Rollback(const Options& options);
Figures Scale(const Options& options);
Figures Service(const Options& options);
Figures Steps(const Options& options);
Figures Wire(const Options& options);
Figures TimeFrames(const Options& options);  // A part of that.

}  // namespace posecast::bench
