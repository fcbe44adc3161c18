#include "posecast/service/subscribe_call.h"

#include <array>
#include <utility>

#include <fmt/core.h>
#include <google/protobuf/io/coded_stream.h>
#include <grpcpp/impl/codegen/proto_utils.h>

#include "posecast/diagnostics/names.h"
#include "posecast/service/status.h"
#include "posecast/v1/stream.pb.h"
#include "posecast/wire/internal/interest_messages.h"
#include "posecast/wire/internal/messages.h"
#include "posecast/wire/internal/try.h"

namespace posecast {
namespace {

constexpr int kMessagesASecond = 5000;
constexpr size_t kBytesAMessage = 1024;
// With room for those that have broken, and are not yet known to have.
constexpr size_t kMostStreamsOfAViewer = 16;

// A SubscribeResponse is its frame's tag and length, and then the frame, which gRPC is given without a copy.
grpc::ByteBuffer AsResponse(std::string frame) {
  constexpr uint8_t kLengthDelimited = 2;
  std::array<uint8_t, 11> prefix = {v1::SubscribeResponse::kFrameFieldNumber << 3 | kLengthDelimited};
  const uint8_t* end = google::protobuf::io::CodedOutputStream::WriteVarint64ToArray(frame.size(), &prefix[1]);
  auto* owned = new std::string(std::move(frame));
  const std::array slices = {
      grpc::Slice(prefix.data(), end - prefix.data()),
      grpc::Slice(owned->data(), owned->size(), [](void* bytes) { delete static_cast<std::string*>(bytes); }, owned)};
  return {slices.data(), slices.size()};
}

}  // namespace

SubscribeCall::SubscribeCall(Worlds& worlds, Gate& gate)
    : worlds_(worlds), gate_(gate), seat_(worlds.commons().subscribers), allowance_(kMessagesASecond) {}

SubscribeCall* SubscribeCall::Begin(Worlds& worlds, Gate& gate, const grpc::CallbackServerContext& context) {
  const auto call = std::make_shared<SubscribeCall>(worlds, gate);
  call->self_ = call;
  if (const absl::Status status = call->Admit(context); !status.ok()) {
    call->Close(status);
    return call.get();
  }
  gate.Lease(call, call->pass_.grant->expires_at);
  const std::lock_guard lock(call->mutex_);
  if (!call->closing_) call->StartRead(&call->request_);
  return call.get();
}

absl::Status SubscribeCall::Admit(const grpc::CallbackServerContext& context) {
  POSECAST_ASSIGN(pass_, gate_.Admit(context, kStreamService, "Subscribe"));
  const size_t most = worlds_.commons().limits.subscribers;
  if (seat_.TryAdd(1, most)) return absl::OkStatus();
  return worlds_.commons().metrics.Refuse(Limit::kSubscribers,
                                          fmt::format("the server is at its limit of {} subscribers", most));
}

void SubscribeCall::OnReadDone(bool ok) {
  // A client that has stopped writing cannot acknowledge, so it gets what was sent, and no more.
  if (!ok) return Leave(hosted_ ? absl::OkStatus() : absl::InvalidArgumentError("the stream ended before its 'start'"));

  v1::SubscribeRequest request;
  const size_t bytes = request_.Length();
  const bool parsed = grpc::SerializationTraits<v1::SubscribeRequest>::Deserialize(&request_, &request).ok();
  const absl::Status status =
      parsed ? Handle(request, bytes) : absl::InvalidArgumentError("this is not a SubscribeRequest");
  if (!status.ok()) return Leave(status);
  // Under the lock, so that it cannot follow the call's Finish.
  const std::lock_guard lock(mutex_);
  if (!closing_) StartRead(&request_);
}

absl::Status SubscribeCall::Handle(const v1::SubscribeRequest& request, size_t bytes) {
  if (request.has_start() != (hosted_ == nullptr)) {
    return absl::InvalidArgumentError("a stream's first message must have 'start', and no other may");
  }
  // There are only as many new acknowledgements as frames.
  const bool is_only_news = request.has_acknowledge() && acknowledged_ < request.acknowledge() && bytes < 16;
  const size_t cost = 1 + bytes / kBytesAMessage;
  if (!is_only_news && !allowance_.Take(static_cast<double>(cost), Broadcast::SteadyClock())) {
    return worlds_.commons().metrics.Refuse(
        Limit::kCallRate, fmt::format("a subscriber may send {} messages, or KiB, a second", kMessagesASecond));
  }
  if (request.has_start()) return Start(request.start());

  if (request.has_acknowledge()) acknowledged_ = std::max(acknowledged_.value_or(0), request.acknowledge());
  if (!request.token().empty()) POSECAST_TRY(Renew(request.token()));
  if (request.has_interest()) asked_ = wire::Read(request.interest());
  std::optional<Interest> interest;
  if (request.has_interest() || !request.token().empty()) interest = pass_.grant->Confine(asked_);
  return hosted_->Post([self = self_, tick = wire::IfSet(request.has_acknowledge(), request.acknowledge()), interest] {
    if (interest) self->hosted_->broadcast().SetInterest(*self, *interest);
    if (tick) self->hosted_->broadcast().Acknowledge(*self, *tick);
  });
}

absl::Status SubscribeCall::Start(const v1::Subscription& start) {
  world_ = start.world();
  POSECAST_TRY(pass_.CheckWorld(world_));
  POSECAST_ASSIGN(Subscription wanted, wire::Read(start));
  const Grant& grant = *pass_.grant;
  Ticket ticket{.is_confined = grant.view.has_value()};
  if (grant.role == Role::kViewer) {
    // Otherwise it could take on another's rule.
    if (!wanted.name.empty() && wanted.name != grant.subject)
      return absl::PermissionDeniedError(fmt::format("this token subscribes only as {}", Quoted(grant.subject)));
    wanted.name = grant.subject;
    ticket.issued_at = grant.issued_at.value_or(0);
    ticket.most_streams = kMostStreamsOfAViewer;
  }
  asked_ = wanted.interest;
  wanted.interest = grant.Confine(asked_);
  POSECAST_ASSIGN(hosted_, worlds_.Find(world_));
  return hosted_->Post([self = self_, subscription = std::move(wanted), ticket] {
    self->hosted_->Subscribe(self, subscription, ticket);
  });
}

absl::Status SubscribeCall::Renew(const std::string& token) {
  POSECAST_ASSIGN(std::shared_ptr<const Grant> grant, gate_.Verify(token));
  if (grant->role != pass_.grant->role || grant->subject != pass_.grant->subject)
    return absl::PermissionDeniedError("a stream's new token must have the same role and subject");
  // An older one may have been barred by an ejection.
  if (grant->issued_at < pass_.grant->issued_at)
    return absl::PermissionDeniedError("a stream's new token must not be older than its last");
  pass_.grant = std::move(grant);
  POSECAST_TRY(pass_.CheckWorld(world_));
  gate_.Lease(self_, pass_.grant->expires_at);
  return absl::OkStatus();
}

void SubscribeCall::Leave(const absl::Status& why) {
  const auto remove = [self = self_, why] { self->hosted_->broadcast().Remove(*self, why); };
  if (hosted_ == nullptr || !hosted_->Post(remove).ok()) Close(why);
}

void SubscribeCall::Send(std::string frame) {
  std::unique_lock lock(mutex_);
  if (closing_) return;
  frames_.push_back(std::move(frame));
  if (std::exchange(writing_, true)) return;
  lock.unlock();
  // The call cannot finish while `writing_` is set, so this outlives the task.
  if (!hosted_->sender().Post([this] { WriteNext(); })) WriteNext();
}

void SubscribeCall::Close(absl::Status why) {
  std::unique_lock lock(mutex_);
  if (!closing_) closing_ = std::move(why);
  if (std::exchange(writing_, true)) return;
  lock.unlock();
  WriteNext();
}

size_t SubscribeCall::unsent() const {
  const std::lock_guard lock(mutex_);
  return frames_.size();
}

void SubscribeCall::WriteNext() {
  std::unique_lock lock(mutex_);
  if (!frames_.empty()) {
    response_ = AsResponse(std::move(frames_.front()));
    frames_.pop_front();
    lock.unlock();
    StartWrite(&response_);
  } else if (closing_) {
    const absl::Status status = *closing_;
    lock.unlock();
    worlds_.commons().metrics.CountCall("Subscribe", status.code());
    Finish(ToGrpc(status));
  } else {
    writing_ = false;
  }
}

void SubscribeCall::OnWriteDone(bool ok) {
  if (!ok) {
    const std::lock_guard lock(mutex_);
    frames_.clear();
    if (!closing_) closing_ = absl::CancelledError();
  }
  WriteNext();
}

void SubscribeCall::OnCancel() { Close(absl::CancelledError()); }

void SubscribeCall::OnDone() {
  const std::shared_ptr<SubscribeCall> last = self_;
  gate_.Vacate(*this);
  seat_.Set(0);
  Leave(absl::CancelledError());
  self_.reset();
}

}  // namespace posecast
