#include "posecast/demo/child.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <system_error>

namespace posecast::demo {

Child::~Child() {
  if (id_ == 0) return;
  kill(id_, SIGTERM);
  waitpid(id_, nullptr, 0);
}

absl::Status Child::Start(std::vector<std::string> arguments) {
  std::vector<char*> pointers(arguments.size() + 1);
  std::ranges::transform(arguments, pointers.begin(), [](std::string& argument) { return argument.data(); });
  // This process holds Ctrl-C back, and the child must not inherit that.
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  const int error = posix_spawn(&id_, pointers[0], nullptr, &attributes, pointers.data(), environ);
  posix_spawnattr_destroy(&attributes);
  if (error == 0) return absl::OkStatus();
  id_ = 0;
  return absl::InvalidArgumentError("cannot run " + arguments[0] + ": " + std::generic_category().message(error));
}

std::optional<bool> Child::TakeOutcome() {
  int status = 0;
  if (id_ == 0 || waitpid(id_, &status, WNOHANG) == 0) return std::nullopt;
  id_ = 0;
  return WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

}  // namespace posecast::demo
