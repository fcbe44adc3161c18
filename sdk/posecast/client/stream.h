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
  double reconnect_seconds = 60;     // How long to keep trying to reconnect after the connection breaks.
  std::filesystem::path clip_cache;  // A folder that caches a recipe stream's downloaded clips between runs.
  Credentials credentials;
  // Called with each frame as soon as it is decoded, on the stream's own thread. The next frame waits until it returns.
  std::function<void(const Frame&)> on_frame;
};

// Counts of what the stream has received since subscribing, and the state of its playback.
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

// A subscription to a world, for one thread to use. Frames arrive and are decoded in the background. If the client
// stops calling Advance() for over a second, it then gets the newest poses instead of a backlog, but still gets every
// event. If the connection breaks, the stream reconnects and resumes from its last tick.
class Stream {
 public:
  Stream(Stream&& other) noexcept;
  Stream& operator=(Stream&& other) noexcept;
  ~Stream();

  // Advances playback by `seconds`, the time since the last call, runs the handlers, and returns the interpolated
  // scene. It never blocks. The scene is valid until the next call.
  const Scene& Advance(double seconds);
  // Blocks until the frame of `tick` or a later one arrives, and returns the newest frame's scene without
  // interpolation. Tools and clients of stepped worlds call this instead of Advance().
  absl::StatusOr<const Scene*> WaitForTick(uint64_t tick, double timeout_seconds = 30);

  // Returns the server's state of each character that this subscriber owns (see ViewRule), for reconciling a
  // prediction. It comes from the newest frame that had arrived by the last Advance() or WaitForTick().
  std::span<const OwnedState> owned() const { return playback_.owned(); }

  // Returns the callbacks that Advance() runs, to which game code can add its own.
  Handlers& handlers() { return playback_.handlers(); }
  // Changes which characters the stream shows. It never blocks, and may be called on every rendered frame. An
  // interest that is out of range ends the stream.
  void SetInterest(const Interest& interest);
  // Renews the stream's token. The stream ends when its last token expires, or if the server rejects `token`.
  absl::Status SetToken(const std::string& token);
  // Drops the connection and resumes on a new one, as when the device has changed networks.
  void Reconnect();

  // Returns the error that ended the stream permanently, or else OK. The frames that had arrived by then still play.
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
  bool has_ended_ = false;   // Whether the playback has been told that the stream is over.
};

// Connects to the server at `address`, such as "localhost:7420", and returns once the first frame has arrived.
absl::StatusOr<Stream> Subscribe(const std::string& address, const StreamOptions& options);

}  // namespace posecast
