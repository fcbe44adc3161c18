#include "posecast/stream/broadcast.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include <fmt/core.h>

namespace posecast {

Broadcast::Broadcast(const World& world)
    : world_(world),
      parts_(world),
      window_(static_cast<size_t>(std::max(2.0, std::ceil(kUnacknowledgedSeconds * world.tick_rate())))) {}

void Broadcast::Add(std::shared_ptr<FrameSink> sink, std::vector<CharacterId> characters) {
  if (subscribers_.size() >= kMaxSubscribers) {
    return sink->Close(
        absl::ResourceExhaustedError(fmt::format("the world is at its limit of {} subscribers", kMaxSubscribers)));
  }
  // One that has left is no error: the subscriber could not have known.
  for (const CharacterId id : characters) {
    if (!world_.HasIssued(id)) return sink->Close(absl::NotFoundError(fmt::format("there is no character {}", id)));
  }
  std::ranges::sort(characters);
  characters.erase(std::ranges::unique(characters).begin(), characters.end());

  Subscriber* subscriber = &subscribers_[sink.get()];
  *subscriber = {std::move(sink), std::move(characters)};
  SendFrames({&subscriber, 1});
}

void Broadcast::Acknowledge(const FrameSink& sink, uint64_t tick) {
  const auto found = subscribers_.find(&sink);
  if (found == subscribers_.end()) return;
  Subscriber* subscriber = &found->second;
  if (tick > subscriber->sent_tick) {
    return Remove(sink,
                  absl::InvalidArgumentError(fmt::format("tick {} was acknowledged, but has not been sent", tick)));
  }
  std::erase_if(subscriber->unacknowledged, [&](uint64_t sent) { return sent <= tick; });
  if (subscriber->sent_tick < world_.tick() && HasRoom(*subscriber)) SendFrames({&subscriber, 1});
}

void Broadcast::Remove(const FrameSink& sink, const absl::Status& why) {
  if (auto removed = subscribers_.extract(&sink)) removed.mapped().sink->Close(why);
}

void Broadcast::RemoveAll(const absl::Status& why) {
  while (!subscribers_.empty()) Remove(*subscribers_.begin()->first, why);
}

void Broadcast::Publish() {
  if (subscribers_.empty()) return;
  parts_.EncodeEvents();
  std::vector<Subscriber*> ready;
  std::vector<const FrameSink*> hopeless;
  for (auto& [sink, subscriber] : subscribers_) {
    KeepEvents(subscriber);
    if (HasRoom(subscriber)) {
      ready.push_back(&subscriber);
    } else if (subscriber.kept_events.size() > kMaxKeptEventBytes) {
      hopeless.push_back(sink);
    }
  }
  SendFrames(ready);
  for (const FrameSink* sink : hopeless) {
    Remove(*sink, absl::ResourceExhaustedError(fmt::format(
                      "more than {} MiB of events waited for an acknowledgement; all after tick {} are lost",
                      kMaxKeptEventBytes >> 20, subscribers_[sink].sent_tick)));
  }
}

bool Broadcast::HasRoom(const Subscriber& subscriber) const {
  return subscriber.unacknowledged.size() < window_ && subscriber.sink->unsent() < window_;
}

void Broadcast::KeepEvents(Subscriber& subscriber) const {
  const std::span<const WorldEvent> events = world_.events();
  for (size_t i = 0; i < events.size(); ++i) {
    if (subscriber.characters.empty() || std::ranges::binary_search(subscriber.characters, events[i].character)) {
      subscriber.kept_events += parts_.event(i);
    }
  }
}

void Broadcast::FindView(Subscriber& subscriber) const {
  const std::span<const CharacterId> present = world_.characters();
  subscriber.view.resize(subscriber.characters.empty() ? present.size() : 0);
  std::iota(subscriber.view.begin(), subscriber.view.end(), 0);
  for (const CharacterId id : subscriber.characters) {
    const auto found = std::ranges::lower_bound(present, id);
    if (found != present.end() && *found == id)
      subscriber.view.push_back(static_cast<uint32_t>(found - present.begin()));
  }
}

void Broadcast::SendFrames(std::span<Subscriber* const> subscribers) {
  std::vector<uint32_t> watched;
  for (Subscriber* subscriber : subscribers) {
    FindView(*subscriber);
    watched.insert(watched.end(), subscriber->view.begin(), subscriber->view.end());
  }
  parts_.EncodeCharacters(watched);

  const std::string header = parts_.Header();
  for (Subscriber* subscriber : subscribers) {
    std::string frame = header;
    size_t bytes = subscriber->kept_events.size();
    for (const uint32_t place : subscriber->view) {
      const Rig& rig = parts_.rig(place);
      if (subscriber->known_rigs.insert(rig.info.id).second) frame += FrameParts::Describe(rig);
      bytes += parts_.character(place).size();
    }
    frame.reserve(frame.size() + bytes);
    for (const uint32_t place : subscriber->view) frame += parts_.character(place);
    frame += subscriber->kept_events;

    subscriber->kept_events.clear();
    subscriber->sent_tick = world_.tick();
    subscriber->unacknowledged.push_back(world_.tick());
    subscriber->sink->Send(std::move(frame));
  }
}

}  // namespace posecast
