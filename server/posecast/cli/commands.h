// The commands of the `posecast` program. Each returns its exit status: 0 done, 1 bad input or a failed check.
// Results go to standard output, and messages to standard error.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "posecast/demo/demo.h"
#include "posecast/wire/interest.h"

namespace posecast::cli {

int Inspect(const std::string& rig, bool as_json);
int Sample(const std::string& rig, const std::string& clip, const std::vector<double>& times);
int Check(const std::vector<std::string>& paths);
int Simulate(const std::string& graph, const std::string& script, std::optional<Encoding> via, bool explains);

struct ReplayOptions {
  std::string folder;
  std::string log;
  uint64_t seek = 0;
  std::optional<uint64_t> until;
  std::optional<int> port;  // To serve it on.
  double speed = 1;
  std::string snapshot;
};
int RunReplay(const ReplayOptions& options);
// An empty `model` is the mannequin.
int Demo(const std::string& model, const demo::Options& options);

}  // namespace posecast::cli
