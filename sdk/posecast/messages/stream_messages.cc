#include "posecast/messages/stream_messages.h"

#include "posecast/messages/converters.h"
#include "posecast/messages/field_prefix.h"
#include "posecast/v1/stream.pb.h"

namespace posecast::wire {

std::string WriteEnding(const absl::Status& why) {
  v1::SubscribeResponse response;
  Write(why, *response.mutable_ending());
  return response.SerializeAsString();
}

std::optional<absl::Status> ReadEnding(std::string_view message) {
  std::string prefix;
  AppendFieldPrefix(v1::SubscribeResponse::kEndingFieldNumber, 0, prefix);
  v1::SubscribeResponse response;
  if (!message.starts_with(prefix.front()) || !response.ParseFromString(std::string(message))) return std::nullopt;
  return Read(response.ending());
}

}  // namespace posecast::wire
