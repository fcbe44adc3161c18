// Starts another program, such as the viewer or a browser, beside this one.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

namespace posecast::demo {

// A child process that shares this one's terminal. The destructor sends it SIGTERM and waits for it, if it still runs.
class ChildProcess {
 public:
  ChildProcess() = default;
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  // Starts the process. The first argument is the program's path.
  absl::Status Start(std::vector<std::string> arguments);
  // Returns whether the process succeeded, in the first call after it has ended. Other calls return nothing. Never
  // blocks.
  std::optional<bool> TakeOutcome();

 private:
  pid_t pid_ = 0;
};

}  // namespace posecast::demo
