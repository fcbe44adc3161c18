#include "support/process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <filesystem>
#include <sstream>
#include <stdexcept>

#include "harness/folders.h"

namespace posecast::test {

using Clock = std::chrono::steady_clock;

Process::Process(std::vector<std::string> arguments, const std::string& folder) {
  arguments.front() = BuildFolder() / "bin" / arguments.front();
  std::vector<char*> pointers(arguments.size() + 1);
  std::ranges::transform(arguments, pointers.begin(), [](std::string& argument) { return argument.data(); });

  std::array<int, 2> out{};
  std::array<int, 2> err{};
  if (pipe2(out.data(), O_CLOEXEC) != 0 || pipe2(err.data(), O_CLOEXEC) != 0) throw std::runtime_error("no pipe");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, out[1], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, err[1], STDERR_FILENO);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  const int error = posix_spawn(&pid_, pointers.front(), &actions, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(out[1]);
  close(err[1]);
  out_.pipe = out[0];
  err_.pipe = err[0];
  if (error != 0) throw std::runtime_error("cannot run " + arguments.front());
}

Process::~Process() {
  if (status_) return;
  Signal(SIGKILL);
  Wait();
}

void Process::Signal(int signal) const {
  if (!status_) kill(pid_, signal);
}

bool Process::ReadMore(Clock::time_point deadline) {
  std::array<pollfd, 2> pipes = {{{out_.pipe, POLLIN}, {err_.pipe, POLLIN}}};
  const auto left = std::chrono::duration_cast<std::chrono::milliseconds>(deadline - Clock::now()).count();
  if ((out_.pipe < 0 && err_.pipe < 0) || left <= 0 || poll(pipes.data(), 2, static_cast<int>(left)) <= 0) return false;
  Output& ready = pipes[0].revents != 0 ? out_ : err_;
  std::array<char, 65536> bytes{};
  if (const ssize_t count = read(ready.pipe, bytes.data(), bytes.size()); count > 0) {
    ready.text.append(bytes.data(), count);
  } else {
    close(std::exchange(ready.pipe, -1));
  }
  return true;
}

std::string Process::WaitForLine(const std::string& text) {
  const Clock::time_point deadline = Clock::now() + std::chrono::seconds(120);
  do {
    for (const std::string* written : {&out_.text, &err_.text}) {
      const size_t start = written->find(text);
      const size_t end = written->find('\n', start);
      if (end != std::string::npos) return written->substr(start + text.size(), end - start - text.size());
    }
  } while (ReadMore(deadline));
  throw std::runtime_error("no line with '" + text + "' in:\n" + out_.text + err_.text);
}

int Process::Wait(std::chrono::seconds timeout) {
  if (status_) return *status_;
  const Clock::time_point deadline = Clock::now() + timeout;
  while (ReadMore(deadline)) {
  }
  if (out_.pipe >= 0 || err_.pipe >= 0) return -1;
  int status = 0;
  waitpid(pid_, &status, 0);
  return status_.emplace(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
}

std::string WithoutProgress(const std::string& printed) {
  std::string rest;
  std::istringstream lines(printed);
  for (std::string line; std::getline(lines, line);) {
    const bool is_progress = (line.starts_with("importing ") || line.starts_with("reading ")) && line.ends_with('%');
    if (!is_progress) rest += lines.eof() ? line : line + '\n';
  }
  return rest;
}

std::string Shell(const std::string& command, const std::string& folder) {
  const std::filesystem::path programs = BuildFolder() / "bin";
  Process shell({"/bin/sh", "-c", "exec 2>&1; PATH=$0:$PATH; " + command, programs}, folder);
  shell.Wait();
  return WithoutProgress(shell.out());
}

}  // namespace posecast::test
