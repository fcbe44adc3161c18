#include "posecast/stream/broadcast.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include <fmt/format.h>

#include "posecast/base/status_macros.h"

namespace posecast {
namespace {

constexpr size_t kMaxSubscriberNameBytes = 256;

absl::Status Barred() {
  return absl::PermissionDeniedError("this subscriber has been ejected since its token was issued");
}

absl::Status CheckSubscriberName(const std::string& name) {
  if (name.size() <= kMaxSubscriberNameBytes) return absl::OkStatus();
  return absl::InvalidArgumentError(fmt::format("a subscriber's name has at most {} bytes", kMaxSubscriberNameBytes));
}

}  // namespace

double Broadcast::SteadyClock() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Broadcast::Broadcast(const World& world, ClipStore& clips, Clock clock)
    : clock_(std::move(clock)), shared_(world, world.options(), clips) {}

absl::Status Broadcast::Check(Subscription& subscription, const Ticket& ticket) {
  if (subscribers_.size() >= kMaxSubscribers) {
    return absl::ResourceExhaustedError(fmt::format("the world is at its limit of {} subscribers", kMaxSubscribers));
  }
  POSECAST_TRY(CheckSubscriberName(subscription.name));
  if (ticket.viewer && !ejections_.Admit(subscription.name, *ticket.viewer)) return Barred();
  if (ticket.viewer && SinksOf(subscription.name).size() >= kMaxStreamsOfAViewer)
    return absl::ResourceExhaustedError(
        fmt::format("a viewer has at most {} streams of a world", kMaxStreamsOfAViewer));
  POSECAST_TRY(Normalize(subscription.interest));
  if (!(subscription.send_rate >= 0)) return absl::InvalidArgumentError("'send_rate' must be 0 or more");
  if (const std::optional<Resume>& resume = subscription.resume) {
    if (resume->world_id != shared_.world_id || resume->tick <= shared_.history.last_tick()) return absl::OkStatus();
    return absl::InvalidArgumentError(
        fmt::format("the world has not come to tick {}, so no stream can resume from it", resume->tick));
  }
  // Only a subscriber that may see everyone is told which ids exist. A character that has left is no error, since the
  // subscriber could not have known.
  const Sight sight(shared_.world, shared_.history, shared_.rules, subscription.name, ticket.view,
                    shared_.history.last_tick());
  if (ticket.viewer || sight.is_restricted()) return absl::OkStatus();
  for (const CharacterId id : subscription.interest.characters.value_or(std::vector<CharacterId>())) {
    if (!shared_.world.HasIssued(id)) return absl::NotFoundError(fmt::format("there is no character {}", id));
  }
  return absl::OkStatus();
}

void Broadcast::Add(const std::shared_ptr<FrameSink>& sink, Subscription subscription, const Ticket& ticket) {
  if (const absl::Status status = Check(subscription, ticket); !status.ok()) return sink->Close(status);
  const FrameSink* key = sink.get();
  if (subscribers_.contains(key)) return;
  StartAfreshIfRestored();
  const uint64_t view_since =
      ticket.viewer ? token_views_.Note(subscription.name, ticket.viewer->id, ticket.view, shared_.history.last_tick())
                    : 0;
  sinks_by_name_[subscription.name].insert(key);
  Subscriber& subscriber =
      subscribers_.try_emplace(key, shared_, sink, std::move(subscription), ticket, view_since, clock_()).first->second;
  shared_.history.KeepRecording(shared_.world, subscriber.has_radius_bound());
  if (shared_.history.IsCurrent(shared_.world)) Serve({&subscriber});
}

void Broadcast::Renew(const FrameSink& sink, Ticket ticket) {
  const auto found = subscribers_.find(&sink);
  if (found == subscribers_.end() || !ticket.viewer) return;
  Subscriber& subscriber = found->second;
  if (!ejections_.Admit(subscriber.name(), *ticket.viewer)) return Remove(sink, Barred());
  token_views_.Note(subscriber.name(), ticket.viewer->id, ticket.view, shared_.history.last_tick());
  subscriber.SetTicket(std::move(ticket));
}

void Broadcast::Acknowledge(const FrameSink& sink, uint64_t tick) {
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

void Broadcast::SetInterest(const FrameSink& sink, Interest interest) {
  if (const absl::Status status = Normalize(interest); !status.ok()) return Remove(sink, status);
  if (const auto found = subscribers_.find(&sink); found != subscribers_.end())
    found->second.SetInterest(std::move(interest));
}

void Broadcast::Remove(const FrameSink& sink, const absl::Status& why) {
  const auto removed = subscribers_.extract(&sink);
  if (!removed) return;
  const auto namesakes = sinks_by_name_.find(removed.mapped().name());
  namesakes->second.erase(&sink);
  if (namesakes->second.empty()) sinks_by_name_.erase(namesakes);
  removed.mapped().sink().Close(why);
}

void Broadcast::RemoveAll(const absl::Status& why) {
  while (!subscribers_.empty()) Remove(*subscribers_.begin()->first, why);
}

const std::set<const FrameSink*>& Broadcast::SinksOf(const std::string& name) const {
  static const std::set<const FrameSink*> none;
  const auto found = sinks_by_name_.find(name);
  return found != sinks_by_name_.end() ? found->second : none;
}

absl::Status Broadcast::SetView(const std::string& name, std::optional<ViewRule> rule) {
  POSECAST_TRY(CheckSubscriberName(name));
  return shared_.rules.Set(name, std::move(rule));
}

absl::Status Broadcast::Eject(const std::string& name, const std::string& reason, double now) {
  POSECAST_TRY(CheckSubscriberName(name));
  if (name.empty()) return absl::InvalidArgumentError("name the subscriber to eject");
  ejections_.Eject(name, now);
  const std::set<const FrameSink*> sinks = SinksOf(name);
  const absl::Status why = absl::PermissionDeniedError(reason.empty() ? "ejected" : "ejected: " + reason);
  for (const FrameSink* sink : sinks) Remove(*sink, why);
  return absl::OkStatus();
}

std::vector<SubscriberStatus> Broadcast::Describe() const {
  std::vector<SubscriberStatus> list;
  list.reserve(subscribers_.size());
  for (const auto& [sink, subscriber] : subscribers_) list.push_back(subscriber.status());
  return list;
}

bool Broadcast::StartAfreshIfRestored() {
  if (shared_.world.is_mid_tick() || !shared_.history.HasLost(shared_.world)) return false;
  RemoveAll(absl::UnavailableError("the world was restored to another time"));
  shared_.world_id = NewWorldId();
  shared_.history = EventHistory(shared_.world);
  shared_.grid.Forget();
  shared_.plain.Forget();
  token_views_ = {};
  ForgetUnusedTerms();
  return true;
}

void Broadcast::Publish() {
  if (StartAfreshIfRestored()) return;
  if (!subscribers_.empty()) {
    const auto has_radius_bound = [](const auto& entry) { return entry.second.has_radius_bound(); };
    shared_.history.KeepRecording(shared_.world, std::ranges::any_of(subscribers_, has_radius_bound));
  }
  shared_.history.Record(shared_.world, shared_.rules);
  if (shared_.history.ReleaseAssets()) ForgetUnusedTerms();
  if (const size_t kept = EventHistory::MostTicks(shared_.world); shared_.world.tick() % kept == 0)
    token_views_.Tidy(shared_.world.tick(), kept, [this](const std::string& name) { return !SinksOf(name).empty(); });
  shares_.Earn();
  std::vector<Subscriber*> ready;
  for (auto& [sink, subscriber] : subscribers_) {
    if (subscriber.Tick()) ready.push_back(&subscriber);
  }
  Serve(std::move(ready));
}

void Broadcast::Serve(std::vector<Subscriber*> ready) {
  const auto send = [this](std::span<Subscriber* const> subscribers) { SendFrames(subscribers); };
  has_deferred_ |= !shares_.SendWithinShares(std::move(ready), send).empty();
  RemoveRefused();
}

void Broadcast::SendDeferred(double most_seconds) {
  if (!has_deferred_) return;
  std::vector<Subscriber*> waiting;
  for (auto& [sink, subscriber] : subscribers_) {
    if (subscriber.is_viewer() && subscriber.IsReady()) waiting.push_back(&subscriber);
  }
  const auto send = [this](std::span<Subscriber* const> subscribers) { SendFrames(subscribers); };
  has_deferred_ = !shares_.SendFromPool(waiting, most_seconds, send);
  RemoveRefused();
}

void Broadcast::RemoveRefused() {
  for (const auto& [sink, why] : std::exchange(refused_, {})) Remove(*sink, why);
}

void Broadcast::ExpectSubscribers() {
  shared_.history.KeepRecording(shared_.world, true);
  token_views_.TrustUntil(shared_.world.tick() + EventHistory::MostTicks(shared_.world));
}

void Broadcast::SendFrames(std::span<Subscriber* const> subscribers) {
  shared_.history.LeaseAssets(shared_.world);
  for (Subscriber* subscriber : subscribers) {
    if (absl::Status planned = subscriber->Plan(); !planned.ok()) refused_[&subscriber->sink()] = std::move(planned);
  }
  shared_.chains.EncodeWanted();
  shared_.plain.EncodeWanted();
  for (Subscriber* subscriber : subscribers) {
    if (!refused_.contains(&subscriber->sink())) subscriber->Send(clock_());
  }
}

}  // namespace posecast
