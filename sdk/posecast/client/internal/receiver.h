// The background half of a Stream, which talks to the server.
#pragma once

#include <set>
#include <thread>
#include <vector>

#include "posecast/client/internal/stream_call.h"
#include "posecast/client/stream.h"

namespace posecast::internal {

// Owns a thread that connects to the server, reconnects when the connection breaks, and decodes frames. It queues the
// frames until the Stream takes them. Any thread may call its functions.
class Receiver {
 public:
  using Clock = StreamCall::Clock;
  using Deadline = std::chrono::time_point<Clock, std::chrono::duration<double>>;
  using Stub = v1::StreamService::Stub;

  // A decoded frame, and when its bytes arrived.
  struct Received {
    Frame frame;
    Clock::time_point arrived;
  };

  // Starts the thread, which connects to `address` at once.
  Receiver(std::string address, StreamOptions options);
  ~Receiver();

  // Returns the frames that have arrived, and acknowledges them.
  std::vector<Received> Take();
  // Blocks until there is a frame to take. Fails if the stream ends or `deadline` passes first. The deadline is
  // extended while a download is under way.
  absl::Status WaitForFrame(Deadline deadline);
  // These three implement Stream::SetInterest, Stream::SetToken and Stream::Reconnect.
  void SetInterest(const Interest& interest);
  absl::Status SetToken(const std::string& token);
  void Reconnect();
  // Downloads the files whose ids are in `meshes` and `clips`, and returns their bytes: the meshes first, then the
  // clips. It blocks.
  absl::StatusOr<std::vector<std::string>> Download(std::span<const uint64_t> meshes, std::span<const uint64_t> clips);

  // Returns why the stream has ended for good, or OK while it is connected or reconnecting.
  absl::Status status() const;
  StreamStatistics statistics() const;

 private:
  // The thread's body. It runs Subscribe calls, retrying transient failures with exponential backoff, until the stream
  // ends for good.
  void Run();
  // Subscribes, and decodes frames until the call ends. Returns why it ended.
  absl::Status RunCall(const ClipSource& clips);
  // Queues `frame` for Take, and updates the statistics. Returns true if the queue is short enough for the frame to be
  // acknowledged at once.
  bool Enqueue(Frame frame, const StreamCall::Arrival& arrival);

  const std::string address_;
  const std::function<void(const Frame&)> on_frame_;

  mutable std::mutex mutex_;         // Guards all that follows, except the thread.
  std::condition_variable changed_;  // Signalled when a frame arrives, the stream ends or the destructor runs.
  StreamOptions options_;
  std::shared_ptr<Stub> stub_;
  std::shared_ptr<StreamCall> call_;
  std::set<grpc::ClientContext*> downloads_;  // The downloads under way, which the destructor cancels.
  std::vector<Received> frames_;              // The frames that wait for Take, oldest first.
  std::optional<Resume> resume_;  // Where to carry on after reconnecting. It is empty until the first frame.
  StreamStatistics statistics_;
  absl::Status status_;  // Why the stream has ended for good, or OK.
  bool is_stopping_ = false;

  std::thread thread_;  // Declared last, so that it starts after all that it uses.
};

}  // namespace posecast::internal
