#include "posecast/service/calls/subscribe_call.h"

#include <utility>

#include "posecast/messages/call_metadata.h"
#include "posecast/messages/stream_messages.h"
#include "posecast/service/calls/grpc_status.h"
#include "posecast/v1/stream.pb.h"

namespace posecast {

void SubscribeCall::OnBegin() { wants_ending_ = has_header(wire::kEndingHeader); }

void SubscribeCall::OnAdmitted() {
  session_ = std::make_shared<ServedSession>(std::static_pointer_cast<SubscribeCall>(shared_from_this()), server().host,
                                             server().admission_control, admission());
}

absl::Status SubscribeCall::OnRequest(grpc::ByteBuffer& bytes) {
  return session_->Receive(bytes.Length(), [&](v1::SubscribeRequest& request) { return Parse(bytes, request); });
}

// A client that has stopped writing cannot acknowledge, so it gets what was sent, and no more.
void SubscribeCall::OnRequestsEnded() {
  session_->Leave(session_->has_started() ? absl::OkStatus()
                                          : absl::InvalidArgumentError("the stream ended before its 'start'"));
}

void SubscribeCall::SendFrame(std::string head, std::string frame) {
  Write(JoinBytes(head, std::move(frame)), &session_->sender());
}

void SubscribeCall::SendReply(std::string response) { Write(JoinBytes("", std::move(response))); }

std::optional<grpc::ByteBuffer> SubscribeCall::EndingFor(const absl::Status& status) const {
  // A status that a proxy loses reads as UNAVAILABLE anyway.
  if (!wants_ending_ || status.ok() || absl::IsUnavailable(status) || absl::IsCancelled(status)) return std::nullopt;
  return JoinBytes("", wire::WriteEnding({status.code(), ToGrpc(status).error_message()}));
}

void SubscribeCall::OnWritten() {
  if (session_ != nullptr) session_->SendFiles();
}

void SubscribeCall::OnPoll() {
  if (session_ != nullptr) session_->Poll();
}

void SubscribeCall::OnEnded() {
  if (session_ != nullptr) session_->Leave(absl::CancelledError());
}

}  // namespace posecast
