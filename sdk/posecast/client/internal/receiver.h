// The background half of a Stream, which connects its Player to the server.
#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

#include <absl/functional/function_ref.h>

#include "posecast/client/stream.h"

namespace posecast::internal {

// Owns a Player, and a thread that opens the links which the player asks for and carries its messages. Any thread may
// call its functions.
class Receiver {
 public:
  // Starts the thread, which connects to `address` at once.
  Receiver(std::string address, const StreamOptions& options);
  ~Receiver();

  Player& player() { return player_; }
  // Sets the player's time from the steady clock.
  void SetTime();
  // Wakes the thread if the player has something to send.
  void Flush();
  // Implements Stream::SetToken.
  absl::Status SetToken(const std::string& token);
  // Blocks until `is_done` returns true, and tries it again after each message. Fails if the stream ends first, or
  // after `seconds`. The time is extended while the newest frame waits for clips.
  absl::Status WaitUntil(absl::FunctionRef<bool()> is_done, double seconds);

 private:
  Credentials credentials();
  // The thread's body, which runs until the stream has ended or the destructor runs.
  void Run();
  // Opens or closes the link, as `action` says.
  void Perform(ConnectionAction action);
  // Closes the link, and makes `link` the present one unless it is null.
  void ReplaceLink(std::unique_ptr<Link> link);
  // Returns a link to the UDP port that the server has named, or null if the stream may not move there.
  std::unique_ptr<Link> ConnectToOffer(const std::string& offer);
  // Tries the UDP port that the server has named, and moves the stream there once it has answered.
  void Upgrade();
  // Sends what the player has to send, and then waits for a message or for the player's next timer. Returns the
  // message, or why the link has closed.
  absl::StatusOr<std::optional<std::string>> Exchange();
  // Does the work of WaitUntil() on the thread itself, as when `on_frame` fetches a mesh.
  absl::Status ReceiveFilesUntil(absl::FunctionRef<bool()> is_done);

  const std::string address_;
  const std::string world_;
  const Connector connector_;
  const Connector upgrade_;
  Player player_;
  std::unique_ptr<Link> candidate_;  // A link to the UDP port that is still connecting. Only the thread uses this.

  std::mutex mutex_;                  // Guards all that follows, except the thread.
  std::condition_variable progress_;  // Signalled when `rounds_` rises.
  std::condition_variable wake_;      // Wakes the thread while it has no link.
  uint64_t rounds_ = 0;               // How often the thread has passed something to the player.
  Credentials credentials_;
  std::unique_ptr<Link> link_;  // Only the thread changes this, so it reads it without the lock.
  bool is_stopping_ = false;

  std::thread thread_;  // Declared last, so that it starts after all that it uses.
};

}  // namespace posecast::internal
