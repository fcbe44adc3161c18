// The stream service's Subscribe method, which carries a subscriber's session over gRPC.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "posecast/service/calls/call.h"
#include "posecast/service/served_session.h"

namespace posecast {

// One Subscribe call. It passes each request to its session, and writes the session's responses.
class SubscribeCall final : public Call, public MessageSink {
 public:
  using Call::Call;

  // The session calls these four, for MessageSink.
  void SendFrame(std::string head, std::string frame) override;
  void SendReply(std::string response) override;
  void EndStream(absl::Status why) override { End(std::move(why)); }
  size_t unsent() const override { return queued(); }

 private:
  void OnBegin() override;
  void OnAdmitted() override;
  absl::Status OnRequest(grpc::ByteBuffer& bytes) override;
  bool is_client_streaming() const override { return true; }
  void OnRequestsEnded() override;
  std::optional<grpc::ByteBuffer> EndingFor(const absl::Status& status) const override;
  void OnWritten() override;
  void OnPoll() override;
  void OnEnded() override;

  bool wants_ending_ = false;               // Whether the client has asked for a last response that carries the status.
  std::shared_ptr<ServedSession> session_;  // Null if the call was refused.
};

}  // namespace posecast
