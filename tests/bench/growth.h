// Jobs that are run at a stated limit and at a tenth of it, to see how their cost grows.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>

#include "harness/scratch.h"
#include "posecast/folder/graph_folder.h"

namespace posecast::bench {

// One run of a job. What fails in it throws.
class Trial {
 public:
  explicit Trial(int job_size);

  // A job prepares what it needs, and then calls one of these.
  void Measure(absl::FunctionRef<void()> work);
  void MeasureLoad(const std::string& file, const std::string& content);

  // Of main.rig.json and main.graph.json with these members, beside a model.glb of 12 joints.
  std::shared_ptr<GraphFolder> Load(const std::string& rig, const std::string& graph) const;

  const int size;
  const test::Scratch folder;
  double seconds = 0;
  double bytes = 0;  // The most that the work had allocated at once.
};

struct Job {
  std::string name;
  int limit;
  std::string what;
  std::function<void(Trial&)> run;
};

std::vector<Job> FileJobs();
std::vector<Job> WorldJobs();

void Require(const absl::Status& status);
// `count` of the pattern, in which # is the number of each and % that of the next, round the end.
std::string Repeat(int count, const std::string& pattern, const std::string& separator = ",");

}  // namespace posecast::bench
