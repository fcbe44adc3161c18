#pragma once

#include <memory>
#include <mutex>

#include "posecast/service/services.h"
#include "posecast/v1/control.pb.h"

namespace posecast {

// One FollowTicks call.
class FollowTicksCall final : public grpc::ServerWriteReactor<v1::FollowTicksResponse>, public Tenant {
 public:
  // It keeps itself alive until gRPC is done with it.
  static FollowTicksCall* Begin(Worlds& worlds, Gate& gate, const grpc::CallbackServerContext& context,
                                const v1::FollowTicksRequest& request);

  FollowTicksCall(Metrics& metrics, Gate& gate) : metrics_(metrics), gate_(gate) {}

  void Evict(const absl::Status& why) override;

 private:
  absl::Status Open(const Worlds& worlds, const grpc::CallbackServerContext& context,
                    const v1::FollowTicksRequest& request);
  absl::Status eviction() const;
  void End(const absl::Status& why);

  void OnWriteDone(bool ok) override;
  void OnCancel() override { Evict(absl::CancelledError()); }
  void OnDone() override;

  Metrics& metrics_;
  Gate& gate_;
  std::shared_ptr<FollowTicksCall> self_;
  std::shared_ptr<HostedWorld> hosted_;
  v1::FollowTicksResponse response_;

  mutable std::mutex mutex_;
  absl::Status eviction_;
};

}  // namespace posecast
