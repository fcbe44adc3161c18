#include "posecast/loadtest/load/raw_call.h"

#include <deque>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/support/sync_stream.h>

#include "posecast/base/status_macros.h"
#include "posecast/client/channel.h"
#include "posecast/messages/call_metadata.h"
#include "posecast/v1/stream.pb.h"
#include "posecast/websocket/websocket.h"

namespace posecast::loadtest {
namespace {

using google::protobuf::io::CodedInputStream;
using StopCallback = std::stop_callback<std::function<void()>>;

CodedInputStream ReaderOf(const std::string& message) {
  return CodedInputStream(reinterpret_cast<const uint8_t*>(message.data()), static_cast<int>(message.size()));
}

// Moves `in` to the value of a message's field, and returns false if there is none. Parsing whole frames would make the
// test as busy as the server.
bool SeekField(CodedInputStream& in, int number) {
  using google::protobuf::internal::WireFormatLite;
  while (const uint32_t tag = in.ReadTag()) {
    if (WireFormatLite::GetTagFieldNumber(tag) == number) return true;
    if (!WireFormatLite::SkipField(&in, tag)) break;
  }
  return false;
}

bool HasField(const std::string& message, int number) {
  CodedInputStream in = ReaderOf(message);
  return SeekField(in, number);
}

// Returns the tick of a serialized SubscribeResponse's frame, if it has one.
std::optional<uint64_t> TickOf(const std::string& response) {
  CodedInputStream in = ReaderOf(response);
  if (!SeekField(in, v1::SubscribeResponse::kFrameFieldNumber)) return std::nullopt;
  in.ReadLengthAndPushLimit();
  uint64_t tick = 0;
  return SeekField(in, v1::Frame::kTickFieldNumber) && in.ReadVarint64(&tick) ? tick : 0;
}

class RawGrpcCall final : public RawCall {
 public:
  RawGrpcCall(const CallTarget& target, const internal::Headers& headers, grpc::Channel& channel, const char* path)
      : totals_(target.totals), on_stop_(target.stop, [this] { context_.TryCancel(); }) {
    headers.AddTo(context_);
    stream_.reset(grpc::internal::ClientReaderWriterFactory<grpc::ByteBuffer, grpc::ByteBuffer>::Create(
        &channel, {path, grpc::internal::RpcMethod::BIDI_STREAMING}, &context_));
    ++totals_.calls;
  }

  ~RawGrpcCall() override {
    if (!has_ended_) context_.TryCancel();
    for (grpc::ByteBuffer unread; stream_->Read(&unread);) totals_.bytes += unread.Length();
    const grpc::StatusCode code = stream_->Finish().error_code();
    if (code != grpc::OK && code != grpc::CANCELLED) ++totals_.refusals;
  }

  bool Write(const std::string& request) override {
    const grpc::Slice slice(request);
    has_ended_ |= !stream_->Write(grpc::ByteBuffer(&slice, 1));
    return !has_ended_;
  }

  bool Read(std::string& response) override {
    grpc::ByteBuffer buffer;
    std::vector<grpc::Slice> slices;
    has_ended_ |= !stream_->Read(&buffer) || !buffer.Dump(&slices).ok();
    response.clear();
    for (const grpc::Slice& slice : slices) response.append(reinterpret_cast<const char*>(slice.begin()), slice.size());
    totals_.bytes += response.size();
    return !has_ended_;
  }

 private:
  CallTotals& totals_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::ClientReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer>> stream_;
  bool has_ended_ = false;
  StopCallback on_stop_;
};

class RawWebSocketCall final : public RawCall {
 public:
  // `prefix` is put before the first request. Protobuf reads two messages in a row as one that has the fields of both.
  RawWebSocketCall(const CallTarget& target, std::unique_ptr<Link> link, std::string prefix)
      : target_(target),
        link_(std::move(link)),
        prefix_(std::move(prefix)),
        on_stop_(target.stop, [this] { link_->Wake(); }) {
    ++target_.totals.calls;
  }

  bool Write(const std::string& request) override {
    if (is_open()) link_->Send(std::exchange(prefix_, {}) + request);
    while (is_open() && link_->is_sending()) RunLink();
    return is_open();
  }

  bool Read(std::string& response) override {
    while (is_open() && received_.empty()) RunLink();
    if (received_.empty()) return false;
    response = std::move(received_.front());
    received_.pop_front();
    return true;
  }

 private:
  bool is_open() const { return !is_refused_ && !target_.stop.stop_requested(); }

  // Lets the link send and receive until something happens, and keeps any message that arrives.
  void RunLink() {
    absl::StatusOr<std::optional<std::string>> received = link_->Receive(/*seconds=*/60);
    is_refused_ = !received.ok();
    if (std::optional<std::string> message = std::move(received).value_or(std::nullopt)) {
      target_.totals.bytes += message->size();
      is_refused_ = HasField(*message, v1::SubscribeResponse::kEndingFieldNumber);
      if (!is_refused_) received_.push_back(*std::move(message));
    }
    if (is_refused_) ++target_.totals.refusals;
  }

  const CallTarget& target_;
  const std::unique_ptr<Link> link_;
  std::string prefix_;
  std::deque<std::string> received_;
  bool is_refused_ = false;  // Whether the server has ended the stream, or the connection has failed.
  StopCallback on_stop_;
};

}  // namespace

bool RawCall::ReadAndAcknowledge() {
  if (!Read(response_)) return false;
  v1::SubscribeRequest request;
  if (const std::optional<uint64_t> tick = TickOf(response_)) {
    request.set_acknowledge(*tick);
  } else if (HasField(response_, v1::SubscribeResponse::kChunksFieldNumber)) {
    request.set_acknowledge_chunks(++chunks_);
  } else {
    return true;
  }
  return Write(request.SerializeAsString());
}

absl::StatusOr<std::unique_ptr<RawCall>> OpenGrpcCall(const CallTarget& target, grpc::Channel& channel,
                                                      const char* path) {
  POSECAST_ASSIGN(const internal::Headers headers,
                  internal::Headers::Of(target.world, target.address, target.credentials));
  return std::make_unique<RawGrpcCall>(target, headers, channel, path);
}

absl::StatusOr<std::unique_ptr<RawCall>> OpenWebSocketCall(const CallTarget& target) {
  v1::SubscribeRequest prefix;
  POSECAST_ASSIGN(*prefix.mutable_token(), wire::CleanToken(target.credentials.token));
  POSECAST_ASSIGN(std::unique_ptr<Link> link, ConnectWebSocket(target.address, target.world, target.credentials));
  return std::make_unique<RawWebSocketCall>(target, std::move(link), prefix.SerializeAsString());
}

}  // namespace posecast::loadtest
