// The benchmarks' entry points, and the timing functions that they share. docs/performance.md describes each benchmark.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

namespace posecast::bench {

// The flags of `./dev bench`.
struct Options {
  std::filesystem::path rig;
  std::filesystem::path graph;  // The hero's graph, or empty for the mannequin's.
  std::filesystem::path body;   // The model that the import benchmark retargets the rig's clips to.
  int characters = 10'000;
  int clients = 100;              // How many clients the service benchmark has.
  int seconds = 60;               // How long the service benchmark runs.
  std::vector<std::string> jobs;  // Which jobs the growth benchmark runs, or empty for all.
  // The server that the transports benchmark watches: its gRPC address over a good link, and over the bad one.
  std::string server;
  std::string bad_link;
};

// One result of a benchmark.
struct Figure {
  std::string key;  // The result's name, such as "crowd.ns".
  double value;
  std::string meaning;  // The text that is printed after the value.
};
using Figures = absl::StatusOr<std::vector<Figure>>;

// Runs the work once, and returns how many nanoseconds it took.
double TimeOf(absl::FunctionRef<void()> work);
double Median(std::vector<double> times);

// Runs the tasks one after another, `rounds` times over, so that a busy moment of the machine affects them all alike.
// Returns each task's median time, in nanoseconds.
std::vector<double> TimeInterleaved(const std::vector<std::function<void()>>& tasks, int rounds);

// Each of these runs one benchmark. main.cc gives their names on the command line.
Figures Crowd(const Options& options);
Figures Growth(const Options& options);
Figures Heroes(const Options& options);
Figures Hits(const Options& options);
Figures Imports(const Options& options);
Figures LargeGraph(const Options& options);
Figures Loss(const Options& options);
Figures Memory(const Options& options);
Figures Mixed(const Options& options);
Figures Network(const Options& options);
Figures Ragdolls(const Options& options);
Figures Rewind(const Options& options);
Figures Rollback(const Options& options);
Figures Scale(const Options& options);
Figures Service(const Options& options);
Figures Steps(const Options& options);
Figures Transports(const Options& options);
Figures Wire(const Options& options);
// Measures the times of encoding, sending and decoding, which Wire reports with its sizes.
Figures TimeFrames(const Options& options);

}  // namespace posecast::bench
