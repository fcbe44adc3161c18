// The program behind `./dev bench`. It runs the named benchmarks, and prints their figures.
#include <cstdio>
#include <map>

#include <CLI/CLI.hpp>
#include <absl/synchronization/mutex.h>
#include <fmt/format.h>
#include <tbb/global_control.h>

#include "bench/bench.h"
#include "bench/workloads.h"
#include "harness/temp_folder.h"
#include "posecast/demo/character_assets.h"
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
  // Debian's Abseil would look for deadlocks each time that gRPC takes a lock, which is slow.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  const std::map<std::string, Figures (*)(const Options&)> benchmarks = {{"crowd", Crowd},
                                                                         {"graph", LargeGraph},
                                                                         {"growth", Growth},
                                                                         {"hero", Heroes},
                                                                         {"hits", Hits},
                                                                         {"import", Imports},
                                                                         {"loss", Loss},
                                                                         {"memory", Memory},
                                                                         {"mixed", Mixed},
                                                                         {"network", Network},
                                                                         {"ragdolls", Ragdolls},
                                                                         {"rewind", Rewind},
                                                                         {"rollback", Rollback},
                                                                         {"scale", Scale},
                                                                         {"service", Service},
                                                                         {"step", Steps},
                                                                         {"transports", Transports},
                                                                         {"wire", Wire}};
  std::vector<std::string> names;
  Options options{.rig = demo::MannequinFolder() / "mannequin.rig.json", .body = demo::MannequinFolder() / "dwarf.glb"};
  std::string kernels = InstructionSet();
  int joints = 0;
  bool as_json = false;

  CLI::App app("Measures Posecast's speed, memory and streams.", "./dev bench");
  app.add_option("names", names, "The benchmarks to run; by default, all but growth, service and transports")
      ->check(CLI::IsMember(benchmarks));
  CLI::Option* rig = app.add_option("--rig", options.rig, "A rig or model, instead of the mannequin");
  app.add_option("--joints", joints, "Or a generated one, of this many")->check(CLI::Range(8, 1000))->excludes(rig);
  app.add_option("--graph", options.graph, "A graph to play the hero, instead of the mannequin's");
  app.add_option("--body", options.body, "For import: a model to retarget the rig's clips to, instead of the dwarf");
  app.add_option("--characters", options.characters, "In a world")
      ->check(CLI::Range(100, 100'000))
      ->capture_default_str();
  app.add_option("--clients", options.clients, "Of the service")->check(CLI::Range(1, 1000))->capture_default_str();
  app.add_option("--seconds", options.seconds, "That service and transports run for")
      ->check(CLI::Range(1, 600))
      ->capture_default_str();
  app.add_option("--job", options.jobs, "Of growth, instead of all");
  app.add_option("--server", options.server, "For transports: a server with --udp, over a good link");
  app.add_option("--bad-link", options.bad_link, "For transports: the same server, over a bad link");
  app.add_option("--kernels", kernels, "The instruction set")->check(CLI::IsMember(InstructionSets()));
  app.add_flag("--json", as_json, "Print one flat JSON object");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }

  UseInstructionSet(kernels);
  const test::TempFolder scratch;
  if (joints > 0) options.rig = scratch.Write(fmt::format("{}_joints.glb", joints), GenerateModel(joints));
  fmt::print(stderr, "{}, with {} kernels\n", options.rig.filename().string(), InstructionSet());
  std::vector<Figure> figures;
  for (const auto& [name, run] : benchmarks) {
    if (names.empty() ? run == Growth || run == Service || run == Transports
                      : std::ranges::find(names, name) == names.end())
      continue;
    std::optional<tbb::global_control> one_thread;
    if (run != Ragdolls && run != Scale && run != Service)
      one_thread.emplace(tbb::global_control::max_allowed_parallelism, 1);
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
