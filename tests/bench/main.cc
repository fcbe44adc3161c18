#include <cstdio>
#include <map>

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <tbb/global_control.h>

#include "bench/bench.h"
#include "posecast/demo/cast.h"
#include "posecast/pose/batch.h"

namespace posecast::bench {
namespace {

void Print(const std::vector<Figure>& figures, bool as_json) {
  std::vector<std::string> members;
  for (const auto& [key, value, meaning] : figures) {
    if (!as_json) fmt::print("{:28} {:>10.4g}  {}\n", key, value, meaning);
    members.push_back(fmt::format(R"("{}": {:.6g})", key, value));
  }
  if (as_json) fmt::print("{{{}}}\n", fmt::join(members, ", "));
}

int Main(int argc, char** argv) {
  const std::map<std::string, Figures (*)(const Options&)> benchmarks = {
      {"crowd", Crowd},       {"graph", LargeGraph},  {"hits", Hits},  {"network", Network},
      {"ragdolls", Ragdolls}, {"rollback", Rollback}, {"step", Steps}, {"wire", Wire}};
  std::vector<std::string> names;
  Options options{.rig = demo::MannequinFolder() / "mannequin.rig.json"};
  std::string kernels = InstructionSet();
  bool as_json = false;

  CLI::App app("Measures Posecast's speed, on one thread, and its streams.", "./dev bench");
  app.add_option("names", names, "The benchmarks to run; all by default")->check(CLI::IsMember(benchmarks));
  app.add_option("--rig", options.rig, "A rig or model, instead of the mannequin");
  app.add_option("--graph", options.graph, "A graph to play the hero, instead of the mannequin's");
  app.add_option("--kernels", kernels, "The instruction set")->check(CLI::IsMember(InstructionSets()));
  app.add_flag("--json", as_json, "Print one flat JSON object");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }

  UseInstructionSet(kernels);
  fmt::print(stderr, "{}, with {} kernels, on one thread\n", options.rig.filename().string(), InstructionSet());
  std::vector<Figure> figures;
  for (const auto& [name, run] : benchmarks) {
    if (!names.empty() && std::ranges::find(names, name) == names.end()) continue;
    // That one compares one thread with all.
    std::optional<tbb::global_control> one_thread;
    if (run != Ragdolls) one_thread.emplace(tbb::global_control::max_allowed_parallelism, 1);
    const Figures own = run(options);
    if (!own.ok()) {
      fmt::print(stderr, "{}: {}\n", name, std::string(own.status().message()));
      return 1;
    }
    figures.insert(figures.end(), own->begin(), own->end());
  }
  Print(figures, as_json);
  return 0;
}

}  // namespace
}  // namespace posecast::bench

int main(int argc, char** argv) {
  try {
    return posecast::bench::Main(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}
