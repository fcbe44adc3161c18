// Calls and connections that bypass the SDK, for testing how a server treats clients that break the rules.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include <absl/status/status.h>
#include <grpcpp/grpcpp.h>

namespace posecast::test {

// A stream on any transport, whose messages are whatever bytes a test gives it. The destructor drops it.
class RawStream {
 public:
  virtual ~RawStream() = default;

  // Sends one message, which is `part` repeated `times` times. The repeats take no memory. Returns false if the stream
  // has ended.
  virtual bool WriteRepeated(const std::string& part, size_t times) = 0;
  bool Write(const std::string& message) { return WriteRepeated(message, 1); }
  // Returns the next response, or nothing once the responses have ended.
  virtual std::optional<std::string> Read() = 0;
  // Reads the remaining responses, and returns the stream's status.
  virtual absl::Status Finish() = 0;
};

// A gRPC call of any method.
class RawCall final : public RawStream {
 public:
  // Returns a channel without TLS, which shares its connection with no other.
  static std::shared_ptr<grpc::Channel> Connect(const std::string& address);

  // Starts the call. `method` is written as in "StreamService/Subscribe".
  RawCall(const std::shared_ptr<grpc::Channel>& channel, const std::string& method, const std::string& token = "");
  ~RawCall() override;

  bool WriteRepeated(const std::string& part, size_t times) override;
  std::optional<std::string> Read() override;
  absl::Status Finish() override;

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

  // Returns whether all the bytes were sent.
  bool Send(const std::string& bytes) const;
  // Waits for `count` bytes. Returns fewer if the connection closes first, and throws if a minute passes.
  std::string Receive(size_t count) const;
  // Returns whether the other end has closed the connection. Each call reads and discards up to 4 KB of pending input,
  // so call it repeatedly.
  bool IsClosed() const;

 private:
  int socket_;
};

}  // namespace posecast::test
