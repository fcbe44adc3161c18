#include "support/servers/raw_websocket.h"

#include <utility>

#include "posecast/messages/stream_messages.h"
#include "posecast/v1/stream.pb.h"

namespace posecast::test {
namespace {

// All four bytes of the masking key are this, so that any part of a payload is masked alike.
constexpr char kMaskByte = 0x5a;

std::string Masked(std::string bytes) {
  for (char& byte : bytes) byte ^= kMaskByte;
  return bytes;
}

std::string FrameHeader(uint8_t first_byte, uint64_t size) {
  const int size_bytes = size < 126 ? 0 : size < 65'536 ? 2 : 8;
  const uint64_t size_code = size_bytes == 0 ? size : size_bytes == 2 ? 126 : 127;
  std::string header = {static_cast<char>(first_byte), static_cast<char>(0x80 | size_code)};
  for (int i = size_bytes - 1; i >= 0; --i) header += static_cast<char>(size >> (8 * i));
  return header + std::string(4, kMaskByte);
}

}  // namespace

std::string RawWebSocket::Encode(uint8_t first_byte, const std::string& payload) {
  return FrameHeader(first_byte, payload.size()) + Masked(payload);
}

RawWebSocket::RawWebSocket(const std::string& address, const Options& options) : socket_(address) {
  v1::SubscribeRequest token;
  token.set_token(options.token);
  token_field_ = token.SerializeAsString();

  // The key is that of the RFC's example.
  socket_.Send("GET " + options.target + " HTTP/1.1\r\nHost: " + options.host +
               "\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n"
               "Sec-WebSocket-Version: " +
               options.version + "\r\n" + options.headers + "\r\n");
  // The server closes the connection after any answer but 101.
  while (!(answer_.starts_with("HTTP/1.1 101") && answer_.ends_with("\r\n\r\n"))) {
    const std::string byte = socket_.Receive(1);
    if (byte.empty()) break;
    answer_ += byte;
  }
  if (answer_.starts_with("HTTP/1.1 ")) status_ = std::stoi(answer_.substr(answer_.find(' ')));
}

std::optional<RawWebSocket::Frame> RawWebSocket::ReadFrame() const {
  const std::string header = socket_.Receive(2);
  if (header.size() < 2) return std::nullopt;
  uint64_t size = static_cast<uint8_t>(header[1]);
  if (size >= 126) {
    for (const char byte : socket_.Receive(std::exchange(size, 0) == 126 ? 2 : 8))
      size = size << 8 | static_cast<uint8_t>(byte);
  }
  Frame frame{static_cast<uint8_t>(header[0] & 0x0f), socket_.Receive(size)};
  return frame.payload.size() == size ? std::optional(std::move(frame)) : std::nullopt;
}

bool RawWebSocket::WriteRepeated(const std::string& part, size_t times) {
  const std::string token = Masked(std::exchange(token_field_, {}));
  const std::string masked = Masked(part);
  bool is_sent = socket_.Send(FrameHeader(kFinal | kBinary, token.size() + part.size() * times) + token + masked);
  for (size_t i = 1; is_sent && i < times; ++i) is_sent = socket_.Send(masked);
  return is_sent;
}

std::optional<std::string> RawWebSocket::Read() {
  while (!ending_) {
    std::optional<Frame> frame = ReadFrame();
    if (!frame || frame->opcode == kClose) {
      ending_ = absl::UnavailableError("the connection closed");
    } else if (frame->opcode == kBinary) {
      ending_ = wire::ReadEnding(frame->payload);
      if (!ending_) return std::move(frame->payload);
    }
  }
  return std::nullopt;
}

absl::Status RawWebSocket::Finish() {
  while (Read()) continue;
  return ending_.value_or(absl::UnknownError(""));
}

}  // namespace posecast::test
