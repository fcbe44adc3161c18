#include "posecast/client/internal/stream_call.h"

#include <utility>

#include "posecast/messages/call_metadata.h"
#include "posecast/messages/interest_messages.h"

namespace posecast::internal {

StreamCall::StreamCall(v1::StreamService::Stub& stub, const Headers& headers, const std::string& world,
                       const Subscription& subscription) {
  headers.AddTo(context_);
  context_.AddMetadata(wire::kEndingHeader, "1");
  request_.mutable_start()->set_world(world);
  wire::Write(subscription, *request_.mutable_start());
  stub.async()->Subscribe(&context_, this);
  AddHold();
  StartWrite(&request_);
  StartRead(&response_);
  StartCall();
}

StreamCall::~StreamCall() {
  Cancel();
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return ended_.has_value(); });
}

std::optional<StreamCall::Arrival> StreamCall::Next() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return !arrivals_.empty() || ended_; });
  if (arrivals_.empty()) return std::nullopt;
  Arrival arrival = std::move(arrivals_.front());
  arrivals_.pop_front();
  return arrival;
}

grpc::Status StreamCall::status() const {
  const std::lock_guard lock(mutex_);
  return ended_.value_or(grpc::Status::OK);
}

void StreamCall::Acknowledge(uint64_t tick) {
  std::unique_lock lock(mutex_);
  if (acknowledged_ >= tick) return;
  acknowledged_ = tick;
  next_request_.set_acknowledge(tick);
  StartNextWrite(std::move(lock));
}

void StreamCall::SetInterest(const Interest& interest) {
  std::unique_lock lock(mutex_);
  next_request_.clear_interest();
  wire::Write(interest, *next_request_.mutable_interest());
  StartNextWrite(std::move(lock));
}

void StreamCall::SetToken(const std::string& token) {
  std::unique_lock lock(mutex_);
  next_request_.set_token(token);
  StartNextWrite(std::move(lock));
}

void StreamCall::OnReadDone(bool ok) {
  std::unique_lock lock(mutex_);
  if (!ok) {
    reading_ = false;
    return StartNextWrite(std::move(lock));
  }
  const bool is_ending = response_.has_ending();
  if (is_ending) {
    ending_.emplace(static_cast<grpc::StatusCode>(response_.ending().code()), response_.ending().message());
  } else {
    arrivals_.push_back({std::move(response_), Clock::now()});
    changed_.notify_all();
  }
  lock.unlock();
  if (is_ending) Cancel();
  StartRead(&response_);
}

void StreamCall::OnWriteDone(bool /*ok*/) {
  // A broken call also fails its read, which is what ends it.
  std::unique_lock lock(mutex_);
  writing_ = false;
  StartNextWrite(std::move(lock));
}

void StreamCall::OnDone(const grpc::Status& status) {
  const std::lock_guard lock(mutex_);
  ended_ = ending_.value_or(status);
  changed_.notify_all();
}

void StreamCall::StartNextWrite(std::unique_lock<std::mutex> lock) {
  constexpr std::chrono::milliseconds kInterestSpacing{5};
  if (writing_ || !holding_) return;
  const bool is_interest_due = next_request_.has_interest() && Clock::now() >= next_interest_at_;
  if (!reading_) {
    holding_ = false;
    lock.unlock();
    RemoveHold();
  } else if (next_request_.has_acknowledge() || is_interest_due || !next_request_.token().empty()) {
    if (next_request_.has_interest()) next_interest_at_ = Clock::now() + kInterestSpacing;
    writing_ = true;
    request_ = std::exchange(next_request_, {});
    lock.unlock();
    StartWrite(&request_);
  }
}

}  // namespace posecast::internal
