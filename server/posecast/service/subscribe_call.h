#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>

#include "posecast/service/call.h"

namespace posecast {

namespace v1 {
class SubscribeRequest;
class Subscription;
}  // namespace v1

// One Subscribe call. Frames are written as the bytes that the broadcast made, without being parsed again.
class SubscribeCall final : public Call, public FrameSink {
 public:
  explicit SubscribeCall(const CallContext& server);

  void Send(std::string frame) override;
  void Close(absl::Status why) override { End(std::move(why)); }
  size_t unsent() const override { return queued(); }

 private:
  void OnBegin() override;
  absl::Status OnRequest(grpc::ByteBuffer& bytes) override;
  bool reads_on() const override { return true; }
  void OnRequestsEnded() override;
  std::optional<grpc::ByteBuffer> EndingFor(const absl::Status& status) const override;
  void OnEnded() override;

  std::shared_ptr<SubscribeCall> self() { return std::static_pointer_cast<SubscribeCall>(shared_from_this()); }
  absl::Status CheckRate(const v1::SubscribeRequest& request, size_t bytes);
  absl::Status CheckIds(size_t count);
  // Keeps the interest as the client has asked for it, since a renewed token may allow more of it.
  absl::Status Ask(Interest interest);
  absl::Status TakeSeat();
  Ticket MakeTicket();
  absl::Status Start(const v1::Subscription& start);
  absl::Status Renew(const std::string& token);
  // Leaves the broadcast, which closes this after the frames that it has sent.
  void Leave(const absl::Status& why);

  bool wants_ending_ = false;
  std::atomic<uint64_t> frames_ = 0;

  // Only reads touch these, and there is one at a time.
  std::optional<Share> seat_;
  std::optional<Share> callers_seat_;
  std::shared_ptr<HostedWorld> hosted_;
  std::string world_;
  Interest asked_;
  uint64_t free_acknowledgements_ = 0;
  Allowance allowance_;
};

}  // namespace posecast
