#include "posecast/service/follow_ticks_call.h"

#include "posecast/service/status.h"
#include "posecast/wire/internal/try.h"

namespace posecast {

FollowTicksCall* FollowTicksCall::Begin(Worlds& worlds, Gate& gate, const grpc::CallbackServerContext& context,
                                        const v1::FollowTicksRequest& request) {
  const auto call = std::make_shared<FollowTicksCall>(worlds.commons().metrics, gate);
  call->self_ = call;
  if (const absl::Status status = call->Open(worlds, context, request); !status.ok()) call->End(status);
  return call.get();
}

absl::Status FollowTicksCall::Open(const Worlds& worlds, const grpc::CallbackServerContext& context,
                                   const v1::FollowTicksRequest& request) {
  POSECAST_ASSIGN(const Pass pass, gate_.Admit(context, kControlService, "FollowTicks"));
  POSECAST_TRY(pass.CheckWorld(request.world()));
  POSECAST_ASSIGN(hosted_, worlds.Find(request.world()));
  if (request.has_after() && request.after().world_id() != hosted_->feed().id())
    return absl::DataLossError("this is a new world of the same name");
  gate_.Lease(self_, pass.grant->expires_at);

  const auto write_first = [this, &request](const absl::Status& refusal) {
    if (!refusal.ok()) return End(refusal);
    const uint64_t next =
        hosted_->StartFeed(request.events_only() ? TickFeed::Detail::kEvents : TickFeed::Detail::kAll);
    response_.mutable_cursor()->set_world_id(hosted_->feed().id());
    response_.mutable_cursor()->set_reports(request.has_after() ? request.after().reports() : next);
    StartWrite(&response_);
  };
  return hosted_->PostCall(write_first);
}

void FollowTicksCall::OnWriteDone(bool ok) {
  if (const absl::Status why = ok ? eviction() : absl::CancelledError(); !why.ok()) return End(why);
  hosted_->feed().Read(response_.cursor().reports(), this, [this](const absl::StatusOr<std::string>& report) {
    if (!report.ok()) return End(report.status());
    std::ignore = response_.mutable_report()->ParseFromString(*report);
    response_.mutable_cursor()->set_reports(response_.cursor().reports() + 1);
    StartWrite(&response_);
  });
  // That may have come just before it began to wait.
  if (const absl::Status why = eviction(); !why.ok()) Evict(why);
}

absl::Status FollowTicksCall::eviction() const {
  const std::lock_guard lock(mutex_);
  return eviction_;
}

void FollowTicksCall::Evict(const absl::Status& why) {
  {
    const std::lock_guard lock(mutex_);
    eviction_ = why;
  }
  if (hosted_ != nullptr && hosted_->feed().Cancel(this)) End(why);
}

void FollowTicksCall::End(const absl::Status& why) {
  metrics_.CountCall("FollowTicks", why.code());
  Finish(ToGrpc(why));
}

void FollowTicksCall::OnDone() {
  gate_.Vacate(*this);
  const std::shared_ptr<FollowTicksCall> last = std::move(self_);
}

}  // namespace posecast
