#pragma once

#include <memory>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "posecast/playback/playback.h"

namespace posecast {

namespace internal {
class Receiver;
}

struct StreamOptions {
  std::string world;
  std::vector<CharacterId> characters;  // All if empty.
  double delay_seconds = Playback::kDefaultDelaySeconds;
};

// What has arrived since subscribing.
struct StreamStatistics {
  uint64_t frames = 0;
  uint64_t bytes = 0;
  uint64_t poses = 0;
  uint64_t events = 0;
  uint64_t dropped_frames = 0;  // Ticks that the server skipped because this client was behind.
};

// A subscription to a world, for one thread to use. Frames arrive in the background. They are acknowledged as the
// scene is advanced, so a client that stalls is sent the newest poses afterwards, not a backlog, and every event.
class Stream {
 public:
  Stream(Stream&& other) noexcept;
  Stream& operator=(Stream&& other) noexcept;
  ~Stream();

  // Moves the scene on by the time since the last call. It never blocks. The scene is good until the next call.
  const Scene& Advance(double seconds);

  // Waits for the frame of `tick` or a later one, and shows the newest as it is: for tools, and stepped worlds.
  absl::StatusOr<const Scene*> WaitForTick(uint64_t tick, double timeout_seconds = 30);

  // Why the stream has ended, or OK while it runs. What had arrived by then still plays.
  absl::Status status() const;
  StreamStatistics statistics() const;

  // Downloads a rig's skinned mesh. It blocks, and may be called from another thread.
  absl::StatusOr<Mesh> FetchMesh(const RigInfo& rig) const;

 private:
  friend absl::StatusOr<Stream> Subscribe(const std::string& address, const StreamOptions& options);

  Stream(const std::string& address, const StreamOptions& options);
  void TakeFrames();

  std::unique_ptr<internal::Receiver> receiver_;
  Playback playback_;
};

// Returns once the first frame has arrived.
absl::StatusOr<Stream> Subscribe(const std::string& address, const StreamOptions& options);

}  // namespace posecast
