#include "posecast/demo/child_process.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <system_error>

#include "posecast/base/assert.h"

namespace posecast::demo {

ChildProcess::~ChildProcess() {
  if (pid_ == 0) return;
  kill(pid_, SIGTERM);
  waitpid(pid_, nullptr, 0);
}

absl::Status ChildProcess::Start(std::vector<std::string> arguments) {
  POSECAST_ASSERT(pid_ == 0 && !arguments.empty());
  std::vector<char*> pointers(arguments.size() + 1);
  std::ranges::transform(arguments, pointers.begin(), [](std::string& argument) { return argument.data(); });
  // This process blocks SIGINT and SIGTERM so as to wait for them, and the child must not inherit that mask.
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  const int error = posix_spawn(&pid_, pointers[0], nullptr, &attributes, pointers.data(), environ);
  posix_spawnattr_destroy(&attributes);
  if (error == 0) return absl::OkStatus();
  pid_ = 0;
  return absl::InvalidArgumentError("cannot run " + arguments[0] + ": " + std::generic_category().message(error));
}

std::optional<bool> ChildProcess::TakeOutcome() {
  int status = 0;
  if (pid_ == 0 || waitpid(pid_, &status, WNOHANG) == 0) return std::nullopt;
  pid_ = 0;
  return WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

}  // namespace posecast::demo
