// The stream service's Subscribe method, which streams a world's frames to one client.
#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>

#include "posecast/service/calls/call.h"

namespace posecast {

namespace v1 {
class SubscribeRequest;
class Subscription;
}  // namespace v1

// One Subscribe call. It checks the client's messages against its token and its limits, and posts them to the world's
// Broadcast. As that broadcast's FrameSink, it writes each frame's bytes without parsing them.
class SubscribeCall final : public Call, public FrameSink {
 public:
  explicit SubscribeCall(const CallContext& server);

  // The world's thread calls these three, for FrameSink.
  void Send(std::string frame) override;
  void Close(absl::Status why) override { End(std::move(why)); }
  size_t unsent() const override { return queued(); }

 private:
  void OnBegin() override;
  absl::Status OnRequest(grpc::ByteBuffer& bytes) override;
  bool is_client_streaming() const override { return true; }
  void OnRequestsEnded() override;
  std::optional<grpc::ByteBuffer> EndingFor(const absl::Status& status) const override;
  void OnEnded() override;

  std::shared_ptr<SubscribeCall> self() { return std::static_pointer_cast<SubscribeCall>(shared_from_this()); }
  // Charges `request`, whose size is `bytes`, to the rate limit. Fails if the limit is exceeded.
  absl::Status CheckRate(const v1::SubscribeRequest& request, size_t bytes);
  // Fails if a viewer has sent a list with too many characters.
  absl::Status CheckIdCount(size_t count);
  // Checks and stores the client's interest. It is stored before the token restricts it, since a renewed token may
  // allow more.
  absl::Status SetRequestedInterest(Interest interest);
  // Counts this stream against the caller's limit and the server's, and fails if either is reached.
  absl::Status ReserveStream();
  // Returns the details of the current token that the broadcast needs.
  Ticket MakeTicket();
  // Handles the stream's first message, and subscribes to the world that it names.
  absl::Status Start(const v1::Subscription& start);
  // Replaces the stream's token by a newer one of the same role and subject.
  absl::Status Renew(const std::string& token);
  // Unsubscribes from the broadcast, which ends this call with the status `why` after the frames already sent.
  void Leave(const absl::Status& why);

  bool wants_ending_ = false;         // Whether the client has asked for a last response that carries the status.
  std::atomic<uint64_t> frames_ = 0;  // How many frames have been queued.

  // The rest needs no lock: it is changed only while a request is handled, one at a time, or once the call has ended.
  std::optional<QuotaLease> server_stream_lease_;
  std::optional<QuotaLease> caller_stream_lease_;
  std::shared_ptr<HostedWorld> hosted_;  // Null until the stream has started.
  std::string world_name_;
  Interest requested_interest_;
  uint64_t free_acknowledgements_ = 0;  // How many acknowledgements have been let through without charge.
  RateLimiter message_limiter_;         // A viewer is charged to its CallerQuota instead.
};

}  // namespace posecast
