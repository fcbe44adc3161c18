#include "posecast/service/message_call.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"
#include "posecast/messages/call_metadata.h"
#include "posecast/service/admission/request_scan.h"
#include "posecast/v1/stream.pb.h"

namespace posecast {
namespace {

constexpr const Rule& kSubscribeRule = *RuleFor(kStreamService, "Subscribe");

absl::Status NotARequestError() { return absl::InvalidArgumentError("this is not a SubscribeRequest"); }

}  // namespace

absl::Status MessageCall::Receive(std::string_view message, const std::weak_ptr<MessageSink>& transport) {
  if (message.size() > largest_message()) return RefuseLargeMessage();
  if (session_ == nullptr) POSECAST_TRY(Admit(message, transport));
  return session_->Receive(message.size(), [&](v1::SubscribeRequest& request) { return Parse(message, request); });
}

absl::Status MessageCall::Admit(std::string_view message, const std::weak_ptr<MessageSink>& transport) {
  const std::optional<std::string_view> field = FindStringField(message, v1::SubscribeRequest::kTokenFieldNumber);
  if (!field) return NotARequestError();
  POSECAST_ASSIGN(const std::string token, wire::CleanToken(std::string(*field)));
  if (token.empty() && admission_control_.takes_tokens())
    return absl::UnauthenticatedError("this server takes a token, in the stream's first message");
  POSECAST_ASSIGN(admission_,
                  admission_control_.Admit({wire::kTokenPrefix + token, routed_world_, peer_}, kSubscribeRule));
  POSECAST_TRY(open_call_.Open(admission_, kSubscribeRule, *connection_, host_.context()));
  session_ = std::make_shared<ServedSession>(transport, host_, admission_control_, admission_);
  return absl::OkStatus();
}

absl::Status MessageCall::Parse(std::string_view message, v1::SubscribeRequest& request) const {
  const int size = static_cast<int>(message.size());
  google::protobuf::io::ArrayInputStream stream(message.data(), size);
  POSECAST_TRY(ScanRequest(stream, message.size(), *v1::SubscribeRequest::descriptor()).status());
  if (!request.ParseFromArray(message.data(), size)) return NotARequestError();
  if (session_->has_started() || !request.has_start()) return absl::OkStatus();

  // The first token has admitted the client, and renews nothing.
  request.clear_token();
  if (routed_world_.empty() || routed_world_ == request.start().world()) return absl::OkStatus();
  return absl::InvalidArgumentError(
      fmt::format("the subscription is for world {}, but the URL is for another", Quoted(request.start().world())));
}

size_t MessageCall::largest_message() const {
  const size_t limit = host_.context().limits.request_bytes;
  return session_ == nullptr || admission_.is_viewer() ? std::min(limit, wire::kLargestViewerMessage) : limit;
}

absl::Status MessageCall::RefuseLargeMessage() const {
  return host_.context().metrics.Refuse(
      Limit::kRequestSize,
      fmt::format("a {}'s message has at most {} bytes",
                  admission_.grant && !admission_.is_viewer() ? "subscriber" : "viewer", largest_message()));
}

void MessageCall::Leave() {
  if (session_ != nullptr) std::exchange(session_, nullptr)->Leave(absl::CancelledError());
}

void MessageCall::Close() {
  Leave();
  open_call_.Close();
}

void MessageCall::Count(absl::StatusCode code) const { host_.context().metrics.CountCall(kSubscribeRule.method, code); }

}  // namespace posecast
