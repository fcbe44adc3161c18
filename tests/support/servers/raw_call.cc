#include "support/servers/raw_call.h"

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <stdexcept>
#include <vector>

#include <grpcpp/support/sync_stream.h>
#include <netinet/in.h>

namespace posecast::test {

std::shared_ptr<grpc::Channel> RawCall::Connect(const std::string& address) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  return grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments);
}

RawCall::RawCall(const std::shared_ptr<grpc::Channel>& channel, const std::string& method, const std::string& token)
    : path_("/posecast.v1." + method) {
  if (!token.empty()) context_.AddMetadata("authorization", "Bearer " + token);
  context_.set_deadline(std::chrono::system_clock::now() + std::chrono::minutes(1));
  stream_.reset(grpc::internal::ClientReaderWriterFactory<grpc::ByteBuffer, grpc::ByteBuffer>::Create(
      channel.get(), {path_.c_str(), grpc::internal::RpcMethod::BIDI_STREAMING}, &context_));
}

RawCall::~RawCall() {
  context_.TryCancel();
  Finish().IgnoreError();
}

bool RawCall::WriteRepeated(const std::string& part, size_t times) {
  const std::vector<grpc::Slice> slices(times, grpc::Slice(part));
  return stream_->Write(grpc::ByteBuffer(slices.data(), slices.size()));
}

std::optional<std::string> RawCall::Read() {
  grpc::ByteBuffer response;
  grpc::Slice whole;
  if (!stream_->Read(&response) || !response.DumpToSingleSlice(&whole).ok()) return std::nullopt;
  return std::string(whole.begin(), whole.end());
}

absl::Status RawCall::Finish() {
  if (status_) return *status_;
  while (Read()) continue;
  const grpc::Status status = stream_->Finish();
  return status_.emplace(static_cast<absl::StatusCode>(status.error_code()), status.error_message());
}

RawSocket::RawSocket(const std::string& address) : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const auto port = static_cast<uint16_t>(std::stoi(address.substr(address.rfind(':') + 1)));
  const sockaddr_in peer{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
  const timeval minute{.tv_sec = 60};
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO}) setsockopt(socket_, SOL_SOCKET, option, &minute, sizeof(minute));
  if (connect(socket_, reinterpret_cast<const sockaddr*>(&peer), sizeof(peer)) == 0) return;
  close(socket_);
  throw std::runtime_error("cannot connect to " + address);
}

RawSocket::~RawSocket() { close(socket_); }

bool RawSocket::Send(const std::string& bytes) const {
  return send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL) == std::ssize(bytes);
}

std::string RawSocket::Receive(size_t count) const {
  std::string bytes(count, '\0');
  size_t filled = 0;
  while (filled < count) {
    const ssize_t more = recv(socket_, bytes.data() + filled, count - filled, 0);
    if (more < 0 && errno == EINTR) continue;
    if (more < 0 && errno == EAGAIN) throw std::runtime_error("the server has neither answered nor closed");
    if (more <= 0) break;
    filled += more;
  }
  bytes.resize(filled);
  return bytes;
}

bool RawSocket::IsClosed() const {
  std::array<char, 4096> bytes{};
  const ssize_t count = recv(socket_, bytes.data(), bytes.size(), MSG_DONTWAIT);
  return count == 0 || (count < 0 && errno != EAGAIN);
}

}  // namespace posecast::test
