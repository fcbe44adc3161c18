#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>

#include <absl/status/status.h>

#include "posecast/demo/cast.h"
#include "posecast/wire/interest.h"

namespace posecast::demo {

struct Options {
  int characters = 500;
  int followed = 200;
  int port = 0;
  Encoding encoding = Encoding::kPoses;
  std::string viewer;             // A program.                   // 0 takes any that is free.
  std::optional<double> seconds;  // Without it, until told to stop.
};

// Sleeps for that long, unless the user asks to stop: then it returns true.
using WaitForStop = std::function<bool(std::chrono::nanoseconds)>;

// Runs a server, a game that drives its characters and a client that follows some, all in this process and talking
// over loopback, and prints what happens.
absl::Status Run(const Cast& cast, const Options& options, const WaitForStop& wait_for_stop);

}  // namespace posecast::demo
