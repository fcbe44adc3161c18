// A call of Subscribe over a transport that carries only messages, as WebSockets and UDP do.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "posecast/service/admission/open_call.h"
#include "posecast/service/served_session.h"

namespace posecast {

// Admits a client by the token in its first message, and passes its messages to a ServedSession. The call is limited
// and counted as one of gRPC's is. Only the transport's thread may use it.
class MessageCall {
 public:
  // `peer` names the client's connection, whose counters are in `connection`.
  MessageCall(Host& host, AdmissionControl& admission_control, std::string peer, std::shared_ptr<Connection> connection)
      : host_(host),
        admission_control_(admission_control),
        peer_(std::move(peer)),
        connection_(std::move(connection)) {}

  // Says that a proxy may have chosen this server by the name `world`, which the subscription must then be for.
  void SetRoutedWorld(std::string world) { routed_world_ = std::move(world); }
  // Handles one message. The responses go to `transport`, which must end the stream if this fails.
  absl::Status Receive(std::string_view message, const std::weak_ptr<MessageSink>& transport);
  // Leaves the world, which frees the stream's seat.
  void Leave();
  // Leaves the world, and releases the call's share of the limits.
  void Close();
  // Counts a call that has ended with `code`, in the metrics.
  void Count(absl::StatusCode code) const;

  // Returns the session, or null before the client has been admitted and once it has left.
  ServedSession* session() const { return session_.get(); }
  // Returns the most bytes that the client's next message may have.
  size_t largest_message() const;
  // Returns the error for a message that has more.
  absl::Status RefuseLargeMessage() const;

 private:
  // Checks the token of the first message, without parsing the rest, and makes the session.
  absl::Status Admit(std::string_view message, const std::weak_ptr<MessageSink>& transport);
  // Parses a message of a client that has been admitted.
  absl::Status Parse(std::string_view message, v1::SubscribeRequest& request) const;

  Host& host_;
  AdmissionControl& admission_control_;
  const std::string peer_;
  const std::shared_ptr<Connection> connection_;
  std::string routed_world_;
  Admission admission_;
  OpenCall open_call_;
  std::shared_ptr<ServedSession> session_;
};

}  // namespace posecast
