// The client that watches a world on a server. docs/streams.md is its manual.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include <absl/status/statusor.h>

#include "posecast/client/credentials.h"
#include "posecast/playback/playback.h"
#include "posecast/wire/interest.h"

namespace posecast {

namespace internal {
class Receiver;
}

// Says which world to watch, and how.
struct StreamOptions {
  std::string world;  // The world's name.
  Interest interest;
  Encoding encoding = Encoding::kPoses;
  double send_rate = 0;  // Frames a second, rounded to a whole number of ticks between them. 0 is the tick rate.
  std::string name;      // What the game server calls this subscriber in its rules.
  PlaybackOptions playback;
  double reconnect_seconds = 60;     // How long the stream tries to get back a connection that broke.
  std::filesystem::path clip_cache;  // A folder in which to keep the clips of recipes from run to run.
  Credentials credentials;
  // Called with each frame as soon as it is decoded, on the stream's own thread. The next frame waits until it returns.
  std::function<void(const Frame&)> on_frame;
};

// What has arrived since subscribing, and how it is being shown.
struct StreamStatistics {
  uint64_t frames = 0;
  uint64_t bytes = 0;       // The total size of the frames.
  uint64_t clip_bytes = 0;  // The total size of the clips that were downloaded.
  uint64_t poses = 0;       // The number of character updates.
  uint64_t events = 0;
  // Frames that the server left out because this client was behind, or over its budget.
  uint64_t dropped_frames = 0;
  uint64_t reconnections = 0;
  bool is_connected = false;
  PlaybackStatistics playback;
};

// A subscription to a world, for one thread to use. Frames arrive and are decoded in the background. A client that
// stops advancing for over a second is sent the newest poses afterwards, not a backlog, and every event. If the
// connection breaks, it connects again and goes on from its last tick.
class Stream {
 public:
  Stream(Stream&& other) noexcept;
  Stream& operator=(Stream&& other) noexcept;
  ~Stream();

  // Moves the scene on by the time since the last call, and runs the handlers. It never blocks. The scene is good until
  // the next call.
  const Scene& Advance(double seconds);
  // Waits for the frame of `tick` or a later one, and shows the newest as it is: for tools, and stepped worlds.
  absl::StatusOr<const Scene*> WaitForTick(uint64_t tick, double timeout_seconds = 30);

  // Returns the characters that this subscriber owns, as of the newest frame that the last advance took.
  std::span<const OwnedState> owned() const { return playback_.owned(); }

  Handlers& handlers() { return playback_.handlers(); }
  // Changes which characters the stream shows. It never blocks, and may be called for every picture that is drawn. An
  // interest that is out of range ends the stream.
  void SetInterest(const Interest& interest);
  // Renews the stream's token. The stream ends when its last token expires, or if the server refuses this one.
  absl::Status SetToken(const std::string& token);
  // Drops the connection and resumes on a new one, as when the device has changed networks.
  void Reconnect();

  // Returns why the stream has ended for good, or OK if it has not. The frames that had arrived by then still play.
  absl::Status status() const;
  StreamStatistics statistics() const;

  // Downloads a rig's skinned mesh. It blocks, and may be called from another thread.
  absl::StatusOr<Mesh> FetchMesh(const RigInfo& rig) const;

 private:
  friend absl::StatusOr<Stream> Subscribe(const std::string& address, const StreamOptions& options);

  Stream(const std::string& address, const StreamOptions& options);
  // Moves the frames that have arrived from the receiver to the playback.
  void TakeFrames();

  std::unique_ptr<internal::Receiver> receiver_;
  Playback playback_;
  uint64_t taken_tick_ = 0;  // The tick of the newest frame that the playback has been given.
  bool has_ended_ = false;
};

// Connects to the server at `address`, such as "localhost:7420", and returns once the first frame has arrived.
absl::StatusOr<Stream> Subscribe(const std::string& address, const StreamOptions& options);

}  // namespace posecast
