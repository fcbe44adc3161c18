#include "posecast/loadtest/server_process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <filesystem>

#include <absl/strings/ascii.h>

#include "posecast/base/status_macros.h"

namespace posecast::loadtest {
namespace {

// Returns the rest of the message after `marker` in a log of text or JSON, or an empty string if it is not there.
std::string TextAfter(std::string_view marker, const std::string& log) {
  const size_t found = log.find(marker);
  if (found == std::string::npos) return "";
  const size_t start = found + marker.size();
  return log.substr(start, log.find_first_of("\"\n", start) - start);
}

}  // namespace

absl::StatusOr<std::unique_ptr<ServerProcess>> ServerProcess::Start(const std::string& folder,
                                                                    const std::vector<std::string>& flags,
                                                                    absl::FunctionRef<bool()> is_stopped) {
  std::error_code ignored;
  std::vector<std::string> arguments = {std::filesystem::read_symlink("/proc/self/exe", ignored), "serve", "--port=0"};
  arguments.insert(arguments.end(), flags.begin(), flags.end());
  arguments.insert(arguments.end(), {"--", folder});
  std::unique_ptr<ServerProcess> server(new ServerProcess);
  POSECAST_TRY(server->Launch(std::move(arguments)));

  const std::string_view marker = "listening on ";
  std::string log;
  while (log.find('\n', log.find(marker)) == std::string::npos) {
    if (is_stopped()) return absl::CancelledError("the test was stopped before it began");
    if (pollfd pipe{server->log_, POLLIN}; poll(&pipe, 1, /*timeout=*/100) == 0) continue;
    if (!server->ReadLog(log))
      return absl::FailedPreconditionError("the server did not start: " + std::string(absl::StripAsciiWhitespace(log)));
  }
  server->address_ = TextAfter(marker, log);
  server->websocket_address_ = TextAfter("://", TextAfter("WebSockets on ", log));
  server->drain_ = std::thread([own = server.get()] {
    for (std::string unread; own->ReadLog(unread);) unread.clear();
  });
  return server;
}

absl::Status ServerProcess::Launch(std::vector<std::string> arguments) {
  std::vector<char*> pointers(arguments.size() + 1);
  std::ranges::transform(arguments, pointers.begin(), [](std::string& argument) { return argument.data(); });
  // POSECAST_ variables are left out. They are meant for a real server, whose address or state this one would then
  // take.
  std::vector<char*> environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!std::string_view(*entry).starts_with("POSECAST_")) environment.push_back(*entry);
  }
  environment.push_back(nullptr);

  std::array<int, 2> pipe{};
  if (pipe2(pipe.data(), O_CLOEXEC) != 0) return absl::ResourceExhaustedError("cannot make a pipe for the server");
  log_ = pipe[0];
  pid_ = fork();
  if (pid_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setpgid(0, 0);  // Keeps Ctrl-C from the server, since the test still has figures to fetch from it then.
    dup2(pipe[1], STDERR_FILENO);
    execve(pointers[0], pointers.data(), environment.data());
    _exit(1);
  }
  close(pipe[1]);
  return pid_ > 0 ? absl::OkStatus() : absl::ResourceExhaustedError("cannot make a process for the server");
}

bool ServerProcess::ReadLog(std::string& text) const {
  std::array<char, 4096> bytes{};
  const ssize_t count = read(log_, bytes.data(), bytes.size());
  if (count > 0) text.append(bytes.data(), count);
  return count > 0 || (count < 0 && errno == EINTR);
}

ServerProcess::~ServerProcess() {
  if (pid_ > 0) {
    kill(pid_, SIGTERM);
    waitpid(pid_, nullptr, 0);
  }
  if (drain_.joinable()) drain_.join();
  if (log_ >= 0) close(log_);
}

}  // namespace posecast::loadtest
