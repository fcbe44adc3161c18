#pragma once

#include <set>
#include <thread>
#include <vector>

#include "posecast/client/internal/stream_call.h"
#include "posecast/client/stream.h"

namespace posecast::internal {

// The network's half of a Stream. Its thread connects, and connects again; and decodes frames, which it holds until the
// caller takes them.
class Receiver {
 public:
  using Clock = StreamCall::Clock;
  using Deadline = std::chrono::time_point<Clock, std::chrono::duration<double>>;
  using Stub = v1::StreamService::Stub;

  struct Received {
    Frame frame;
    Clock::time_point arrived;
  };

  Receiver(std::string address, StreamOptions options);
  ~Receiver();

  // Returns the frames that have arrived, and acknowledges them.
  std::vector<Received> Take();
  // OK once there is a frame to take. It waits on while clips are being downloaded.
  absl::Status WaitForFrame(Deadline deadline);
  void SetInterest(const Interest& interest);
  absl::Status SetToken(const std::string& token);
  void Reconnect();
  absl::StatusOr<std::vector<std::string>> Download(std::span<const uint64_t> meshes, std::span<const uint64_t> clips);

  absl::Status status() const;
  StreamStatistics statistics() const;

 private:
  void Run();
  // Until the call ends. Returns why it did.
  absl::Status Follow(const ClipSource& clips);
  // Returns whether there is room for more.
  bool Keep(Frame frame, const StreamCall::Arrival& arrival);

  const std::string address_;
  const std::function<void(const Frame&)> on_frame_;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  StreamOptions options_;
  std::shared_ptr<Stub> stub_;
  std::shared_ptr<StreamCall> call_;
  std::set<grpc::ClientContext*> downloads_;
  std::vector<Received> frames_;
  std::optional<Resume> resume_;
  StreamStatistics statistics_;
  absl::Status status_;
  bool is_stopping_ = false;

  std::thread thread_;  // Last, so that it starts after all that it uses.
};

}  // namespace posecast::internal
