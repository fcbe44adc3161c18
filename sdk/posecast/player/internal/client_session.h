// The half of a Player that speaks the stream's protocol. docs/wire.md describes that protocol.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "posecast/player/internal/connection_state.h"
#include "posecast/player/internal/downloads.h"
#include "posecast/player/internal/frame_reader.h"
#include "posecast/player/internal/outbox.h"
#include "posecast/player/internal/pinger.h"
#include "posecast/player/player.h"

namespace posecast::v1 {
class SubscribeResponse;
}

namespace posecast::internal {

// Turns the server's messages into a queue of decoded frames, and says what to send back. Its lock is never held while
// a frame is decoded, so the thread that draws does not wait for the connection's.
class ClientSession {
 public:
  // A decoded frame, and the seconds since it arrived.
  struct WaitingFrame {
    Frame frame;
    double age;
  };

  explicit ClientSession(const PlayerOptions& options);

  // Only the connection's thread may call these four, which implement the Player functions of the same names.
  ConnectionAction Poll();
  void Receive(std::string_view message);
  std::optional<std::string> TakeMessage();
  void Disconnect(const absl::Status& why);

  // Any thread may call the rest. These five also implement the Player functions of the same names.
  void SetTime(double seconds);
  void SetInterest(const Interest& interest);
  absl::Status SetToken(const std::string& token);
  void Reconnect();
  absl::Status status() const;

  // Moves the player's clock on, unless its owner sets the time.
  void PassTime(double seconds);
  // Returns the frames that have been decoded, and acknowledges them.
  std::vector<WaitingFrame> TakeFrames();
  // Starts to download a file, and returns nothing until it has arrived. Then returns it, or its error, once.
  absl::StatusOr<std::optional<std::string>> Fetch(DownloadId file);
  // Returns the seconds that a message takes to the server and back, or nothing until that is known. The session
  // measures this only once it has been asked for it.
  std::optional<double> RoundTrip();
  // Returns the seconds until Poll() or TakeMessage() next has work that is known of now, up to `longest`.
  double SecondsUntilDue(double longest) const;
  // Returns whether a frame has arrived, and the newest has all its clips.
  bool has_complete_frame() const;
  // Returns whether the newest frame waits for clips.
  bool is_loading() const;
  StreamStatistics statistics() const;

 private:
  // A decoded frame, and when it arrived.
  struct ReceivedFrame {
    Frame frame;
    double arrived_at;
    uint32_t attempt;  // The attempt that brought it.
  };

  // Handles a parsed message of `size` bytes. An error ends the connection.
  absl::Status Handle(const v1::SubscribeResponse& response, size_t size);
  // Notes that `response` has arrived. Returns false if it is left over from an earlier attempt.
  bool Accept(const v1::SubscribeResponse& response);
  // Queues a frame from the server, whose message had `size` bytes, and counts it.
  void Enqueue(Frame frame, size_t size);
  // Queues the newest frame again, if clips have arrived that it lacked.
  absl::Status EnqueueLoaded();

  const std::function<void(const Frame&)> on_frame_;
  Downloads downloads_;
  std::unique_ptr<FrameReader> reader_ = std::make_unique<FrameReader>(downloads_);  // The present attempt's.
  bool is_in_on_frame_ = false;  // Whether `on_frame_` is running. It may wait for a mesh, and so call Receive().

  mutable std::mutex mutex_;  // Guards all that follows.
  double now_ = 0;
  std::optional<double> clock_offset_;  // What to add to the owner's clock, once the owner sets the time.
  ConnectionState connection_;
  Outbox outbox_;
  Pinger pinger_;
  bool is_welcomed_ = false;  // Whether the server has sent a Welcome, and so answers pings and downloads.
  bool wants_reconnection_ = false;
  bool measures_round_trip_ = false;
  std::vector<ReceivedFrame> frames_;  // The frames that wait for TakeFrames(), oldest first.
  std::optional<Resume> resume_;       // Where to carry on after reconnecting. It is empty until the first frame.
  bool is_loading_ = false;
  StreamStatistics statistics_;
};

}  // namespace posecast::internal
