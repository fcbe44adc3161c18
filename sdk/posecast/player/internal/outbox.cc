#include "posecast/player/internal/outbox.h"

#include <limits>
#include <utility>

#include "posecast/messages/interest_messages.h"
#include "posecast/v1/stream.pb.h"

namespace posecast::internal {
namespace {

// The server limits the rate of messages, so an interest waits until this many seconds after the last one.
constexpr double kInterestSpacing = 0.005;

}  // namespace

Outbox::Outbox(std::string world, Subscription subscription)
    : world_(std::move(world)), subscription_(std::move(subscription)) {}

void Outbox::Restart(uint32_t attempt, std::optional<Resume> resume, Delivery delivery) {
  attempt_ = attempt;
  subscription_.resume = std::move(resume);
  subscription_.sliced = delivery == Delivery::kDatagrams;
  acknowledged_tick_.reset();
  acknowledged_chunks_ = 0;
  unsent_ = {};
}

void Outbox::AcknowledgeFrame(uint64_t tick) {
  if (acknowledged_tick_ >= tick) return;
  acknowledged_tick_ = tick;
  unsent_.tick = true;
}

void Outbox::AcknowledgeChunks() {
  ++acknowledged_chunks_;
  unsent_.chunks = true;
}

void Outbox::SetInterest(const Interest& interest) {
  unsent_.interest |= interest != subscription_.interest;
  subscription_.interest = interest;
}

void Outbox::SetToken(std::string token) {
  token_ = std::move(token);
  unsent_.token = !token_.empty();
}

std::optional<double> Outbox::due_at() const {
  if (unsent_.start || unsent_.tick || unsent_.chunks || unsent_.token) return -std::numeric_limits<double>::infinity();
  return unsent_.interest ? std::optional(next_interest_at_) : std::nullopt;
}

void Outbox::Write(double now, v1::SubscribeRequest& out) {
  if (!(due_at().value_or(now + 1) <= now)) return;
  const Unsent unsent = std::exchange(unsent_, {.start = false});
  if (unsent.start || unsent.token) out.set_token(token_);
  if (unsent.start) {
    wire::Write(subscription_, *out.mutable_start());
    out.mutable_start()->set_world(world_);
    out.mutable_start()->set_attempt(attempt_);
    return;
  }
  if (unsent.tick) out.set_acknowledge(acknowledged_tick_.value_or(0));
  if (unsent.chunks) out.set_acknowledge_chunks(acknowledged_chunks_);
  if (unsent.interest) {
    wire::Write(subscription_.interest, *out.mutable_interest());
    next_interest_at_ = now + kInterestSpacing;
  }
}

}  // namespace posecast::internal
