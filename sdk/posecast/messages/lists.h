#pragma once

#include <vector>

#include <google/protobuf/repeated_ptr_field.h>

#include "posecast/messages/hit_messages.h"
#include "posecast/messages/messages.h"
#include "posecast/messages/query_messages.h"
#include "posecast/messages/tick_messages.h"

namespace posecast::wire {

template <typename Range, typename Message>
void WriteAll(const Range& all, Repeated<Message>& out) {
  for (const auto& each : all) Write(each, *out.Add());
}

template <typename Message>
auto ReadAll(const Repeated<Message>& messages) {
  std::vector<decltype(Read(messages[0]))> all;
  all.reserve(messages.size());
  for (const Message& message : messages) all.push_back(Read(message));
  return all;
}

}  // namespace posecast::wire
