#include "bench/growth/growth.h"

#include <algorithm>
#include <stdexcept>

#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include "allocations/counter.h"
#include "bench/bench.h"
#include "bench/workloads.h"

namespace posecast::bench {
namespace {

struct JobCost {
  double seconds = 1e9;
  double bytes = 0;
};

// Returns the cost of the quickest of five runs, or of fewer once they have taken a second.
JobCost CostAt(const Job& job, int size) {
  JobCost cost;
  double spent = 0;
  for (int attempt = 0; attempt < 5 && spent < 1e9; ++attempt) {
    JobRun run(size);
    spent += TimeOf([&] { job.run(run); });
    cost = {std::min(cost.seconds, run.seconds), run.bytes};
  }
  return cost;
}

}  // namespace

JobRun::JobRun(int job_size) : size(job_size) { folder.Write("model.glb", GenerateModel(12)); }

void JobRun::Measure(absl::FunctionRef<void()> work) {
  const test::HeapCounter heap;
  seconds = TimeOf(work) / 1e9;
  bytes = static_cast<double>(heap.most_bytes);
}

void JobRun::MeasureLoad(const std::string& file, const std::string& content) {
  const std::string path = folder.Write(file, content);
  Measure([&] { Require(GraphFolder::Load(path).status()); });
}

std::shared_ptr<GraphFolder> JobRun::Load(const std::string& rig, const std::string& graph) const {
  folder.Write("main.rig.json", fmt::format(R"({{"model": "model.glb"{}{}}})", rig.empty() ? "" : ",", rig));
  folder.Write("main.graph.json", fmt::format(R"({{"rig": "main.rig.json", {}}})", graph));
  return GraphFolder::Load(folder.path()).value();
}

void Require(const absl::Status& status) {
  if (!status.ok()) throw std::runtime_error(std::string(status.message()));
}

std::string Repeat(int count, const std::string& pattern, const std::string& separator) {
  std::string text;
  for (int i = 0; i < count; ++i) {
    if (i > 0) text += separator;
    text += absl::StrReplaceAll(pattern, {{"#", std::to_string(i)}, {"%", std::to_string((i + 1) % count)}});
  }
  return text;
}

Figures Growth(const Options& options) {
  std::vector<Figure> figures;
  for (const std::vector<Job>& jobs : {FileJobs(), WorldJobs()}) {
    for (const Job& job : jobs) {
      if (!options.jobs.empty() && std::ranges::find(options.jobs, job.name) == options.jobs.end()) continue;
      const JobCost tenth = CostAt(job, job.limit / 10);
      const JobCost whole = CostAt(job, job.limit);
      figures.push_back(
          {"growth." + job.name + ".time", whole.seconds / tenth.seconds,
           fmt::format("times a tenth's: {:.3g} ms for {} {}", whole.seconds * 1e3, job.limit, job.what)});
      figures.push_back({"growth." + job.name + ".memory", whole.bytes / std::max(tenth.bytes, 1.0),
                         fmt::format("times a tenth's: {:.3g} MB", whole.bytes / 1e6)});
    }
  }
  if (figures.empty()) return absl::InvalidArgumentError("there is no job of that name");
  return figures;
}

}  // namespace posecast::bench
