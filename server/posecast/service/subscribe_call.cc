#include "posecast/service/subscribe_call.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"
#include "posecast/messages/call_metadata.h"
#include "posecast/messages/interest_messages.h"
#include "posecast/messages/messages.h"
#include "posecast/service/status.h"
#include "posecast/v1/stream.pb.h"

namespace posecast {
namespace {

// Of a stream that is not a viewer's.
constexpr double kMessagesASecond = 5000;
constexpr size_t kBytesAMessage = 1024;
// In all worlds together.
constexpr size_t kMostSeatsOfAViewer = 64;
constexpr size_t kMostIdsOfAViewer = 100'000;

}  // namespace

SubscribeCall::SubscribeCall(const CallContext& server) : Call(server), allowance_(kMessagesASecond) {}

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
  if (request.has_interest()) POSECAST_TRY(Ask(wire::Read(request.interest())));
  std::optional<Interest> interest;
  if (request.has_interest() || ticket) interest = pass().grant->Confine(asked_);
  const std::optional<uint64_t> tick = wire::IfSet(request.has_acknowledge(), request.acknowledge());
  return hosted_->Post([call = self(), ticket, interest, tick] {
    Broadcast& broadcast = call->hosted_->broadcast();
    if (ticket) broadcast.publisher().Renew(*call, *ticket);
    if (interest) broadcast.SetInterest(*call, *interest);
    if (tick) broadcast.Acknowledge(*call, *tick);
  });
}

absl::Status SubscribeCall::CheckRate(const v1::SubscribeRequest& request, size_t bytes) {
  // Each frame may be acknowledged once for nothing, whatever the tick rate.
  if (request.has_acknowledge() && !request.has_interest() && bytes < 16 && free_acknowledgements_ < frames_) {
    ++free_acknowledgements_;
    return absl::OkStatus();
  }
  // A renewal applies the whole interest again.
  const size_t ids = request.token().empty() || !asked_.characters ? 0 : asked_.characters->size();
  const size_t cost = 1 + (bytes + ids) / kBytesAMessage;
  const bool is_viewer = pass().is_viewer();
  if (is_viewer ? pass().caller->TakeMessages(static_cast<double>(cost))
                : allowance_.Take(static_cast<double>(cost), Broadcast::SteadyClock()))
    return absl::OkStatus();
  return commons().metrics.Refuse(
      Limit::kCallRate,
      fmt::format("a {} may send {:g} messages, or KiB, a second", is_viewer ? "viewer" : "subscriber",
                  is_viewer ? Caller::kViewerMessagesASecond : kMessagesASecond));
}

absl::Status SubscribeCall::CheckIds(size_t count) {
  if (!pass().is_viewer() || count <= kMostIdsOfAViewer) return absl::OkStatus();
  return commons().metrics.Refuse(Limit::kBatch,
                                  fmt::format("a viewer's list has at most {} characters", kMostIdsOfAViewer));
}

absl::Status SubscribeCall::Ask(Interest interest) {
  if (interest.characters) POSECAST_TRY(CheckIds(interest.characters->size()));
  // Sorting is not left to the world's thread.
  if (interest.characters) std::ranges::sort(*interest.characters);
  asked_ = std::move(interest);
  return absl::OkStatus();
}

absl::Status SubscribeCall::TakeSeat() {
  const size_t all = commons().limits.subscribers;
  const size_t own = pass().is_viewer() ? std::clamp<size_t>(all / 4, 1, kMostSeatsOfAViewer) : SIZE_MAX;
  if (!callers_seat_.emplace(pass().caller->seats()).TryAdd(1, own))
    return commons().metrics.Refuse(Limit::kSubscribers,
                                    fmt::format("a viewer has at most {} streams of this server", own));
  if (seat_.emplace(commons().subscribers).TryAdd(1, all)) return absl::OkStatus();
  return commons().metrics.Refuse(Limit::kSubscribers,
                                  fmt::format("the server is at its limit of {} subscribers", all));
}

Ticket SubscribeCall::MakeTicket() {
  const Grant& grant = *pass().grant;
  if (!pass().is_viewer()) return {};
  return {TokenStamp{grant.token_id, grant.issued_at.value_or(0), WallSeconds()}, grant.view};
}

absl::Status SubscribeCall::Start(const v1::Subscription& start) {
  world_ = start.world();
  POSECAST_TRY(pass().CheckWorld(world_));
  POSECAST_TRY(CheckIds(start.resume().characters_size()));
  POSECAST_ASSIGN(Subscription wanted, wire::Read(start));
  const Grant& grant = *pass().grant;
  if (pass().is_viewer()) {
    // Otherwise it could take on another's rule.
    if (!wanted.name.empty() && wanted.name != grant.subject)
      return absl::PermissionDeniedError(fmt::format("this token subscribes only as {}", Quoted(grant.subject)));
    wanted.name = grant.subject;
  }
  POSECAST_TRY(Ask(std::move(wanted.interest)));
  wanted.interest = grant.Confine(asked_);
  if (wanted.resume) std::ranges::sort(wanted.resume->characters);

  POSECAST_ASSIGN(std::shared_ptr<HostedWorld> hosted, server().worlds.Find(world_));
  POSECAST_TRY(TakeSeat());
  hosted_ = std::move(hosted);
  EndWithToken();
  return hosted_->Post([call = self(), subscription = std::move(wanted), ticket = MakeTicket()] {
    call->hosted_->Subscribe(call, subscription, ticket);
  });
}

absl::Status SubscribeCall::Renew(const std::string& token) {
  POSECAST_ASSIGN(std::shared_ptr<const Grant> grant, server().gate.Verify(token));
  if (grant->role != pass().grant->role || grant->subject != pass().grant->subject)
    return absl::PermissionDeniedError("a stream's new token must have the same role and subject");
  if (grant->issued_at < pass().grant->issued_at)
    return absl::PermissionDeniedError("a stream's new token must not be older than its last");
  pass().grant = std::move(grant);
  POSECAST_TRY(pass().CheckWorld(world_));
  EndWithToken();
  return absl::OkStatus();
}

// A client that has stopped writing cannot acknowledge, so it gets what was sent, and no more.
void SubscribeCall::OnRequestsEnded() {
  Leave(hosted_ != nullptr ? absl::OkStatus() : absl::InvalidArgumentError("the stream ended before its 'start'"));
}

void SubscribeCall::Leave(const absl::Status& why) {
  const auto remove = [call = self(), why] { call->hosted_->broadcast().Remove(*call, why); };
  if (hosted_ == nullptr || !hosted_->Post(remove).ok()) End(why);
}

void SubscribeCall::Send(std::string frame) {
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
  seat_.reset();
  callers_seat_.reset();
  Leave(absl::CancelledError());
}

}  // namespace posecast
