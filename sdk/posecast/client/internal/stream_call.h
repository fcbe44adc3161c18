#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>

#include <absl/status/statusor.h>
#include <grpcpp/grpcpp.h>

#include "posecast/client/channel.h"
#include "posecast/v1/stream.grpc.pb.h"
#include "posecast/wire/interest.h"

namespace posecast::internal {

// One Subscribe call. Only Next blocks, and any thread may use it.
class StreamCall final : private grpc::ClientBidiReactor<v1::SubscribeRequest, v1::SubscribeResponse> {
 public:
  using Clock = std::chrono::steady_clock;

  struct Arrival {
    v1::SubscribeResponse response;
    Clock::time_point time;
  };

  StreamCall(v1::StreamService::Stub& stub, const Headers& headers, const std::string& world,
             const Subscription& subscription);
  // Cancels the call, and waits until gRPC has let go of it.
  ~StreamCall() override;

  // Nothing once the call has ended, and then status() says why.
  std::optional<Arrival> Next();
  grpc::Status status() const;

  // Only the latest of each goes out if they come faster than that.
  void Acknowledge(uint64_t tick);
  void SetInterest(const Interest& interest);
  void SetToken(const std::string& token);
  // A server takes only so many messages a second. So an interest that soon follows another waits for the next
  // acknowledgement, or for a later call of this.
  void SendWaitingInterest() { Continue(std::unique_lock(mutex_)); }
  void Cancel() { context_.TryCancel(); }

 private:
  void OnReadDone(bool ok) override;
  void OnWriteDone(bool ok) override;
  void OnDone(const grpc::Status& status) override;
  // Starts the next write or gives up the hold, whichever is due. Unlocks first, since gRPC may call back at once.
  void Continue(std::unique_lock<std::mutex> lock);

  grpc::ClientContext context_;
  v1::SubscribeRequest request_;    // The write in flight owns it.
  v1::SubscribeResponse response_;  // The read in flight owns it.

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Arrival> arrivals_;
  v1::SubscribeRequest next_request_;
  std::optional<uint64_t> acknowledged_;
  Clock::time_point next_interest_at_;
  std::optional<grpc::Status> ending_;  // As the server's last message has told it.
  std::optional<grpc::Status> ended_;
  bool writing_ = true;
  bool reading_ = true;
  bool holding_ = true;  // Writes start outside gRPC's callbacks, so the call is held open until none can.
};

}  // namespace posecast::internal
