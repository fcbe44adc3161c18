// Lets the C library send any of the control API's queries, without a function of ControlClient for each.
#pragma once

#include <string>

#include <absl/status/status.h>
#include <google/protobuf/message.h>

#include "posecast/client/control.h"

namespace posecast::internal {

// Sends a query whose type is known only at run time. It is a class so that ControlClient can make it a friend.
class AnyQuery {
 public:
  // Sets the request's `world`, sends the request, and fills in `response`. The two messages must be those of
  // ControlReplay, or of one method that control.proto marks as KIND_QUERY.
  static absl::Status Send(const ControlClient& client, const std::string& world, google::protobuf::Message& request,
                           google::protobuf::Message& response);
};

}  // namespace posecast::internal
