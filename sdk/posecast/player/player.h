// The whole client of a stream, without any input or output. docs/player.md is its manual.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <absl/status/statusor.h>

#include "posecast/playback/playback.h"
#include "posecast/wire/delivery.h"
#include "posecast/wire/download.h"
#include "posecast/wire/interest.h"

namespace posecast {

class ClipCache;

namespace internal {
class ClientSession;
}

// Says which world to watch, and how.
struct PlayerOptions {
  std::string world;  // The world's name.
  Interest interest;
  Encoding encoding = Encoding::kPoses;
  double send_rate = 0;  // Frames a second, rounded to a whole number of ticks between them. 0 is the tick rate.
  std::string name;      // What the game server calls this subscriber in its rules.
  PlaybackOptions playback;
  double reconnect_seconds = 60;  // How long to keep trying to reconnect after the connection breaks.
  std::string token;  // The access token. It is sent in the first message, so the connection must be private.
  std::shared_ptr<ClipCache> clip_cache;  // Where to keep downloaded clips. By default they are kept in memory.
  // Receive() calls this with each frame as soon as it is decoded.
  std::function<void(const Frame&)> on_frame;
  Delivery delivery = Delivery::kReliable;  // What the connection promises.
};

// Counts of what a stream has received since subscribing, and the state of its playback.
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
  Delivery delivery = Delivery::kReliable;  // What the present connection, or the last, is like.
};

// What a player needs its owner to do with the connection.
enum class ConnectionAction : uint8_t {
  kNone,
  kConnect,  // Open a new connection.
  kClose,    // Close the connection. Pass on nothing more from it, not even that it has closed.
};

// A subscription to a world, over any connection that carries whole messages or datagrams. It has no thread, socket or
// clock, and never blocks. Its owner passes it the messages that arrive, sends those that it gives, and advances it for
// each picture.
//
// The functions are in three groups. One thread at a time may use each of the first two, so frames can be decoded on
// another thread than the one that draws. Any thread may use the third.
class Player {
 public:
  explicit Player(const PlayerOptions& options);
  Player(const Player&) = delete;
  Player& operator=(const Player&) = delete;
  ~Player();

  // The connection.

  // Runs the timers, and says what to do with the connection. Call it on every frame. The first call asks to connect.
  // On a channel that the game keeps open by itself, the answer can be ignored.
  ConnectionAction Poll();
  // Takes one whole message from the server. A message that cannot be read ends the stream, but such a datagram is
  // ignored.
  void Receive(std::string_view message);
  // Returns the next message to send, if there is one. Call it only while the connection is open.
  std::optional<std::string> TakeMessage();
  // Says that the connection has closed, or could not be opened. If `why` is UNAVAILABLE, the player will ask for
  // another and resume. Any other error ends the stream, as does a failure before the first frame.
  void Disconnected(const absl::Status& why);
  // Returns the HOST:PORT of the server's UDP port when it is time to try that, which is once the server has named it,
  // and again after growing pauses. An empty host stands for the one that the player is connected to.
  std::optional<std::string> TakeUdpOffer();
  // Says that the owner has changed to another connection, which is of this kind. A stream that had started resumes on
  // it. If that fails, the player asks for a new connection.
  void ChangeConnection(Delivery delivery);

  // The scene.

  // Advances playback by `seconds`, the time since the last call, runs the handlers, and returns the interpolated
  // scene. The scene is valid until the next call.
  const Scene& Advance(double seconds);
  // Returns the newest frame's scene without interpolation, if that frame is of `tick` or later and has all its clips.
  // Otherwise returns null. Tools and clients of stepped worlds call this instead of Advance().
  const Scene* SkipToTick(uint64_t tick);
  // Returns the server's state of each character that this subscriber owns (see ViewRule), as of the newest frame that
  // had arrived by the last Advance().
  std::span<const OwnedState> owned() const { return playback_.owned(); }
  // Returns the callbacks that Advance() runs, to which game code can add its own.
  Handlers& handlers() { return playback_.handlers(); }
  StreamStatistics statistics() const;

  // Any thread.

  // Gives the time in seconds on any steady clock. Without this, the player's time is the sum of its advances. An owner
  // that receives messages between frames, or while it is not drawing, should call it before Poll(), Receive() and
  // Advance(). After the first call, advances no longer move the time.
  void SetTime(double seconds);
  // Changes which characters the stream shows. It may be called on every frame. An interest that is out of range ends
  // the stream.
  void SetInterest(const Interest& interest);
  // Renews the stream's token. The stream ends when its last token expires, or if the server rejects `token`.
  absl::Status SetToken(const std::string& token);
  // Drops the connection and resumes on a new one, as when the device has changed networks.
  void Reconnect();
  // Starts to download a rig's skinned mesh, and returns nothing until it has arrived. Then returns it, once:
  // the player keeps no copy, so another call starts another download.
  absl::StatusOr<std::optional<Mesh>> FetchMesh(const RigInfo& rig);
  // Returns the error that ended the stream permanently, or else OK. The frames that had arrived by then still play.
  absl::Status status() const;

  // These return the implementation. They are for Posecast's own code, and may change in any release.
  internal::ClientSession& session() const { return *session_; }
  Playback& playback() { return playback_; }

 private:
  // Moves the frames that have been decoded to the playback.
  void TakeFrames();

  std::unique_ptr<internal::ClientSession> session_;
  Playback playback_;
  // The tick of the newest frame that the playback has been given. It is empty while that frame lacks clips.
  std::optional<uint64_t> complete_tick_;
  bool has_ended_ = false;  // Whether the playback has been told that the stream is over.
};

}  // namespace posecast
