// A world whose events can be told from its ticks alone, for tests in which the server keeps the time.
#pragma once

#include <string>
#include <vector>

#include "posecast/client/control.h"
#include "posecast/client/stream.h"
#include "posecast/client/tick_stream.h"
#include "support/puppet.h"

namespace posecast::test {

// Its graph "main" has the cue "beat" four times a second, and the int parameter "count".
class MetronomeFolder : public PuppetFolder {
 public:
  MetronomeFolder();
};

// Makes a world of one such character, and follows it both as a client and as a game server.
class Metronome {
 public:
  static constexpr double kTickRate = 32;
  static constexpr uint64_t kTicksABeat = 8;

  Metronome(const std::string& address, const std::string& world, const Credentials& credentials = {});

  // Waits until both have had so many more. It fails the test if those do not come.
  void HearBeats(size_t more);
  // No beat is missing or repeated, no tick's report is, and the client has been in one world throughout.
  void ExpectEveryEventOnce();

  uint64_t reconnections() const { return stream_.statistics().reconnections; }

  const ControlClient control;

 private:
  void Take();

  Stream stream_;
  TickStream reports_;
  std::vector<uint64_t> beats_;
  std::vector<uint64_t> reported_ticks_;
  int new_worlds_ = 0;
};

}  // namespace posecast::test
