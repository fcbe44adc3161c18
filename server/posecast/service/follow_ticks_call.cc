#include "posecast/service/follow_ticks_call.h"

#include "posecast/service/services.h"

namespace posecast {

FollowTicksCall::FollowTicksCall(const Worlds& worlds, const v1::FollowTicksRequest& request) {
  absl::StatusOr<std::shared_ptr<HostedWorld>> found = worlds.Find(request.world());
  if (found.ok() && request.has_after() && request.after().world_id() != (*found)->feed().id())
    found = absl::DataLossError("this is a new world of the same name");
  if (!found.ok()) {
    Finish(ToGrpc(found.status()));
    return;
  }
  hosted_ = *std::move(found);
  response_.mutable_cursor()->set_world_id(hosted_->feed().id());
  response_.mutable_cursor()->set_reports(request.has_after() ? request.after().reports() : hosted_->feed().Start());
  StartWrite(&response_);
}

void FollowTicksCall::OnWriteDone(bool ok) {
  if (!ok) return Finish(grpc::Status::CANCELLED);
  hosted_->feed().Read(response_.cursor().reports(), this, [this](const absl::StatusOr<std::string>& report) {
    if (!report.ok()) return Finish(ToGrpc(report.status()));
    response_.mutable_report()->ParseFromString(*report);
    response_.mutable_cursor()->set_reports(response_.cursor().reports() + 1);
    StartWrite(&response_);
  });
  // It may have been cancelled just before it began to wait.
  if (is_cancelled_) OnCancel();
}

void FollowTicksCall::OnCancel() {
  is_cancelled_ = true;
  if (hosted_ != nullptr && hosted_->feed().Cancel(this)) Finish(grpc::Status::CANCELLED);
}

}  // namespace posecast
