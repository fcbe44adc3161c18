#include "posecast/service/subscribe_call.h"

#include <array>
#include <utility>

#include <google/protobuf/io/coded_stream.h>
#include <grpcpp/impl/codegen/proto_utils.h>

#include "posecast/v1/stream.pb.h"
#include "posecast/wire/internal/interest_messages.h"
#include "posecast/wire/internal/messages.h"
#include "posecast/wire/internal/try.h"

namespace posecast {
namespace {

// A SubscribeResponse is its frame's tag and length, and then the frame, which gRPC is given without a copy.
grpc::ByteBuffer AsResponse(std::string frame) {
  constexpr uint8_t kLengthDelimited = 2;
  std::array<uint8_t, 11> prefix = {v1::SubscribeResponse::kFrameFieldNumber << 3 | kLengthDelimited};
  const uint8_t* end = google::protobuf::io::CodedOutputStream::WriteVarint64ToArray(frame.size(), &prefix[1]);
  auto* owned = new std::string(std::move(frame));
  const std::array slices = {
      grpc::Slice(prefix.data(), end - prefix.data()),
      grpc::Slice(owned->data(), owned->size(), [](void* bytes) { delete static_cast<std::string*>(bytes); }, owned)};
  return {slices.data(), slices.size()};
}

}  // namespace

SubscribeCall* SubscribeCall::Begin(Worlds& worlds, TaskThread& sender) {
  const auto subscription = std::make_shared<SubscribeCall>(worlds, sender);
  subscription->self_ = subscription;
  subscription->StartRead(&subscription->request_);
  return subscription.get();
}

void SubscribeCall::OnReadDone(bool ok) {
  // A client that has stopped writing cannot acknowledge, so it gets what was sent, and no more.
  if (!ok) return Leave(hosted_ ? absl::OkStatus() : absl::InvalidArgumentError("the stream ended before its 'start'"));

  v1::SubscribeRequest request;
  const bool parsed = grpc::SerializationTraits<v1::SubscribeRequest>::Deserialize(&request_, &request).ok();
  const absl::Status status = parsed ? Handle(request) : absl::InvalidArgumentError("this is not a SubscribeRequest");
  if (!status.ok()) return Leave(status);
  // Under the lock, so that it cannot follow the call's Finish.
  const std::lock_guard lock(mutex_);
  if (!closing_) StartRead(&request_);
}

absl::Status SubscribeCall::Handle(const v1::SubscribeRequest& request) {
  if (request.has_start() != (hosted_ == nullptr)) {
    return absl::InvalidArgumentError("a stream's first message must have 'start', and no other may");
  }
  if (request.has_start()) {
    POSECAST_ASSIGN(Subscription wanted, wire::Read(request.start()));
    POSECAST_ASSIGN(hosted_, worlds_.Find(request.start().world()));
    return hosted_->Post(
        [self = self_, subscription = std::move(wanted)] { self->hosted_->broadcast().Add(self, subscription); });
  }
  return hosted_->Post([self = self_, tick = wire::IfSet(request.has_acknowledge(), request.acknowledge()),
                        interest = wire::IfSet(request.has_interest(), wire::Read(request.interest()))] {
    if (interest) self->hosted_->broadcast().SetInterest(*self, *interest);
    if (tick) self->hosted_->broadcast().Acknowledge(*self, *tick);
  });
}

void SubscribeCall::Leave(const absl::Status& why) {
  const auto remove = [self = self_, why] { self->hosted_->broadcast().Remove(*self, why); };
  if (hosted_ == nullptr || !hosted_->Post(remove).ok()) Close(why);
}

void SubscribeCall::Send(std::string frame) {
  std::unique_lock lock(mutex_);
  if (closing_) return;
  frames_.push_back(std::move(frame));
  if (std::exchange(writing_, true)) return;
  lock.unlock();
  // The call cannot finish while `writing_` is set, so this outlives the task.
  if (!sender_.Post([this] { WriteNext(); })) WriteNext();
}

void SubscribeCall::Close(absl::Status why) {
  std::unique_lock lock(mutex_);
  if (!closing_) closing_ = std::move(why);
  if (std::exchange(writing_, true)) return;
  lock.unlock();
  WriteNext();
}

size_t SubscribeCall::unsent() const {
  const std::lock_guard lock(mutex_);
  return frames_.size();
}

void SubscribeCall::WriteNext() {
  std::unique_lock lock(mutex_);
  if (!frames_.empty()) {
    response_ = AsResponse(std::move(frames_.front()));
    frames_.pop_front();
    lock.unlock();
    StartWrite(&response_);
  } else if (closing_) {
    const grpc::Status status = ToGrpc(*closing_);
    lock.unlock();
    Finish(status);
  } else {
    writing_ = false;
  }
}

void SubscribeCall::OnWriteDone(bool ok) {
  if (!ok) {
    const std::lock_guard lock(mutex_);
    frames_.clear();
    if (!closing_) closing_ = absl::CancelledError();
  }
  WriteNext();
}

void SubscribeCall::OnCancel() { Close(absl::CancelledError()); }

void SubscribeCall::OnDone() {
  const std::shared_ptr<SubscribeCall> last = self_;
  Leave(absl::CancelledError());
  self_.reset();
}

}  // namespace posecast
