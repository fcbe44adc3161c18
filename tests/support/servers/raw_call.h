// Calls and connections that bypass the SDK, for testing how a server treats clients that break the rules.
#pragma once

#include <memory>
#include <string>

#include <absl/status/status.h>
#include <grpcpp/grpcpp.h>

namespace posecast::test {

// A gRPC call of any method, whose messages are whatever bytes a test gives it. The destructor cancels it.
class RawCall {
 public:
  // Returns a channel without TLS, which shares its connection with no other.
  static std::shared_ptr<grpc::Channel> Connect(const std::string& address);

  // Starts the call. `method` is written as in "StreamService/Subscribe".
  RawCall(const std::shared_ptr<grpc::Channel>& channel, const std::string& method, const std::string& token = "");
  ~RawCall();

  // Sends one message, which is `part` repeated `times` times. The repeats take no memory. Returns false if the call
  // has ended.
  bool Write(const std::string& part, size_t times = 1);
  // Returns the size of the next response, or nothing once the responses have ended.
  std::optional<size_t> Read();
  // Reads the remaining responses, and returns the call's status.
  absl::Status Finish();

 private:
  std::string path_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::ClientReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer>> stream_;
  std::optional<absl::Status> status_;
};

// A TCP connection to a loopback port, which sends and reads only when the test tells it to.
class RawSocket {
 public:
  explicit RawSocket(const std::string& address);
  RawSocket(const RawSocket&) = delete;
  RawSocket& operator=(const RawSocket&) = delete;
  ~RawSocket();

  void Send(const std::string& bytes) const;
  // Returns whether the other end has closed the connection. Each call reads and discards up to 4 KB of pending input,
  // so call it repeatedly.
  bool IsClosed() const;

 private:
  int socket_;
};

}  // namespace posecast::test
