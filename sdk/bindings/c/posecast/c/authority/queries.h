// Finds the control API's queries by name, for the C call that takes any of them as JSON.
#pragma once

#include <memory>
#include <string_view>

#include <absl/status/statusor.h>
#include <google/protobuf/message.h>

namespace posecast::c {

// The two messages of one query.
struct QueryMessages {
  std::unique_ptr<google::protobuf::Message> request;
  std::unique_ptr<google::protobuf::Message> response;
};

// Returns an empty request and response for the method `name`. That must be ControlReplay, or one that
// control.proto marks as KIND_QUERY.
absl::StatusOr<QueryMessages> MessagesOfQuery(std::string_view name);

}  // namespace posecast::c
