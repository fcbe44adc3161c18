#include "posecast/client/internal/receiver.h"

#include <utility>

#include "posecast/client/internal/channel.h"

namespace posecast::internal {

Receiver::Receiver(const std::string& address, const StreamOptions& options)
    : address_(address), stub_(v1::StreamService::NewStub(OpenChannel(address))) {
  v1::Subscription& subscription = *request_.mutable_start();
  subscription.set_world(options.world);
  subscription.mutable_characters()->Add(options.characters.begin(), options.characters.end());
  subscription.set_encoding(v1::ENCODING_PLAIN);

  stub_->async()->Subscribe(&context_, this);
  AddHold();
  StartWrite(&request_);
  StartRead(&response_);
  StartCall();
}

Receiver::~Receiver() {
  context_.TryCancel();
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return done_; });
}

std::vector<Frame> Receiver::Take() {
  std::unique_lock lock(mutex_);
  std::vector<Frame> frames = std::exchange(frames_, {});
  if (!frames.empty()) {
    taken_tick_ = frames.back().tick;
    acknowledgement_due_ = true;
    Continue(std::move(lock));
  }
  return frames;
}

uint64_t Receiver::taken_tick() const {
  const std::lock_guard lock(mutex_);
  return taken_tick_;
}

absl::Status Receiver::WaitForFrame(Deadline deadline) {
  std::unique_lock lock(mutex_);
  if (!changed_.wait_until(lock, deadline, [this] { return !frames_.empty() || done_; })) {
    return absl::DeadlineExceededError("no frame came from " + address_ + " in time");
  }
  return frames_.empty() ? status_ : absl::OkStatus();
}

absl::Status Receiver::status() const {
  const std::lock_guard lock(mutex_);
  return status_;
}

StreamStatistics Receiver::statistics() const {
  const std::lock_guard lock(mutex_);
  return statistics_;
}

void Receiver::OnReadDone(bool ok) {
  absl::StatusOr<Frame> frame = ok ? decoder_.Decode(response_.frame()) : absl::StatusOr<Frame>();
  if (!frame.ok()) {
    if (ok) context_.TryCancel();
    std::unique_lock lock(mutex_);
    if (ok) status_ = frame.status();
    reading_ = false;
    Continue(std::move(lock));
    return;
  }

  const size_t bytes = response_.ByteSizeLong();
  {
    const std::lock_guard lock(mutex_);
    ++statistics_.frames;
    statistics_.bytes += bytes;
    statistics_.poses += frame->characters.size();
    statistics_.events += frame->events.size();
    if (newest_tick_ && frame->tick > *newest_tick_) statistics_.dropped_frames += frame->tick - *newest_tick_ - 1;
    newest_tick_ = frame->tick;
    frames_.push_back(*std::move(frame));
    changed_.notify_all();
  }
  StartRead(&response_);
}

void Receiver::OnWriteDone(bool /*ok*/) {
  // A broken call also fails its read, which is what ends it.
  std::unique_lock lock(mutex_);
  writing_ = false;
  Continue(std::move(lock));
}

void Receiver::OnDone(const grpc::Status& status) {
  const std::lock_guard lock(mutex_);
  status_.Update(status.ok() ? absl::UnavailableError("the server ended the stream") : FromGrpc(status, address_));
  done_ = true;
  changed_.notify_all();
}

void Receiver::Continue(std::unique_lock<std::mutex> lock) {
  if (writing_ || !holding_) return;
  if (!reading_) {
    holding_ = false;
    lock.unlock();
    RemoveHold();
  } else if (acknowledgement_due_) {
    acknowledgement_due_ = false;
    writing_ = true;
    request_.set_acknowledge(taken_tick_);
    lock.unlock();
    StartWrite(&request_);
  }
}

}  // namespace posecast::internal
