// A world that fires an event at a fixed rate, so that a test can tell whether any was lost or repeated. It is for
// tests in which the server runs on its own clock, and is restarted, reloaded or moved.
#pragma once

#include <string>
#include <vector>

#include "posecast/client/control.h"
#include "posecast/client/stream.h"
#include "posecast/client/tick_stream.h"
#include "support/graphs/puppet.h"

namespace posecast::test {

// A folder whose graph "main" fires the cue "beat" four times a second, and has the int parameter "count".
class BeatFolder : public PuppetFolder {
 public:
  BeatFolder();
};

// A test client that checks for lost or repeated events. It creates a world with one BeatFolder character on a server,
// and subscribes to both its stream and its tick reports.
class BeatWatcher {
 public:
  static constexpr double kTickRate = 32;
  static constexpr uint64_t kTicksABeat = 8;  // The ticks from one beat to the next.

  BeatWatcher(const std::string& address, const std::string& world, const Credentials& credentials = {});

  // Waits until the stream has delivered `more` further beats, and the reports have caught up. Fails the test if they
  // do not.
  void WaitForBeats(size_t more);
  // Fails the test if a beat or a tick's report was lost or repeated, or if the world came back as a new one.
  void ExpectEveryEventOnce();

  uint64_t reconnections() const { return stream_.statistics().reconnections; }

  const ControlClient control;

 private:
  // Collects the beats and reports that have arrived.
  void Collect();

  Stream stream_;
  TickStream reports_;
  std::vector<uint64_t> beats_;  // The tick of each beat received.
  std::vector<uint64_t> reported_ticks_;
  int new_worlds_ = 0;  // How many times the stream has found a new world in place of the original.
};

}  // namespace posecast::test
