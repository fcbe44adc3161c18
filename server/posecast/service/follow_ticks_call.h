#pragma once

#include <memory>

#include "posecast/service/call.h"
#include "posecast/v1/control.pb.h"

namespace posecast {

// One FollowTicks call. Reports are written as the bytes that the world's feed has, without being parsed again.
class FollowTicksCall final : public Call {
 public:
  using Call::Call;
  ~FollowTicksCall() override;

 private:
  absl::Status OnRequest(grpc::ByteBuffer& bytes) override;
  void OnWritten() override;

  // This runs on the world's thread.
  void Join();

  v1::FollowTicksRequest request_;
  std::shared_ptr<HostedWorld> hosted_;
  TickFeed::Detail joined_ = TickFeed::Detail::kNone;
  v1::FollowTicksResponse cursor_;  // The last response, without its report.
};

}  // namespace posecast
