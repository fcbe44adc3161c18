#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "posecast/service/services.h"

namespace posecast {

namespace v1 {
class SubscribeRequest;
class Subscription;
}  // namespace v1

// One Subscribe call. Frames are written as the bytes that the broadcast made, without being parsed again.
class SubscribeCall final : public grpc::ServerBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer>,
                            public FrameSink,
                            public Tenant {
 public:
  // It keeps itself alive until gRPC is done with it.
  static SubscribeCall* Begin(Worlds& worlds, Gate& gate, const grpc::CallbackServerContext& context);

  SubscribeCall(Worlds& worlds, Gate& gate);

  void Send(std::string frame) override;
  void Close(absl::Status why) override;
  size_t unsent() const override;
  void Evict(const absl::Status& why) override { Close(why); }

 private:
  void OnReadDone(bool ok) override;
  void OnWriteDone(bool ok) override;
  void OnCancel() override;
  void OnDone() override;

  absl::Status Admit(const grpc::CallbackServerContext& context);
  absl::Status Handle(const v1::SubscribeRequest& request, size_t bytes);
  absl::Status Start(const v1::Subscription& start);
  absl::Status Renew(const std::string& token);
  // Leaves the broadcast, which closes this after the frames that it has sent.
  void Leave(const absl::Status& why);
  // Whoever sets `writing_` calls this. It writes a frame, finishes the call, or clears `writing_` again.
  void WriteNext();

  Worlds& worlds_;
  Gate& gate_;
  Share seat_;
  std::shared_ptr<SubscribeCall> self_;

  // Only reads touch these, and there is one at a time.
  grpc::ByteBuffer request_;
  std::shared_ptr<HostedWorld> hosted_;
  std::string world_;
  Pass pass_;
  Interest asked_;
  std::optional<uint64_t> acknowledged_;
  Allowance allowance_;

  grpc::ByteBuffer response_;  // The write in flight owns it.

  mutable std::mutex mutex_;
  std::deque<std::string> frames_;
  std::optional<absl::Status> closing_;
  bool writing_ = false;
};

}  // namespace posecast
