// The client that watches a world on a server. docs/streams.md is its manual.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include <absl/status/statusor.h>

#include "posecast/client/credentials.h"
#include "posecast/client/link.h"
#include "posecast/player/player.h"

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
  Connector transport;  // What carries the stream, such as ConnectWebSocket. The default is gRPC.
  // With ConnectUdp here, the stream moves to the server's UDP port as soon as that answers. It stays on `transport` if
  // the server has no such port or UDP is blocked, and goes back to `transport` whenever UDP stops working.
  Connector upgrade;
};

// A Player with a connection and a thread of its own, for one thread to use. Frames arrive and are decoded in the
// background. If the client stops calling Advance() for over a second, it then gets the newest poses instead of a
// backlog, but still gets every event. If the connection breaks, the stream reconnects and resumes from its last tick.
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
  std::span<const OwnedState> owned() const { return player().owned(); }

  // Returns the callbacks that Advance() runs, to which game code can add its own.
  Handlers& handlers() const { return player().handlers(); }
  // Changes which characters the stream shows. It never blocks, and may be called on every rendered frame. An
  // interest that is out of range ends the stream.
  void SetInterest(const Interest& interest);
  // Renews the stream's token. The stream ends when its last token expires, or if the server rejects `token`.
  absl::Status SetToken(const std::string& token);
  // Drops the connection and resumes on a new one, as when the device has changed networks.
  void Reconnect();

  // Returns the error that ended the stream permanently, or else OK. The frames that had arrived by then still play.
  absl::Status status() const { return player().status(); }
  StreamStatistics statistics() const { return player().statistics(); }

  // Downloads a rig's skinned mesh. It blocks, and may be called from another thread.
  absl::StatusOr<Mesh> FetchMesh(const RigInfo& rig) const;

  // Returns the player that the stream runs, to make a Prediction with, or to fetch a mesh without blocking. The stream
  // keeps the player's connection and its time, and advances it.
  Player& player() const;

 private:
  friend absl::StatusOr<Stream> Subscribe(const std::string& address, const StreamOptions& options);

  Stream(const std::string& address, const StreamOptions& options);

  std::unique_ptr<internal::Receiver> receiver_;
};

// Connects to the server at `address`, such as "localhost:7420", and returns once the first frame has arrived.
absl::StatusOr<Stream> Subscribe(const std::string& address, const StreamOptions& options);

}  // namespace posecast
