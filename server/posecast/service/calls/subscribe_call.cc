#include "posecast/service/calls/subscribe_call.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "posecast/base/assert.h"
#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"
#include "posecast/messages/call_metadata.h"
#include "posecast/messages/converters.h"
#include "posecast/messages/interest_messages.h"
#include "posecast/service/calls/grpc_status.h"
#include "posecast/v1/stream.pb.h"

namespace posecast {
namespace {

// The rate limit of a stream that is not a viewer's.
constexpr double kMessagesPerSecond = 5000;
// For rate limiting, a large message counts as one more message for every kBytesPerMessage bytes.
constexpr size_t kBytesPerMessage = 1024;
// The limit on a viewer's streams, in all worlds together.
constexpr size_t kMaxStreamsPerViewer = 64;
// The limit on the characters that a viewer lists in an interest, or in order to resume.
constexpr size_t kMaxIdsPerViewer = 100'000;

}  // namespace

SubscribeCall::SubscribeCall(const CallContext& server) : Call(server), message_limiter_(kMessagesPerSecond) {}

void SubscribeCall::OnBegin() { wants_ending_ = has_header(wire::kEndingHeader); }

absl::Status SubscribeCall::OnRequest(grpc::ByteBuffer& bytes) {
  const size_t size = bytes.Length();
  v1::SubscribeRequest request;
  POSECAST_TRY(Parse(bytes, request));
  if (request.has_start() != (hosted_ == nullptr))
    return absl::InvalidArgumentError("a stream's first message must have 'start', and no other may");
  POSECAST_TRY(CheckRate(request, size));
  if (request.has_start()) return Start(request.start());

  std::optional<Ticket> ticket;
  if (!request.token().empty()) {
    POSECAST_TRY(Renew(request.token()));
    ticket = MakeTicket();
  }
  if (request.has_interest()) POSECAST_TRY(SetRequestedInterest(wire::Read(request.interest())));
  std::optional<Interest> interest;
  if (request.has_interest() || ticket) interest = admission().grant->Confine(requested_interest_);
  const std::optional<uint64_t> tick = wire::IfSet(request.has_acknowledge(), request.acknowledge());
  return hosted_->Post([call = self(), ticket, interest, tick] {
    Broadcast& broadcast = call->hosted_->clients().broadcast();
    if (ticket) broadcast.publisher().Renew(*call, *ticket);
    if (interest) broadcast.SetInterest(*call, *interest);
    if (tick) broadcast.Acknowledge(*call, *tick);
  });
}

absl::Status SubscribeCall::CheckRate(const v1::SubscribeRequest& request, size_t bytes) {
  // Each frame may be acknowledged once free of charge, so that a high tick rate cannot use up the limit.
  if (request.has_acknowledge() && !request.has_interest() && bytes < 16 && free_acknowledgements_ < frames_) {
    ++free_acknowledgements_;
    return absl::OkStatus();
  }
  // Renewing the token applies the whole interest again, so it is charged for the interest's characters.
  const size_t ids =
      request.token().empty() || !requested_interest_.characters ? 0 : requested_interest_.characters->size();
  const size_t cost = 1 + (bytes + ids) / kBytesPerMessage;
  const bool is_viewer = admission().is_viewer();
  if (is_viewer ? admission().caller->TryTakeMessages(static_cast<double>(cost))
                : message_limiter_.TryAcquire(static_cast<double>(cost), Broadcast::SteadyClock()))
    return absl::OkStatus();
  return context().metrics.Refuse(
      Limit::kCallRate,
      fmt::format("a {} may send {:g} messages, or KiB, a second", is_viewer ? "viewer" : "subscriber",
                  is_viewer ? CallerQuota::kViewerMessagesPerSecond : kMessagesPerSecond));
}

absl::Status SubscribeCall::CheckIdCount(size_t count) {
  if (!admission().is_viewer() || count <= kMaxIdsPerViewer) return absl::OkStatus();
  return context().metrics.Refuse(Limit::kBatch,
                                  fmt::format("a viewer's list has at most {} characters", kMaxIdsPerViewer));
}

absl::Status SubscribeCall::SetRequestedInterest(Interest interest) {
  if (interest.characters) POSECAST_TRY(CheckIdCount(interest.characters->size()));
  // The ids are sorted here, to spare the world's thread.
  if (interest.characters) std::ranges::sort(*interest.characters);
  requested_interest_ = std::move(interest);
  return absl::OkStatus();
}

absl::Status SubscribeCall::ReserveStream() {
  const size_t server_limit = context().limits.subscribers;
  const size_t caller_limit =
      admission().is_viewer() ? std::clamp<size_t>(server_limit / 4, 1, kMaxStreamsPerViewer) : SIZE_MAX;
  if (!caller_stream_lease_.emplace(admission().caller->streams()).TryAdd(1, caller_limit))
    return context().metrics.Refuse(Limit::kSubscribers,
                                    fmt::format("a viewer has at most {} streams of this server", caller_limit));
  if (server_stream_lease_.emplace(context().subscribers).TryAdd(1, server_limit)) return absl::OkStatus();
  return context().metrics.Refuse(Limit::kSubscribers,
                                  fmt::format("the server is at its limit of {} subscribers", server_limit));
}

Ticket SubscribeCall::MakeTicket() {
  const Grant& grant = *admission().grant;
  if (!admission().is_viewer()) return {};
  return {TokenStamp{grant.token_id, grant.issued_at.value_or(0), WallSeconds()}, grant.view};
}

absl::Status SubscribeCall::Start(const v1::Subscription& start) {
  world_name_ = start.world();
  POSECAST_TRY(admission().CheckWorld(world_name_));
  POSECAST_TRY(CheckIdCount(start.resume().characters_size()));
  POSECAST_ASSIGN(Subscription wanted, wire::Read(start));
  const Grant& grant = *admission().grant;
  if (admission().is_viewer()) {
    // View rules go by name, so a viewer that chose its own name could see what another is allowed to.
    if (!wanted.name.empty() && wanted.name != grant.subject)
      return absl::PermissionDeniedError(fmt::format("this token subscribes only as {}", Quoted(grant.subject)));
    wanted.name = grant.subject;
  }
  POSECAST_TRY(SetRequestedInterest(std::move(wanted.interest)));
  wanted.interest = grant.Confine(requested_interest_);
  if (wanted.resume) std::ranges::sort(wanted.resume->characters);

  POSECAST_ASSIGN(std::shared_ptr<HostedWorld> hosted, server().host.worlds().Find(world_name_));
  POSECAST_TRY(ReserveStream());
  hosted_ = std::move(hosted);
  EndWhenTokenExpires();
  return hosted_->Post([call = self(), subscription = std::move(wanted), ticket = MakeTicket()] {
    call->hosted_->Subscribe(call, subscription, ticket);
  });
}

absl::Status SubscribeCall::Renew(const std::string& token) {
  POSECAST_ASSIGN(std::shared_ptr<const Grant> grant, server().admission_control.Verify(token));
  if (grant->role != admission().grant->role || grant->subject != admission().grant->subject)
    return absl::PermissionDeniedError("a stream's new token must have the same role and subject");
  if (grant->issued_at < admission().grant->issued_at)
    return absl::PermissionDeniedError("a stream's new token must not be older than its last");
  admission().grant = std::move(grant);
  POSECAST_TRY(admission().CheckWorld(world_name_));
  EndWhenTokenExpires();
  return absl::OkStatus();
}

// A client that has stopped writing cannot acknowledge, so it gets what was sent, and no more.
void SubscribeCall::OnRequestsEnded() {
  Leave(hosted_ != nullptr ? absl::OkStatus() : absl::InvalidArgumentError("the stream ended before its 'start'"));
}

void SubscribeCall::Leave(const absl::Status& why) {
  const auto remove = [call = self(), why] { call->hosted_->clients().broadcast().Remove(*call, why); };
  if (hosted_ == nullptr || !hosted_->Post(remove).ok()) End(why);
}

void SubscribeCall::Send(std::string frame) {
  POSECAST_ASSERT(hosted_ != nullptr);
  ++frames_;
  Write(JoinResponse("", v1::SubscribeResponse::kFrameFieldNumber, std::move(frame)), &hosted_->sender());
}

std::optional<grpc::ByteBuffer> SubscribeCall::EndingFor(const absl::Status& status) const {
  // A status that a proxy loses reads as UNAVAILABLE anyway.
  if (!wants_ending_ || status.ok() || absl::IsUnavailable(status) || absl::IsCancelled(status)) return std::nullopt;
  v1::Result ending;
  ending.set_code(static_cast<int32_t>(status.code()));
  ending.set_message(ToGrpc(status).error_message());
  return JoinResponse("", v1::SubscribeResponse::kEndingFieldNumber, ending.SerializeAsString());
}

void SubscribeCall::OnEnded() {
  server_stream_lease_.reset();
  caller_stream_lease_.reset();
  Leave(absl::CancelledError());
}

}  // namespace posecast
