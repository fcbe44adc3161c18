// A WebSocket client that is written from RFC 6455, and that can break its rules.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "support/servers/raw_call.h"

namespace posecast::test {

// A WebSocket to a loopback port, without TLS. It sends and reads only when the test tells it to.
class RawWebSocket final : public RawStream {
 public:
  // A frame's first byte is one of these opcodes, with kFinal unless more of its message is to come.
  static constexpr uint8_t kContinuation = 0;
  static constexpr uint8_t kText = 1;
  static constexpr uint8_t kBinary = 2;
  static constexpr uint8_t kClose = 8;
  static constexpr uint8_t kPing = 9;
  static constexpr uint8_t kPong = 10;
  static constexpr uint8_t kFinal = 0x80;

  // What the client asks for.
  struct Options {
    std::string target = "/";  // The URL's path and query.
    std::string headers;       // Further headers, each of which ends in "\r\n".
    std::string token;         // If this is set, it is added to the first message that WriteRepeated() sends.
    std::string host = "localhost";
    std::string version = "13";
  };

  struct Frame {
    uint8_t opcode;
    std::string payload;
  };

  // Returns the bytes of a client's frame, which is masked.
  static std::string Encode(uint8_t first_byte, const std::string& payload);

  // Sends the opening request, and waits for its answer.
  RawWebSocket(const std::string& address, const Options& options);

  // Returns the answer's status, which is 101 if the WebSocket is open, or 0 if there was no answer.
  int status() const { return status_; }
  // Returns the whole answer, with its headers.
  const std::string& answer() const { return answer_; }
  const RawSocket& socket() const { return socket_; }

  // Returns the next frame, or nothing once the connection has closed.
  std::optional<Frame> ReadFrame() const;

  bool WriteRepeated(const std::string& part, size_t times) override;
  // Skips pings and pongs. The responses end at a stream's `ending`, or at a Close frame, which it does not answer.
  std::optional<std::string> Read() override;
  // The status is UNAVAILABLE if no `ending` came.
  absl::Status Finish() override;

 private:
  RawSocket socket_;
  int status_ = 0;
  std::string answer_;
  std::string token_field_;  // The serialized token, until it has been sent.
  std::optional<absl::Status> ending_;
};

}  // namespace posecast::test
