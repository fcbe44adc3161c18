// The `import` benchmark: how the cost of importing grows with the input, how long a cooked rig takes to load, and
// what retargeting costs.

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cmath>

#include <fmt/core.h>

#include "bench/bench.h"
#include "harness/folders.h"
#include "harness/temp_folder.h"
#include "posecast/base/status_macros.h"
#include "posecast/folder/graph_folder.h"
#include "posecast/import/loader.h"

namespace posecast::bench {
namespace {

// Returns a BVH file at 120 Hz, of five chains of six joints from one root. Each `variant` moves differently.
std::string GenerateBvh(int frames, int variant) {
  std::string text =
      "HIERARCHY\nROOT hips\n{\nOFFSET 0 0 0\nCHANNELS 6 Xposition Yposition Zposition Zrotation Yrotation Xrotation\n";
  for (int joint = 0; joint < 30; ++joint) {
    text += fmt::format("JOINT joint{}\n{{\nOFFSET {} 0.15 0\nCHANNELS 3 Zrotation Yrotation Xrotation\n", joint,
                        0.03 * (joint % 5));
    if (joint % 6 == 5) text += "}}}}}}\n";
  }
  text += fmt::format("}}\nMOTION\nFrames: {}\nFrame Time: 0.00833333\n", frames);
  for (int frame = 0; frame < frames; ++frame) {
    for (int channel = 0; channel < 96; ++channel)
      text += fmt::format("{:.4f} ", (channel < 3 ? 1 : 30) * std::sin(frame * (0.01 + 0.0004 * channel) + variant));
    text += '\n';
  }
  return text;
}

struct ImportCost {
  double seconds = 0;
  double megabytes = 0;
};

// Imports the rig in a process of its own, so that the process's peak memory is the import's. A peak includes all the
// memory that a process was forked with. So a small shell forks it, and exits for this process to adopt it.
absl::StatusOr<ImportCost> CostOf(const std::filesystem::path& rig) {
  const std::string program = BuildFolder() / "bin/posecast";
  if (prctl(PR_SET_CHILD_SUBREAPER, 1) != 0) return absl::ErrnoToStatus(errno, "cannot adopt the import's process");
  int status = -1;
  rusage usage{};
  const double nanoseconds = TimeOf([&] {
    const pid_t shell = fork();
    if (shell == 0) {
      execl("/bin/sh", "sh", "-c", R"("$0" inspect "$1" --json >/dev/null &)", program.c_str(), rig.c_str(), nullptr);
      _exit(1);
    }
    waitpid(shell, nullptr, 0);
    wait4(-1, &status, 0, &usage);
  });
  if (status != 0) return absl::InternalError("cannot import " + rig.string());
  return ImportCost{nanoseconds / 1e9, static_cast<double>(usage.ru_maxrss) / 1e3};
}

// Imports the file `whole` and the file `tenth`, which has a tenth of its data, and adds figures that compare them.
absl::Status AddGrowth(const std::string& key, const std::string& what, const std::string& tenth,
                       const std::string& whole, std::vector<Figure>& figures) {
  POSECAST_ASSIGN(const ImportCost small, CostOf(tenth));
  POSECAST_ASSIGN(const ImportCost large, CostOf(whole));
  figures.insert(figures.end(),
                 {{key + "_s", large.seconds, "s to import " + what},
                  {key + "_time_ratio", large.seconds / small.seconds, "times as long as a tenth of it"},
                  {key + "_mb", large.megabytes, "MB at most"},
                  {key + "_memory_ratio", large.megabytes / small.megabytes, "times as much as a tenth of it"}});
  return absl::OkStatus();
}

// Adds the time that retargeting the rig's clips takes, against importing them. It includes reading their files, and
// leaves out reading the other body's. A rig that cannot be retargeted, such as an animal's, adds nothing.
void AddRetargeting(const Options& options, const test::TempFolder& folder, std::vector<Figure>& figures) {
  const std::string body = std::filesystem::absolute(options.body);
  const std::string other = folder.Write(
      "other.rig.json",
      fmt::format(R"({{"extends": "{}", "model": "{}"}})", std::filesystem::absolute(options.rig).string(), body));
  Diagnostics diagnostics;
  const auto importing = [&](const std::filesystem::path& file) {
    return [&, file] { Loader().LoadRig(file, diagnostics); };
  };
  const std::vector<double> times = TimeInterleaved({importing(options.rig), importing(body), importing(other)}, 9);
  if (diagnostics.error_count() == 0)
    figures.push_back({"import.retarget_ratio", (times[2] - times[1]) / times[0],
                       "times as long to retarget the rig as to import it"});
}

}  // namespace

Figures Imports(const Options& options) {
  const test::TempFolder folder;
  std::vector<Figure> figures;
  const std::string minute = folder.Write("minute.bvh", GenerateBvh(7200, 0));
  const std::string ten_minutes = folder.Write("long.bvh", GenerateBvh(72'000, 0));
  POSECAST_TRY(AddGrowth("import.bvh", "10 minutes of 31 joints at 120 Hz", minute, ten_minutes, figures));

  for (int clip = 0; clip < 500; ++clip) folder.Write(fmt::format("clips/{:03}.bvh", clip), GenerateBvh(120, clip));
  POSECAST_TRY(AddGrowth("import.library", "500 files of a second of those",
                         folder.Write("few.rig.json", R"({"model": "clips/000.bvh", "animations": "clips/*0.bvh"})"),
                         folder.Write("all.rig.json", R"({"model": "clips/000.bvh", "animations": "clips/*.bvh"})"),
                         figures));

  Diagnostics diagnostics;
  const std::shared_ptr<GraphFolder> files = GraphFolder::Load(options.rig, diagnostics);
  POSECAST_TRY(diagnostics.status());
  POSECAST_ASSIGN(const std::string bytes, files->Cook());
  const std::string pack = folder.Write("rig.pack", bytes);
  const std::vector<double> times = TimeInterleaved(
      {[&] { GraphFolder::Load(options.rig, diagnostics); }, [&] { GraphFolder::Load(pack, diagnostics); }}, 9);
  POSECAST_TRY(diagnostics.status());
  figures.insert(figures.end(), {{"import.rig_ms", times[0] / 1e6, "ms to import the rig"},
                                 {"import.pack_ms", times[1] / 1e6, "ms to load it from a pack"},
                                 {"import.pack_kb", static_cast<double>(bytes.size()) / 1e3, "KB in that"}});
  AddRetargeting(options, folder, figures);
  return figures;
}

}  // namespace posecast::bench
