// The `growth` benchmark: jobs that are run at a documented limit and at a tenth of it, to see how their cost grows.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>

#include "harness/temp_folder.h"
#include "posecast/folder/graph_folder.h"

namespace posecast::bench {

// One run of a job at one size: its temporary folder, and the cost that it measured. Any failure in a run throws.
class JobRun {
 public:
  explicit JobRun(int job_size);

  // Records the time and the peak memory of the work. A job prepares what it needs, and then calls this or MeasureLoad.
  void Measure(absl::FunctionRef<void()> work);
  // Writes the file, and measures loading it.
  void MeasureLoad(const std::string& file, const std::string& content);

  // Writes main.rig.json and main.graph.json with these members, and loads the folder. It also has a model.glb of 12
  // joints.
  std::shared_ptr<GraphFolder> Load(const std::string& rig, const std::string& graph) const;

  const int size;  // How many of its kind of thing the job should make.
  const test::TempFolder folder;
  double seconds = 0;
  double bytes = 0;  // The most that the work had allocated at once.
};

// Something that users can have many of, and how to measure the cost of that.
struct Job {
  std::string name;
  int limit;         // The largest size to run it at.
  std::string what;  // What the size counts, such as "joints".
  std::function<void(JobRun&)> run;
};

// Return the jobs for models, rigs and graphs, and those for worlds and their subscribers.
std::vector<Job> FileJobs();
std::vector<Job> WorldJobs();

// Throws if the status is an error.
void Require(const absl::Status& status);
// Returns `count` copies of the pattern, joined by `separator`. In each copy, # becomes its index, and % the next
// index, which wraps round to 0.
std::string Repeat(int count, const std::string& pattern, const std::string& separator = ",");

}  // namespace posecast::bench
