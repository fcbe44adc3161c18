#include "posecast/service/subscription.h"

#include <array>
#include <utility>

#include <google/protobuf/io/coded_stream.h>
#include <grpcpp/impl/codegen/proto_utils.h>

#include "posecast/v1/stream.pb.h"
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

Subscription* Subscription::Begin(Worlds& worlds, TaskThread& sender) {
  const auto subscription = std::make_shared<Subscription>(worlds, sender);
  subscription->self_ = subscription;
  subscription->StartRead(&subscription->request_);
  return subscription.get();
}

void Subscription::OnReadDone(bool ok) {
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

absl::Status Subscription::Handle(const v1::SubscribeRequest& request) {
  if (hosted_ == nullptr ? !request.has_start() : !request.has_acknowledge()) {
    return absl::InvalidArgumentError("a stream's first message must be 'start', and every other 'acknowledge'");
  }
  if (request.has_acknowledge()) {
    return hosted_->Post(
        [self = self_, tick = request.acknowledge()] { self->hosted_->broadcast().Acknowledge(*self, tick); });
  }
  const v1::Subscription& start = request.start();
  if (!v1::Encoding_IsValid(start.encoding()))
    return absl::UnimplementedError("this server does not know that encoding");
  POSECAST_ASSIGN(hosted_, worlds_.Find(start.world()));
  return hosted_->Post(
      [self = self_, ids = std::vector<CharacterId>(start.characters().begin(), start.characters().end())] {
        self->hosted_->broadcast().Add(self, ids);
      });
}

void Subscription::Leave(const absl::Status& why) {
  const auto remove = [self = self_, why] { self->hosted_->broadcast().Remove(*self, why); };
  if (hosted_ == nullptr || !hosted_->Post(remove).ok()) Close(why);
}

void Subscription::Send(std::string frame) {
  std::unique_lock lock(mutex_);
  if (closing_) return;
  frames_.push_back(std::move(frame));
  if (std::exchange(writing_, true)) return;
  lock.unlock();
  // The call cannot finish while `writing_` is set, so this outlives the task.
  if (!sender_.Post([this] { WriteNext(); })) WriteNext();
}

void Subscription::Close(absl::Status why) {
  std::unique_lock lock(mutex_);
  if (!closing_) closing_ = std::move(why);
  if (std::exchange(writing_, true)) return;
  lock.unlock();
  WriteNext();
}

size_t Subscription::unsent() const {
  const std::lock_guard lock(mutex_);
  return frames_.size();
}

void Subscription::WriteNext() {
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

void Subscription::OnWriteDone(bool ok) {
  if (!ok) {
    const std::lock_guard lock(mutex_);
    frames_.clear();
    if (!closing_) closing_ = absl::CancelledError();
  }
  WriteNext();
}

void Subscription::OnCancel() { Close(absl::CancelledError()); }

void Subscription::OnDone() {
  const std::shared_ptr<Subscription> last = self_;
  Leave(absl::CancelledError());
  self_.reset();
}

}  // namespace posecast
