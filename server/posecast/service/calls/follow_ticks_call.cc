#include "posecast/service/calls/follow_ticks_call.h"

#include "posecast/base/status_macros.h"
#include "posecast/messages/field_prefix.h"

namespace posecast {

FollowTicksCall::~FollowTicksCall() {
  if (joined_ == TickFeed::Detail::kNone) return;
  hosted_->feed().Cancel(this);
  hosted_->feed().Leave(joined_);
}

absl::Status FollowTicksCall::OnRequest(grpc::ByteBuffer& bytes) {
  POSECAST_TRY(Parse(bytes, request_));
  POSECAST_ASSIGN(hosted_, server().host.worlds().Find(request_.world()));
  if (request_.has_after() && request_.after().world_id() != hosted_->feed().id())
    return absl::DataLossError("this is a new world of the same name");
  EndWhenTokenExpires();
  return hosted_->PostCall(
      [this, self = shared_from_this()](const absl::Status& refusal) { refusal.ok() ? Join() : End(refusal); });
}

void FollowTicksCall::Join() {
  joined_ = request_.events_only() ? TickFeed::Detail::kEvents : TickFeed::Detail::kAll;
  const uint64_t next = hosted_->clients().JoinFeed(joined_);
  cursor_.mutable_cursor()->set_world_id(hosted_->feed().id());
  cursor_.mutable_cursor()->set_reports(request_.has_after() ? request_.after().reports() : next);
  Write(cursor_);
}

void FollowTicksCall::OnWritten() {
  const auto send = [this, weak = weak_from_this()](const absl::StatusOr<std::string>& report) {
    const std::shared_ptr<Call> self = weak.lock();
    if (self == nullptr) return;
    if (!report.ok()) return End(report.status());
    cursor_.mutable_cursor()->set_reports(cursor_.cursor().reports() + 1);
    std::string head = cursor_.SerializeAsString();
    wire::AppendFieldPrefix(v1::FollowTicksResponse::kReportFieldNumber, report->size(), head);
    Write(JoinBytes(head, *report));
  };
  hosted_->feed().Read(cursor_.cursor().reports(), this, send);
}

}  // namespace posecast
