#pragma once

#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "posecast/client/stream.h"
#include "posecast/v1/stream.grpc.pb.h"

namespace posecast::internal {

// The network's half of a Stream: it decodes frames on gRPC's threads, and holds them until the caller takes them.
class Receiver final : private grpc::ClientBidiReactor<v1::SubscribeRequest, v1::SubscribeResponse> {
 public:
  using Clock = std::chrono::steady_clock;
  using Deadline = std::chrono::time_point<Clock, std::chrono::duration<double>>;

  Receiver(const std::string& address, const StreamOptions& options);
  // Cancels the call, and waits until gRPC has let go of it.
  ~Receiver() override;

  // Returns the frames that have arrived, and acknowledges them.
  std::vector<Frame> Take();
  uint64_t taken_tick() const;
  // OK once there is a frame to take.
  absl::Status WaitForFrame(Deadline deadline);

  absl::Status status() const;
  StreamStatistics statistics() const;
  const std::string& address() const { return address_; }
  v1::StreamService::Stub& stub() const { return *stub_; }

 private:
  void OnReadDone(bool ok) override;
  void OnWriteDone(bool ok) override;
  void OnDone(const grpc::Status& status) override;

  // Starts the next write or gives up the hold, whichever is due. Unlocks first, since gRPC may call back at once.
  void Continue(std::unique_lock<std::mutex> lock);

  const std::string address_;
  const std::unique_ptr<v1::StreamService::Stub> stub_;
  grpc::ClientContext context_;
  v1::SubscribeRequest request_;    // The write in flight owns it.
  v1::SubscribeResponse response_;  // The read in flight owns it, and the decoder.
  FrameDecoder decoder_;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Frame> frames_;
  std::optional<uint64_t> newest_tick_;
  uint64_t taken_tick_ = 0;
  StreamStatistics statistics_;
  absl::Status status_;
  bool acknowledgement_due_ = false;
  bool writing_ = true;
  bool reading_ = true;
  bool holding_ = true;  // Writes start outside gRPC's callbacks, so the call is held open until none can.
  bool done_ = false;
};

}  // namespace posecast::internal
