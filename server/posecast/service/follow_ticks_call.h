#pragma once

#include <memory>

#include <grpcpp/grpcpp.h>

#include "posecast/service/worlds.h"
#include "posecast/v1/control.pb.h"

namespace posecast {

// One FollowTicks call. It deletes itself.
class FollowTicksCall final : public grpc::ServerWriteReactor<v1::FollowTicksResponse> {
 public:
  FollowTicksCall(const Worlds& worlds, const v1::FollowTicksRequest& request);

 private:
  void OnWriteDone(bool ok) override;
  void OnCancel() override;
  void OnDone() override { delete this; }

  std::shared_ptr<HostedWorld> hosted_;
  v1::FollowTicksResponse response_;
  std::atomic<bool> is_cancelled_ = false;
};

}  // namespace posecast
