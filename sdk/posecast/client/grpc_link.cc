// Implements ConnectGrpc, which link.h declares.

#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <utility>

#include <grpcpp/generic/generic_stub.h>

#include "posecast/base/status_macros.h"
#include "posecast/client/channel.h"
#include "posecast/client/link.h"
#include "posecast/messages/call_metadata.h"

namespace posecast {
namespace {

// One Subscribe call, whose messages it passes on without parsing them.
class GrpcLink final : public Link, private grpc::ClientBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer> {
 public:
  GrpcLink(const std::shared_ptr<grpc::Channel>& channel, const internal::Headers& headers, std::string address)
      : address_(std::move(address)), stub_(channel) {
    headers.AddTo(context_);
    context_.AddMetadata(wire::kEndingHeader, "1");
    stub_.PrepareBidiStreamingCall(&context_, "/posecast.v1.StreamService/Subscribe", {}, this);
    AddHold();
    StartRead(&incoming_);
    StartCall();
  }

  // Cancels the call, and waits until gRPC has finished with it.
  ~GrpcLink() override {
    context_.TryCancel();
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return ended_.has_value(); });
  }

  void Send(std::string message) override {
    std::unique_lock lock(mutex_);
    unsent_.push_back(std::move(message));
    StartNextWrite(std::move(lock));
  }

  bool is_sending() const override {
    const std::lock_guard lock(mutex_);
    return !unsent_.empty();
  }

  absl::StatusOr<std::optional<std::string>> Receive(double seconds) override {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, std::chrono::duration<double>(seconds),
                      [this] { return !received_.empty() || ended_ || is_woken_; });
    is_woken_ = false;
    if (!received_.empty()) {
      std::string message = std::move(received_.front());
      received_.pop_front();
      return message;
    }
    if (!ended_) return std::nullopt;
    return ended_->ok() ? absl::UnavailableError("the server ended the stream") : internal::FromGrpc(*ended_, address_);
  }

  void Wake() override {
    const std::lock_guard lock(mutex_);
    is_woken_ = true;
    changed_.notify_all();
  }

 private:
  void OnReadDone(bool ok) override {
    if (!ok) {
      std::unique_lock lock(mutex_);
      is_reading_ = false;
      return StartNextWrite(std::move(lock));
    }
    std::vector<grpc::Slice> slices;
    std::ignore = incoming_.Dump(&slices);
    std::string message;
    message.reserve(incoming_.Length());
    for (const grpc::Slice& slice : slices) message.append(reinterpret_cast<const char*>(slice.begin()), slice.size());
    {
      const std::lock_guard lock(mutex_);
      received_.push_back(std::move(message));
      changed_.notify_all();
    }
    StartRead(&incoming_);
  }

  // A broken call also fails its read, which is what ends it.
  void OnWriteDone(bool /*ok*/) override {
    std::unique_lock lock(mutex_);
    is_writing_ = false;
    if (!unsent_.empty()) {
      is_woken_ = true;
      changed_.notify_all();
    }
    StartNextWrite(std::move(lock));
  }

  void OnDone(const grpc::Status& status) override {
    const std::lock_guard lock(mutex_);
    ended_ = status;
    changed_.notify_all();
  }

  // Starts the next write if one is waiting, or removes the hold once reading has ended. It releases `lock` first,
  // since gRPC may call back at once.
  void StartNextWrite(std::unique_lock<std::mutex> lock) {
    if (is_writing_ || !is_holding_) return;
    if (!is_reading_) {
      is_holding_ = false;
      lock.unlock();
      RemoveHold();
    } else if (!unsent_.empty()) {
      is_writing_ = true;
      const grpc::Slice slice(unsent_.front());
      outgoing_ = grpc::ByteBuffer(&slice, 1);
      unsent_.pop_front();
      lock.unlock();
      StartWrite(&outgoing_);
    }
  }

  const std::string address_;
  grpc::GenericStub stub_;
  grpc::ClientContext context_;
  grpc::ByteBuffer outgoing_;  // The write in flight owns it.
  grpc::ByteBuffer incoming_;  // The read in flight owns it.

  mutable std::mutex mutex_;  // Guards all that follows.
  std::condition_variable changed_;
  std::deque<std::string> unsent_;
  std::deque<std::string> received_;
  std::optional<grpc::Status> ended_;  // The final status, once gRPC has finished with the call.
  bool is_woken_ = false;
  bool is_writing_ = false;
  bool is_reading_ = true;
  // Whether gRPC's hold is in place. Writes start outside gRPC's callbacks, so the hold keeps the call open until no
  // more writes can start.
  bool is_holding_ = true;
};

}  // namespace

// Each link gets a new channel, since an old one would wait out a longer backoff of its own.
absl::StatusOr<std::unique_ptr<Link>> ConnectGrpc(const std::string& address, const std::string& world,
                                                  const Credentials& credentials) {
  POSECAST_ASSIGN(const std::shared_ptr<grpc::Channel> channel, internal::OpenChannel(address, credentials));
  POSECAST_ASSIGN(const internal::Headers headers, internal::Headers::Of(world, address, credentials));
  return std::make_unique<GrpcLink>(channel, headers, address);
}

}  // namespace posecast
