#pragma once

#include <sys/types.h>

#include <chrono>
#include <optional>
#include <string>
#include <vector>

namespace posecast::test {

// A program of the build, run as a child. It is killed if it is still running when this goes.
class Process {
 public:
  // The first argument is the program's name, or the whole path of any other.
  explicit Process(std::vector<std::string> arguments, const std::string& folder = ".");
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  // Waits for a line of either stream that holds `text`, and returns the rest of it. Throws if none comes.
  std::string WaitForLine(const std::string& text);
  void Signal(int signal) const;
  // The exit status, 128 plus the signal that ended it, or -1 if it is still running after that time.
  int Wait(std::chrono::seconds patience = std::chrono::seconds(120));

  pid_t id() const { return pid_; }
  const std::string& out() const { return out_.text; }
  const std::string& err() const { return err_.text; }

 private:
  struct Output {
    int pipe = -1;  // Until it ends.
    std::string text;
  };

  // False once both streams have ended, or the time has come.
  bool ReadMore(std::chrono::steady_clock::time_point deadline);

  pid_t pid_ = 0;
  Output out_;
  Output err_;
  std::optional<int> status_;
};

// Whether an import tells of its progress depends on the machine's speed.
std::string WithoutProgress(const std::string& printed);

// Runs a command of `sh`, with the build's programs on its path, and returns the rest of what both streams printed.
std::string Shell(const std::string& command, const std::string& folder = ".");

}  // namespace posecast::test
