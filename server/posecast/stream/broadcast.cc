#include "posecast/stream/broadcast.h"

#include <chrono>
#include <utility>

#include "posecast/stream/publisher.h"
#include "posecast/world/world_internals.h"

namespace posecast {

double Broadcast::SteadyClock() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Broadcast::Broadcast(const World& world, ClipStore& clips, Clock clock)
    : publisher_(std::make_unique<Publisher>(WorldInternals::Of(world).view(), clips, std::move(clock))) {}

Broadcast::~Broadcast() = default;

void Broadcast::Add(const std::shared_ptr<FrameSink>& sink, Subscription subscription, const Ticket& ticket) {
  publisher().Add(sink, std::move(subscription), ticket);
}

void Broadcast::Acknowledge(const FrameSink& sink, uint64_t tick) { publisher().Acknowledge(sink, tick); }

void Broadcast::SetInterest(const FrameSink& sink, Interest interest) {
  publisher().SetInterest(sink, std::move(interest));
}

void Broadcast::Remove(const FrameSink& sink, const absl::Status& why) { publisher().Remove(sink, why); }

void Broadcast::RemoveAll(const absl::Status& why) { publisher().RemoveAll(why); }

absl::Status Broadcast::SetView(const std::string& name, std::optional<ViewRule> rule) {
  return publisher().SetView(name, std::move(rule));
}

absl::Status Broadcast::Eject(const std::string& name, const std::string& reason, double now) {
  return publisher().Eject(name, reason, now);
}

void Broadcast::Publish() { publisher().Publish(); }

size_t Broadcast::size() const { return publisher().size(); }

std::vector<SubscriberStatus> Broadcast::Describe() const { return publisher().Describe(); }

}  // namespace posecast
