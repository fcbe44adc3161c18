// The control service's FollowTicks method, which streams a report of each tick of a world.
#pragma once

#include <memory>

#include "posecast/service/calls/call.h"
#include "posecast/v1/control.pb.h"

namespace posecast {

// One FollowTicks call. It reads the next report from the world's TickFeed whenever the previous one has been written,
// and sends the feed's bytes without parsing them.
class FollowTicksCall final : public Call {
 public:
  using Call::Call;
  ~FollowTicksCall() override;

 private:
  absl::Status OnRequest(grpc::ByteBuffer& bytes) override;
  void OnWritten() override;

  // Joins the feed, and sends a first response that has only the *cursor*: the position in the feed from which a client
  // can resume. This runs on the world's thread.
  void Join();

  v1::FollowTicksRequest request_;
  std::shared_ptr<HostedWorld> hosted_;
  TickFeed::Detail joined_ = TickFeed::Detail::kNone;  // The detail that the call joined with, or kNone before that.
  v1::FollowTicksResponse cursor_;                     // The last response, without its report.
};

}  // namespace posecast
