// The interface that a transport implements in order to carry frames to a client.
#pragma once

#include <cstddef>
#include <string>

#include <absl/status/status.h>

namespace posecast {

// One subscriber's transport. The broadcast calls it on the world's thread, so no call may block.
class FrameSink {
 public:
  virtual ~FrameSink() = default;

  // Sends a serialized v1::Frame. All of a sink's frames must reach one FrameDecoder, in order.
  virtual void Send(std::string frame) = 0;
  // Ends the stream with the status `why`. Nothing is sent after this.
  virtual void Close(absl::Status why) = 0;
  // Returns how many frames are queued in the sink, waiting to be sent.
  virtual size_t unsent() const = 0;
};

}  // namespace posecast
