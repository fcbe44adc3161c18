// The gRPC side of one connection of a Stream.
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

// One Subscribe call, which queues the responses and sends acknowledgements, interests and tokens. Any thread may use
// it, and only Next and the destructor block.
class StreamCall final : private grpc::ClientBidiReactor<v1::SubscribeRequest, v1::SubscribeResponse> {
 public:
  using Clock = std::chrono::steady_clock;

  // A response, and when it was read.
  struct Arrival {
    v1::SubscribeResponse response;
    Clock::time_point time;
  };

  // Starts the call, and sends `subscription` to `world` as its first request.
  StreamCall(v1::StreamService::Stub& stub, const Headers& headers, const std::string& world,
             const Subscription& subscription);
  // Cancels the call, and waits until gRPC has finished with it.
  ~StreamCall() override;

  // Waits for the next response. Returns nothing once the call has ended, and status() then says why.
  std::optional<Arrival> Next();
  grpc::Status status() const;

  // These three send the server the last tick received, a new interest, or a renewed token. If they are called faster
  // than requests can be written, only the latest value of each is sent.
  void Acknowledge(uint64_t tick);
  void SetInterest(const Interest& interest);
  void SetToken(const std::string& token);
  // Sends an interest that SetInterest has deferred, if it is now due. The server limits the rate of messages, so an
  // interest that closely follows another waits for the next acknowledgement, or for a call of this function.
  void SendWaitingInterest() { StartNextWrite(std::unique_lock(mutex_)); }
  void Cancel() { context_.TryCancel(); }

 private:
  void OnReadDone(bool ok) override;
  void OnWriteDone(bool ok) override;
  void OnDone(const grpc::Status& status) override;
  // Starts the next write if one is due, or removes the gRPC hold (see `holding_`) once reading has ended. It releases
  // `lock` first, since gRPC may call back at once.
  void StartNextWrite(std::unique_lock<std::mutex> lock);

  grpc::ClientContext context_;
  v1::SubscribeRequest request_;    // The write in flight owns it.
  v1::SubscribeResponse response_;  // The read in flight owns it.

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Arrival> arrivals_;
  v1::SubscribeRequest next_request_;     // Collects what the next write will send.
  std::optional<uint64_t> acknowledged_;  // The highest tick that Acknowledge has been given.
  Clock::time_point next_interest_at_;    // The earliest time at which another interest may be sent by itself.
  std::optional<grpc::Status> ending_;    // The status that the server's last message announced, if it did.
  std::optional<grpc::Status> ended_;     // The final status, once gRPC has finished with the call.
  bool writing_ = true;                   // Whether a write is in flight.
  bool reading_ = true;                   // False once the response stream has ended.
  // Whether the gRPC hold (AddHold) is in place. Writes start outside gRPC's callbacks, so the hold keeps the call open
  // until no more writes can start.
  bool holding_ = true;  // Writes start outside gRPC's callbacks, so the call is held open until none can.
};

}  // namespace posecast::internal
