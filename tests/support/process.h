// Runs the build's programs, and shell commands, from tests.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <optional>
#include <string>
#include <vector>

namespace posecast::test {

// A child process whose output is captured. The destructor kills it if it is still running.
class Process {
 public:
  // Starts the process in `folder`. The first argument is the name of a program of the build, or the absolute path of
  // any other program.
  explicit Process(std::vector<std::string> arguments, const std::string& folder = ".");
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  // Waits for a line of standard output or standard error that contains `text`, and returns what follows `text` on that
  // line. Throws if the output ends or two minutes pass first.
  std::string WaitForLine(const std::string& text);
  void Signal(int signal) const;
  // Waits for the process to end, and returns its exit status, or 128 plus the signal that ended it. Returns -1 if it
  // is still running after `timeout`.
  int Wait(std::chrono::seconds timeout = std::chrono::seconds(120));

  pid_t id() const { return pid_; }
  // Return what WaitForLine and Wait have read so far from standard output, and from standard error.
  const std::string& out() const { return out_.text; }
  const std::string& err() const { return err_.text; }

 private:
  // One of the child's output streams, and the text read from it so far.
  struct Output {
    int pipe = -1;  // The pipe to read from, or -1 once the stream has ended.
    std::string text;
  };

  // Waits for more output, and stores it. Returns false once both streams have ended, or the deadline has passed.
  bool ReadMore(std::chrono::steady_clock::time_point deadline);

  pid_t pid_ = 0;
  Output out_;
  Output err_;
  std::optional<int> status_;  // The exit status, once Wait has seen the process end.
};

// Returns `printed` without the importer's progress lines, since whether those appear depends on the machine's speed.
std::string WithoutProgress(const std::string& printed);

// Runs a command in `sh`, with the build's programs on its path. Returns its standard output and standard error,
// without progress lines.
std::string Shell(const std::string& command, const std::string& folder = ".");

}  // namespace posecast::test
