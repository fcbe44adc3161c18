// What a subscriber's session needs of its transport.
#pragma once

#include <cstddef>
#include <string>

#include <absl/status/status.h>

namespace posecast {

// Carries serialized v1::SubscribeResponses to one client, reliably and in order. Any thread may call it, and no call
// may block.
class MessageSink {
 public:
  virtual ~MessageSink() = default;

  // Queues the response that is `head` followed by `frame`, which are apart to save a copy. The world's thread calls
  // this, so the sink should leave any real work to another.
  virtual void SendFrame(std::string head, std::string frame) = 0;
  // Queues a response that has no frame.
  virtual void SendReply(std::string response) = 0;
  // Ends the stream with the status `why`, after the responses that are queued. Only the first status counts.
  virtual void EndStream(absl::Status why) = 0;
  // Returns how many responses are waiting to be written.
  virtual size_t unsent() const = 0;
};

}  // namespace posecast
