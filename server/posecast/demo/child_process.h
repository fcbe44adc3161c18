// Starts another program, such as the viewer or a browser, beside this one.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

namespace posecast::demo {

// A child process that shares its parent's terminal. If it is still running, the destructor sends it SIGTERM and waits
// for it.
class ChildProcess {
 public:
  ChildProcess() = default;
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  // Starts the process. The first argument is the program's path.
  absl::Status Start(std::vector<std::string> arguments);
  // Polls the process without blocking. The first call after it has exited returns whether its exit status was 0. Every
  // other call returns nothing.
  std::optional<bool> TakeOutcome();

 private:
  pid_t pid_ = 0;
};

}  // namespace posecast::demo
