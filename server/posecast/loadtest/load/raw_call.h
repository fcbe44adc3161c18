// Blocking calls that send and receive serialized messages. Misbehaving viewers use them to do what the SDK would not.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <stop_token>
#include <string>

#include <absl/status/statusor.h>

#include "posecast/client/credentials.h"

namespace grpc {
class Channel;
}

namespace posecast::loadtest {

// Counts that many calls add to, from any thread.
struct CallTotals {
  std::atomic<uint64_t> calls = 0;
  std::atomic<uint64_t> refusals = 0;  // The calls that ended with an error before they were cancelled.
  std::atomic<uint64_t> bytes = 0;     // The bytes that the server has sent.
};

// One gRPC call, or one WebSocket. One thread uses it, and destroying it cancels it.
class RawCall {
 public:
  virtual ~RawCall() = default;

  // Sends a serialized request. Returns false once the call has ended.
  virtual bool Write(const std::string& request) = 0;
  // Waits for the next message, and stores it in `response`. Returns false once the call has ended.
  virtual bool Read(std::string& response) = 0;

  // Reads a stream's next response, and acknowledges its frame or its chunks. Returns false once the call has ended.
  bool ReadAndAcknowledge();
  // Reads the next message, and discards it. Returns false once the call has ended.
  bool Skip() { return Read(response_); }

 private:
  std::string response_;  // Scratch space for the two functions above.
  uint64_t chunks_ = 0;   // How many responses have had chunks of files.
};

// Says whom calls are made to, and as whom.
struct CallTarget {
  std::string address;
  std::string world;
  Credentials credentials;
  std::stop_token stop;  // A request to stop cancels the calls.
  CallTotals& totals;
};

// Starts a call of the gRPC method at `path`. `target` must outlive it.
absl::StatusOr<std::unique_ptr<RawCall>> OpenGrpcCall(const CallTarget& target, grpc::Channel& channel,
                                                      const char* path);
// Starts to open a WebSocket, which adds the token to its first request. `target` must outlive it. It makes progress
// only within Read() and Write(), so a request may not go out until the next Read().
absl::StatusOr<std::unique_ptr<RawCall>> OpenWebSocketCall(const CallTarget& target);

}  // namespace posecast::loadtest
