#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/status.h>

#include "posecast/demo/cast.h"
#include "posecast/wire/interest.h"

namespace posecast::demo {

struct Options {
  int characters = 500;
  int visible = 200;
  double falls = 0.01;  // The chance that a character is knocked down, each time that it makes up its mind.
  int port = 0;         // 0 takes any that is free.
  Encoding encoding = Encoding::kPoses;
  std::vector<std::string> viewer;  // A program and its flags, to which the address and the world are added.
  bool needs_viewer = false;        // Otherwise the demo goes on if that fails.
  std::optional<double> seconds;    // Without it, until told to stop.
};

// Sleeps for that long, unless the user asks to stop: then it returns true.
using WaitForStop = std::function<bool(std::chrono::nanoseconds)>;

// Runs a server, a game that drives its characters and a client that follows some, all in this process and talking
// over loopback, and prints what happens.
absl::Status Run(const Cast& cast, const Options& options, const WaitForStop& wait_for_stop);

}  // namespace posecast::demo
