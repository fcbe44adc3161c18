#include "posecast/stream/publisher.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "posecast/base/assert.h"
#include "posecast/base/status_macros.h"
#include "posecast/stream/saved_broadcast.h"

namespace posecast {
namespace {

// Returns the error for a token that an ejection has banned.
absl::Status BarredError() {
  return absl::PermissionDeniedError("this subscriber has been ejected since its token was issued");
}

}  // namespace

Publisher::Publisher(const WorldView& world, ClipStore& clips, Broadcast::Clock clock)
    : clock_(std::move(clock)), context_(world, world.options(), clips), files_(clips) {}

absl::Status Publisher::Check(Subscription& subscription, const Ticket& ticket) {
  if (subscribers_.size() >= Broadcast::kMaxSubscribers) {
    return absl::ResourceExhaustedError(
        fmt::format("the world is at its limit of {} subscribers", Broadcast::kMaxSubscribers));
  }
  POSECAST_TRY(CheckSubscriberName(subscription.name));
  if (ticket.viewer && !ejections_.Admit(subscription.name, *ticket.viewer)) return BarredError();
  if (ticket.viewer && SinksOf(subscription.name).size() >= Broadcast::kMaxStreamsOfAViewer)
    return absl::ResourceExhaustedError(
        fmt::format("a viewer has at most {} streams of a world", Broadcast::kMaxStreamsOfAViewer));
  POSECAST_TRY(Normalize(subscription.interest));
  if (!(subscription.send_rate >= 0)) return absl::InvalidArgumentError("'send_rate' must be 0 or more");
  if (const std::optional<Resume>& resume = subscription.resume) {
    if (resume->world_id != context_.world_id || resume->tick <= context_.history.last_tick()) return absl::OkStatus();
    return absl::InvalidArgumentError(
        fmt::format("the world has not come to tick {}, so no stream can resume from it", resume->tick));
  }
  // Only a subscriber that may see everyone is told which ids exist. A character that has left is no error, since the
  // subscriber could not have known.
  const VisibilityFilter filter(context_.world, context_.history, context_.rules, subscription.name, ticket.view,
                                context_.history.last_tick());
  if (ticket.viewer || filter.is_restricted()) return absl::OkStatus();
  for (const CharacterId id : subscription.interest.characters.value_or(std::vector<CharacterId>())) {
    if (!context_.world.HasIssued(id)) return absl::NotFoundError(fmt::format("there is no character {}", id));
  }
  return absl::OkStatus();
}

void Publisher::Add(const std::shared_ptr<FrameSink>& sink, Subscription subscription, const Ticket& ticket) {
  if (const absl::Status status = Check(subscription, ticket); !status.ok()) return sink->Close(status);
  const FrameSink* key = sink.get();
  if (subscribers_.contains(key)) return;
  StartAfreshIfRestored();
  const uint64_t view_since =
      ticket.viewer ? token_views_.Note(subscription.name, ticket.viewer->id, ticket.view, context_.history.last_tick())
                    : 0;
  sinks_by_name_[subscription.name].insert(key);
  Subscriber& subscriber =
      subscribers_.try_emplace(key, context_, sink, std::move(subscription), ticket, view_since, clock_())
          .first->second;
  context_.history.KeepRecording(context_.world, subscriber.has_radius_bound());
  if (context_.history.IsCurrent(context_.world)) Serve({&subscriber});
}

void Publisher::Renew(const FrameSink& sink, Ticket ticket) {
  const auto found = subscribers_.find(&sink);
  if (found == subscribers_.end() || !ticket.viewer) return;
  Subscriber& subscriber = found->second;
  if (!ejections_.Admit(subscriber.name(), *ticket.viewer)) return Remove(sink, BarredError());
  token_views_.Note(subscriber.name(), ticket.viewer->id, ticket.view, context_.history.last_tick());
  subscriber.SetTicket(std::move(ticket));
}

void Publisher::Acknowledge(const FrameSink& sink, uint64_t tick) {
  const auto found = subscribers_.find(&sink);
  if (found == subscribers_.end()) return;
  Subscriber* subscriber = &found->second;
  if (tick > subscriber->sent_tick()) {
    return Remove(sink,
                  absl::InvalidArgumentError(fmt::format("tick {} was acknowledged, but has not been sent", tick)));
  }
  subscriber->Acknowledge(tick, clock_());
  if (subscriber->IsReady()) Serve({subscriber});
}

void Publisher::SetInterest(const FrameSink& sink, Interest interest) {
  if (const absl::Status status = Normalize(interest); !status.ok()) return Remove(sink, status);
  if (const auto found = subscribers_.find(&sink); found != subscribers_.end())
    found->second.SetInterest(std::move(interest));
}

void Publisher::SetLinkRate(const FrameSink& sink, double bytes_per_second) {
  if (const auto found = subscribers_.find(&sink); found != subscribers_.end())
    found->second.SetLinkRate(bytes_per_second);
}

void Publisher::Remove(const FrameSink& sink, const absl::Status& why) {
  const auto removed = subscribers_.extract(&sink);
  if (!removed) return;
  const auto namesakes = sinks_by_name_.find(removed.mapped().name());
  POSECAST_ASSERT(namesakes != sinks_by_name_.end());
  namesakes->second.erase(&sink);
  if (namesakes->second.empty()) sinks_by_name_.erase(namesakes);
  removed.mapped().sink().Close(why);
}

void Publisher::RemoveAll(const absl::Status& why) {
  while (!subscribers_.empty()) Remove(*subscribers_.begin()->first, why);
}

const std::set<const FrameSink*>& Publisher::SinksOf(const std::string& name) const {
  static const std::set<const FrameSink*> none;
  const auto found = sinks_by_name_.find(name);
  return found != sinks_by_name_.end() ? found->second : none;
}

absl::Status Publisher::Eject(const std::string& name, const std::string& reason, double now) {
  POSECAST_TRY(CheckSubscriberName(name));
  if (name.empty()) return absl::InvalidArgumentError("name the subscriber to eject");
  ejections_.Eject(name, now);
  const std::set<const FrameSink*> sinks = SinksOf(name);
  const absl::Status why = absl::PermissionDeniedError(reason.empty() ? "ejected" : "ejected: " + reason);
  for (const FrameSink* sink : sinks) Remove(*sink, why);
  return absl::OkStatus();
}

std::vector<SubscriberStatus> Publisher::Describe() const {
  std::vector<SubscriberStatus> list;
  list.reserve(subscribers_.size());
  for (const auto& [sink, subscriber] : subscribers_) list.push_back(subscriber.status());
  return list;
}

bool Publisher::StartAfreshIfRestored() {
  if (context_.world.is_mid_tick() || !context_.history.HasDiverged(context_.world)) return false;
  RemoveAll(absl::UnavailableError("the world was restored to another time"));
  context_.world_id = NewWorldId();
  context_.history = EventHistory(context_.world);
  context_.grid.Invalidate();
  context_.plain.Invalidate();
  token_views_ = {};
  ForgetUnusedTerms();
  return true;
}

void Publisher::Publish() {
  if (StartAfreshIfRestored()) return;
  if (!subscribers_.empty()) {
    const auto has_radius_bound = [](const auto& entry) { return entry.second.has_radius_bound(); };
    context_.history.KeepRecording(context_.world, std::ranges::any_of(subscribers_, has_radius_bound));
  }
  context_.history.Record(context_.world, context_.rules);
  if (context_.history.ReleaseAssets()) ForgetUnusedTerms();
  if (const size_t kept = EventHistory::MostTicks(context_.world); context_.world.tick() % kept == 0)
    token_views_.ForgetIdle(context_.world.tick(), kept,
                            [this](const std::string& name) { return !SinksOf(name).empty(); });
  shares_.Earn();
  std::vector<Subscriber*> ready;
  for (auto& [sink, subscriber] : subscribers_) {
    if (subscriber.StartTick()) ready.push_back(&subscriber);
  }
  Serve(std::move(ready));
}

void Publisher::Serve(std::vector<Subscriber*> ready) {
  const auto send = [this](std::span<Subscriber* const> subscribers) { SendFrames(subscribers); };
  has_deferred_ |= !shares_.SendWithinShares(std::move(ready), send).empty();
  RemoveRefused();
}

void Publisher::SendDeferred(double most_seconds) {
  if (!has_deferred_) return;
  std::vector<Subscriber*> waiting;
  for (auto& [sink, subscriber] : subscribers_) {
    if (subscriber.is_viewer() && subscriber.IsReady()) waiting.push_back(&subscriber);
  }
  const auto send = [this](std::span<Subscriber* const> subscribers) { SendFrames(subscribers); };
  has_deferred_ = !shares_.SendFromPool(waiting, most_seconds, send);
  RemoveRefused();
}

void Publisher::RemoveRefused() {
  for (const auto& [sink, why] : std::exchange(streams_to_close_, {})) Remove(*sink, why);
}

void Publisher::ExpectSubscribers() {
  context_.history.KeepRecording(context_.world, true);
  token_views_.TrustUntil(context_.world.tick() + EventHistory::MostTicks(context_.world));
}

void Publisher::SendFrames(std::span<Subscriber* const> subscribers) {
  POSECAST_ASSERT(context_.history.IsCurrent(context_.world));
  context_.history.LeaseAssets(context_.world);
  for (Subscriber* subscriber : subscribers) {
    if (absl::Status planned = subscriber->Plan(); !planned.ok())
      streams_to_close_[&subscriber->sink()] = std::move(planned);
  }
  context_.chains.EncodeWanted();
  context_.plain.EncodeWanted();
  for (Subscriber* subscriber : subscribers) {
    if (streams_to_close_.contains(&subscriber->sink())) continue;
    if (absl::Status sent = subscriber->Send(clock_()); !sent.ok())
      streams_to_close_[&subscriber->sink()] = std::move(sent);
  }
}

std::function<void(v1::SavedBroadcast&)> Publisher::SaveLater() const {
  return SaveBroadcastLater(context_, ejections_);
}

absl::Status Publisher::Load(const v1::SavedBroadcast& saved) {
  POSECAST_ASSERT(subscribers_.empty());
  POSECAST_TRY(LoadBroadcast(saved, context_, ejections_));
  ExpectSubscribers();
  return absl::OkStatus();
}

void Publisher::SaveEjection(const std::string& name, v1::SavedEjection& out) const {
  WriteEjection(name, ejections_.by_name().at(name), out);
}

void Publisher::RestoreEjection(const v1::SavedEjection& saved) { ReadEjection(saved, ejections_); }

}  // namespace posecast
