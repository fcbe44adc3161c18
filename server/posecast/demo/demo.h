// `posecast demo`: a server, a game server and a client in one process, to show Posecast at work.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/status.h>

#include "posecast/demo/character_assets.h"
#include "posecast/demo/stream_transport.h"
#include "posecast/wire/interest.h"

namespace posecast::demo {

// The settings of a demo, which its flags fill in.
struct Options {
  int characters = 500;
  int visible = 200;                  // How many of the characters the client follows.
  double falls = 0.01;                // The chance that a character is knocked down, every 2 s.
  double dwarves = 0.25;              // The share of the characters that have the other body type, if there is one.
  int port = 0;                       // The server's gRPC port. 0 takes any that is free.
  std::optional<int> websocket_port;  // The port on loopback for WebSocket subscribers. 0 takes any that is free.
  std::optional<int> udp_port;        // The same for subscribers over UDP.
  Encoding encoding = Encoding::kPoses;
  StreamTransport transport = StreamTransport::kGrpc;
  // The viewer's program and flags, without the address and the world. Empty for none.
  std::vector<std::string> viewer;
  bool needs_viewer = false;      // Whether the demo fails when the viewer does, instead of going on without it.
  std::optional<double> seconds;  // How long to run. Without it, the demo runs until it is told to stop.
};

// A function that sleeps for the given time and returns false, or returns true as soon as the user asks to stop.
using WaitForStop = std::function<bool(std::chrono::nanoseconds)>;

// Runs a server, a game that drives its characters and a client that follows some, all in this process and talking
// over loopback, and prints what happens.
absl::Status Run(const CharacterAssets& assets, const Options& options, const WaitForStop& wait_for_stop);

}  // namespace posecast::demo
