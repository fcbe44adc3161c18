#pragma once

#include <memory>
#include <string>

#include <absl/status/status.h>
#include <grpcpp/grpcpp.h>

namespace posecast::test {

// A call of any method, whose messages are whatever bytes a test gives it. It is cancelled when it goes.
class RawCall {
 public:
  // A connection of its own, without TLS.
  static std::shared_ptr<grpc::Channel> Connect(const std::string& address);

  // `method` is as in "StreamService/Subscribe".
  RawCall(const std::shared_ptr<grpc::Channel>& channel, const std::string& method, const std::string& token = "");
  ~RawCall();

  // Sends one message, which is `part` so many times over. The repeats take no memory.
  bool Write(const std::string& part, size_t times = 1);
  // Returns the size of the next response, or nothing at the end.
  std::optional<size_t> Read();
  // Reads to the end.
  absl::Status Finish();

 private:
  std::string path_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::ClientReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer>> stream_;
  std::optional<absl::Status> status_;
};

// A TCP connection to a port of loopback, which does nothing unless it is told to.
class RawSocket {
 public:
  explicit RawSocket(const std::string& address);
  RawSocket(const RawSocket&) = delete;
  RawSocket& operator=(const RawSocket&) = delete;
  ~RawSocket();

  void Send(const std::string& bytes) const;
  // Whether the other end has closed it. This drops whatever has arrived.
  bool IsClosed() const;

 private:
  int socket_;
};

}  // namespace posecast::test
