#include "posecast/service/served_session.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"
#include "posecast/messages/call_metadata.h"
#include "posecast/v1/stream.pb.h"

namespace posecast {
namespace {

// The rate limit of a stream that is not a viewer's.
constexpr double kMessagesPerSecond = 5000;
// The limit on a viewer's streams, in all worlds together.
constexpr size_t kMaxStreamsPerViewer = 64;

}  // namespace

ServedSession::ServedSession(std::weak_ptr<MessageSink> transport, Host& host, AdmissionControl& admission_control,
                             Admission admission)
    : SubscriberSession(std::move(transport)),
      host_(host),
      admission_control_(admission_control),
      token_(admission.grant),
      admission_(std::move(admission)),
      message_limiter_(kMessagesPerSecond) {}

absl::Status ServedSession::Receive(size_t size, absl::FunctionRef<absl::Status(v1::SubscribeRequest&)> parse) {
  POSECAST_TRY(ChargeSize(size));
  v1::SubscribeRequest request;
  POSECAST_TRY(parse(request));
  if (request.has_start() && !has_started()) {
    world_name_ = request.start().world();
    // A client may have renewed its token since it sent the one that admitted it.
    if (!request.token().empty()) POSECAST_TRY(Renew(request.token()));
    POSECAST_TRY(admission_.CheckWorld(world_name_));
    if (request.start().has_relay() && !is_viewer()) {
      is_relayed_ = true;
      POSECAST_ASSIGN(admission_, admission_control_.AdmitRelayed(admission_, request.start()));
      POSECAST_TRY(ChargeSize(size));
    }
    if (is_viewer()) download_quota_ = admission_.caller;
  }
  // The whole KiB have been charged already.
  return Handle(request, size % kBytesPerMessage);
}

absl::Status ServedSession::ChargeSize(size_t size) {
  if (is_viewer() && size > wire::kLargestViewerMessage) {
    return host_.context().metrics.Refuse(
        Limit::kRequestSize, fmt::format("a viewer's message has at most {} bytes", wire::kLargestViewerMessage));
  }
  const size_t messages = size / kBytesPerMessage;
  return messages > 0 ? ChargeMessages(static_cast<double>(messages)) : absl::OkStatus();
}

absl::Status ServedSession::ChargeMessages(double messages) {
  if (is_viewer() ? admission_.caller->TryTakeMessages(messages) : message_limiter_.TryAcquire(messages, now()))
    return absl::OkStatus();
  return host_.context().metrics.Refuse(
      Limit::kCallRate,
      fmt::format("a {} may send {:g} messages, or KiB, a second", is_viewer() ? "viewer" : "subscriber",
                  is_viewer() ? kViewerMessagesPerSecond : kMessagesPerSecond));
}

bool ServedSession::ChargeDownload(size_t bytes) {
  return download_quota_ == nullptr || download_quota_->TryTakeDownload(bytes);
}

absl::StatusOr<std::shared_ptr<const std::string>> ServedSession::FindFile(DownloadId file) {
  return host_.context().files.Find(*host_.context().catalog.Get(), file);
}

absl::Status ServedSession::RefuseList(const std::string& why) {
  return host_.context().metrics.Refuse(Limit::kBatch, why);
}

// A relayed player has no token, and so could not use the UDP port.
std::string ServedSession::udp_address() const { return is_relayed_ ? "" : host_.context().udp_address; }

absl::Status ServedSession::ReserveStream() {
  ServerContext& context = host_.context();
  const size_t server_limit = context.limits.subscribers;
  const size_t caller_limit = is_viewer() ? std::clamp<size_t>(server_limit / 4, 1, kMaxStreamsPerViewer) : SIZE_MAX;
  if (!caller_stream_lease_.emplace(admission_.caller->streams()).TryAdd(1, caller_limit))
    return context.metrics.Refuse(Limit::kSubscribers,
                                  fmt::format("a viewer has at most {} streams of this server", caller_limit));
  if (server_stream_lease_.emplace(context.subscribers).TryAdd(1, server_limit)) return absl::OkStatus();
  return context.metrics.Refuse(Limit::kSubscribers,
                                fmt::format("the server is at its limit of {} subscribers", server_limit));
}

Ticket ServedSession::MakeTicket() const {
  const Grant& grant = *admission_.grant;
  if (!is_viewer()) return {};
  return {TokenStamp{grant.token_id, grant.issued_at.value_or(0), WallSeconds()}, grant.view};
}

absl::Status ServedSession::Subscribe(const std::string& /*world*/, Subscription subscription) {
  const Grant& grant = *admission_.grant;
  if (is_viewer()) {
    // View rules go by name, so a viewer that chose its own name could see what another is allowed to.
    if (!subscription.name.empty() && subscription.name != grant.subject)
      return absl::PermissionDeniedError(fmt::format("this token subscribes only as {}", Quoted(grant.subject)));
    subscription.name = grant.subject;
  }
  subscription.interest = grant.Confine(std::move(subscription.interest));

  POSECAST_ASSIGN(std::shared_ptr<HostedWorld> hosted, host_.worlds().Find(world_name_));
  POSECAST_TRY(ReserveStream());
  hosted_ = std::move(hosted);
  expires_at_ = token_->expires_at;
  return hosted_->Post([session = self(), wanted = std::move(subscription), ticket = MakeTicket()] {
    session->hosted_->Subscribe(session, wanted, ticket);
  });
}

absl::Status ServedSession::Renew(const std::string& token) {
  POSECAST_ASSIGN(std::shared_ptr<const Grant> grant, admission_control_.Verify(token));
  if (grant->role != token_->role || grant->subject != token_->subject)
    return absl::PermissionDeniedError("a stream's new token must have the same role and subject");
  if (grant->issued_at < token_->issued_at)
    return absl::PermissionDeniedError("a stream's new token must not be older than its last");
  token_ = std::move(grant);
  POSECAST_TRY((Admission{.grant = token_, .routed_world = admission_.routed_world}.CheckWorld(world_name_)));
  if (!is_relayed_) admission_.grant = token_;
  expires_at_ = token_->expires_at;
  return absl::OkStatus();
}

absl::Status ServedSession::Apply(Update update) {
  std::optional<Ticket> ticket;
  if (!update.token.empty()) {
    POSECAST_TRY(Renew(update.token));
    ticket = MakeTicket();
  }
  std::optional<Interest> interest;
  if (update.interest) interest = admission_.grant->Confine(*std::move(update.interest));
  return hosted_->Post([session = self(), ticket, interest, tick = update.acknowledged_tick, rate = update.link_rate] {
    Broadcast& broadcast = session->hosted_->clients().broadcast();
    if (ticket) broadcast.publisher().Renew(*session, *ticket);
    if (interest) broadcast.SetInterest(*session, *interest);
    if (rate) broadcast.publisher().SetLinkRate(*session, *rate);
    if (tick) broadcast.Acknowledge(*session, *tick);
  });
}

void ServedSession::Leave(const absl::Status& why) {
  server_stream_lease_.reset();
  caller_stream_lease_.reset();
  const auto remove = [session = self(), why] { session->hosted_->clients().broadcast().Remove(*session, why); };
  if (hosted_ == nullptr || !hosted_->Post(remove).ok()) Close(why);
}

void ServedSession::Poll() {
  if (WallSeconds() >= expires_at_) return Close(absl::UnauthenticatedError("the stream's token has expired"));
  SendFiles();
}

}  // namespace posecast
