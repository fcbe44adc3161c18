// The half of a Player that speaks the stream's protocol. docs/wire.md describes that protocol.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "posecast/datagram/datagram_channel.h"
#include "posecast/player/internal/connection_state.h"
#include "posecast/player/internal/downloads.h"
#include "posecast/player/internal/frame_reader.h"
#include "posecast/player/internal/inbox.h"
#include "posecast/player/internal/outbox.h"
#include "posecast/player/internal/pinger.h"
#include "posecast/player/internal/udp_offer.h"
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

  // What has arrived for the playback.
  struct Arrivals {
    std::vector<WaitingFrame> frames;
    // All the poses that are ahead of the last frame. This is empty if the playback has them already.
    std::optional<std::vector<EarlyPoses::Pose>> early_poses;
  };

  explicit ClientSession(const PlayerOptions& options);

  // Only the connection's thread may call these six, which implement the Player functions of the same names.
  ConnectionAction Poll();
  void Receive(std::string_view message);
  std::optional<std::string> TakeMessage();
  void Disconnect(const absl::Status& why);
  std::optional<std::string> TakeUdpOffer();
  void ChangeConnection(Delivery delivery);

  // Any thread may call the rest. These five also implement the Player functions of the same names.
  void SetTime(double seconds);
  void SetInterest(const Interest& interest);
  absl::Status SetToken(const std::string& token);
  void Reconnect();
  absl::Status status() const;

  // Moves the player's clock on, unless its owner sets the time.
  void PassTime(double seconds);
  // Returns what has been decoded, and acknowledges the frames.
  Arrivals TakeArrivals();
  // Starts to download a file, and returns nothing until it has arrived. Then returns it, or its error, once.
  absl::StatusOr<std::optional<std::string>> Fetch(DownloadId file);
  // Returns the seconds that a message takes to the server and back, or nothing until that is known. The session
  // measures this only once it has been asked for it.
  std::optional<double> RoundTrip();
  // Returns the seconds until Poll() or TakeMessage() next has work that is known of now, up to `longest`.
  double SecondsUntilDue(double longest) const;
  // Fails if the server has stopped answering, in which case the next Poll() gives the connection up.
  absl::Status CheckSilence() const;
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

  // Sets everything up for the present attempt. The lock must be held.
  void StartAttempt();
  // Returns whether the server has stopped answering. The lock must be held.
  bool IsSilent() const;
  // Puts a message into the inbox, or all the messages that a datagram completes.
  absl::Status Unpack(std::string_view message);
  // Adds all that is due to `request`. The lock must be held.
  void WriteRequest(v1::SubscribeRequest& request);
  absl::Status HandleSlice(const std::string& slice);
  // Returns whether few enough frames are queued for another `frames` to be acknowledged. The lock must be held.
  bool HasRoomFor(double frames) const;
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
  Inbox inbox_;
  // Whether `on_frame_` is running. It may wait for a mesh, and so call Receive(), which then handles only files.
  bool is_in_on_frame_ = false;

  mutable std::mutex mutex_;  // Guards all that follows.
  double now_ = 0;
  std::optional<double> clock_offset_;  // What to add to the owner's clock, once the owner sets the time.
  ConnectionState connection_;
  Delivery delivery_;
  std::optional<wire::DatagramChannel> channel_;  // The present attempt's, if it is in datagrams.
  double progress_at_ = 0;                        // When that channel was made, or last got a new segment.
  UdpOffer udp_offer_;
  Outbox outbox_;
  Pinger pinger_;
  bool is_welcomed_ = false;  // Whether the server has sent a Welcome, and so answers pings and downloads.
  bool wants_reconnection_ = false;
  bool measures_round_trip_ = false;
  std::vector<ReceivedFrame> frames_;  // The frames that wait for TakeArrivals(), oldest first.
  std::vector<EarlyPoses::Pose> early_poses_;
  bool has_new_early_poses_ = false;
  uint32_t interval_ = 1;  // These two are the last frame's.
  double tick_rate_ = 1;
  std::optional<Resume> resume_;  // Where to carry on after reconnecting. It is empty until the first frame.
  bool is_loading_ = false;
  StreamStatistics statistics_;
};

}  // namespace posecast::internal
