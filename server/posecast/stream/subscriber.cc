// What goes into a subscriber's frames. subscriber_frames.cc has their bytes.
#include "posecast/stream/subscriber.h"

#include <algorithm>
#include <cmath>
#include <random>
#include <utility>

#include <fmt/core.h>

namespace posecast {
namespace {

// Well within the history of events.
constexpr double kLongestSpacingSeconds = 5;
// A viewer is sent no further frame while about this much waits to go out to it.
constexpr size_t kMostUnsentBytes = size_t{1} << 20;
// A frame cannot be made in parts, so these bound how long one of a viewer's can hold up a world.
constexpr size_t kMostInView = 20'000;
constexpr size_t kMostInPlainView = 5000;
// The most characters times ticks that a viewer can catch up on. Past that, it is told that it has missed them.
constexpr size_t kMostCatchUp = 1'000'000;
// This many of each take as long as a unit of work.
constexpr double kSeenAUnit = 12;
constexpr double kEventsAUnit = 4;
constexpr double kLookupsAUnit = 40;
constexpr double kBytesAUnit = 1000;

WorldOptions WithTiers(WorldOptions options) {
  if (options.tiers.empty()) options.tiers = DefaultTiers();
  return options;
}

uint32_t IntervalFor(double send_rate, double tick_rate) {
  return send_rate > 0 ? static_cast<uint32_t>(std::clamp(std::round(tick_rate / send_rate), 1.0,
                                                          std::min(kLongestSpacingSeconds * tick_rate, 1000.0)))
                       : 1;
}

}  // namespace

uint64_t NewWorldId() {
  std::random_device device;
  return uint64_t{device()} << 32 | device();
}

SharedStreamParts::SharedStreamParts(const World& watched, WorldOptions world_options, ClipStore& clips)
    : world(watched),
      options(WithTiers(std::move(world_options))),
      world_id(NewWorldId()),
      terms(options.tiers, clips) {}

Subscriber::Subscriber(SharedStreamParts& shared, std::shared_ptr<FrameSink> sink, Subscription subscription,
                       Ticket ticket, uint64_t view_since, double now)
    : shared_(shared),
      sink_(std::move(sink)),
      subscription_(std::move(subscription)),
      ticket_(std::move(ticket)),
      view_since_(view_since),
      interval_(IntervalFor(subscription_.send_rate, shared.world.tick_rate())),
      turn_(shared.joined++),
      pacer_(shared.world.tick_rate() / interval_, now),
      budget_(shared.options.tiers, subscription_.encoding),
      sent_tick_(shared.history.last_tick()) {
  budget_.Earn(interest().bytes_per_second, 0);
  const std::optional<Resume> resume = std::exchange(subscription_.resume, std::nullopt);
  if (!resume || resume->world_id != shared.world_id) return;
  sent_tick_ = resume->tick;
  view_.Resume(resume->characters);
}

const Interest& Subscriber::interest() const {
  const ViewRule& rule = shared_.rules.For(name());
  return rule.interest ? *rule.interest : subscription_.interest;
}

bool Subscriber::has_radius_bound() const {
  const ViewRule& rule = shared_.rules.For(name());
  return (rule.interest && rule.interest->radius) || (ticket_.view && ticket_.view->radius);
}

SubscriberStatus Subscriber::status() const {
  const uint64_t behind = shared_.history.last_tick() - acknowledged_tick_;
  return {name(),
          static_cast<uint32_t>(view_.size()),
          traffic_.frames,
          traffic_.bytes,
          static_cast<double>(behind) / shared_.world.tick_rate(),
          pacer_.round_trip(),
          pacer_.penalty()};
}

void Subscriber::SetTicket(Ticket ticket) {
  if (ticket.view != ticket_.view) {
    // Only one earlier view is kept, so after a second change the ticks since its last frame cannot be judged.
    if (earlier_ticket_) view_since_ = shared_.history.last_tick();
    earlier_ticket_ = ticket_;
  }
  ticket_ = std::move(ticket);
}

void Subscriber::Acknowledge(uint64_t tick, double now) {
  acknowledged_tick_ = std::max(acknowledged_tick_, tick);
  pacer_.Acknowledged(tick, now);
}

bool Subscriber::IsDue() const {
  if (!has_sent_) return true;
  const uint64_t tick = shared_.world.tick();
  if (tick % interval_ != 0 || sent_tick_ >= tick) return false;
  // One that has asked for few frames has shed its share.
  return (tick / interval_ + turn_) % std::max(shared_.shedding.every / interval_, 1u) == 0;
}

bool Subscriber::Tick() {
  budget_.Earn(interest().bytes_per_second, 1 / shared_.world.tick_rate());
  if (IsDue() && !pacer_.HasRoom()) pacer_.Withheld();
  return IsReady();
}

bool Subscriber::IsReady() const {
  if (!shared_.history.IsCurrent(shared_.world) || !IsDue() || !pacer_.HasRoom() || !budget_.AllowsFrame())
    return false;
  const size_t unsent = sink_->unsent();
  return unsent < pacer_.window() && (!is_viewer() || unsent * frame_bytes_ < kMostUnsentBytes);
}

// Only those matter whose events it would otherwise get: those who were in view at its last frame, and those who have
// been spawned since. What it may not see adds nothing to the count of lookups, or the limit would give that away.
std::optional<std::vector<CharacterId>> Subscriber::FindWithheld(const Sight& sight) {
  const uint64_t ticks = shared_.history.last_tick() - sent_tick_;
  std::vector<CharacterId> due(view_.size());
  std::ranges::transform(view_.seen(), due.begin(), &Seen::id);
  size_t lookups = due.size() * ticks;

  std::vector<CharacterId> withheld;
  const std::optional<glm::dvec3> centre = sight.CentreNow(view_.centre());
  for (const auto& tick : shared_.history.After(sent_tick_)) {
    for (const auto& [id, position] : tick->spawns) {
      const bool is_allowed = sight.Allows(id, centre);
      (is_allowed ? due : withheld).push_back(id);
      if (is_allowed && sight.is_restricted()) lookups += sight.LastTickOf(id) - tick->tick + 1;
    }
  }
  if (!sight.CanLookBack() || (is_viewer() && HasLagged(ticks) && lookups > kMostCatchUp)) return std::nullopt;

  work_ += static_cast<double>(lookups + withheld.size()) / kLookupsAUnit;
  std::ranges::copy(sight.FindInterrupted(std::move(due), !has_sent_, view_.centre()), std::back_inserter(withheld));
  return withheld;
}

void Subscriber::UpdateViewAndEvents() {
  const EventHistory& history = shared_.history;
  const uint64_t ticks = history.last_tick() - sent_tick_;
  bool is_whole = history.Covers(sent_tick_) && sent_tick_ >= view_since_;
  const Sight sight(shared_.world, history, shared_.rules, name(), ticket_.view,
                    is_whole ? sent_tick_ : history.last_tick());
  const std::optional<Ticket> earlier_ticket = std::exchange(earlier_ticket_, std::nullopt);
  work_ = 0;

  // Whoever was hidden on a tick that had no frame is left out of this one. Then nothing is told of that time, and the
  // client ends the character's windows before it comes back.
  std::vector<CharacterId> withheld;
  const auto look_back = [&](const Sight& then) {
    const std::optional<std::vector<CharacterId>> found = FindWithheld(then);
    if (found) withheld.insert(withheld.end(), found->begin(), found->end());
    return found.has_value();
  };
  if (is_whole && (ticks > 1 || !has_sent_ || !shared_.rules.changes().empty())) is_whole = look_back(sight);
  if (is_whole && ticks > 1 && earlier_ticket)
    is_whole = look_back(Sight(shared_.world, history, shared_.rules, name(), earlier_ticket->view, sent_tick_));
  if (!is_whole) withheld.clear();
  std::ranges::sort(withheld);

  const View::Wishes wishes{interest(),
                            sight,
                            history.whereabouts(),
                            withheld,
                            ticket_.view && !sight.rule().interest,
                            pacer_.penalty() + shared_.shedding.tiers,
                            static_cast<uint32_t>(shared_.options.tiers.size() - 1)};
  left_ = view_.Update(shared_.world, shared_.grid, wishes);
  // Who was in view of an earlier stream is the client's own word. Looking back checks that against the radius, but
  // cannot tell who was among the nearest.
  if (const Interest* bounds = sight.bounds(); !has_sent_ && bounds != nullptr) {
    std::erase_if(
        left_, [&](const Seen& seen) { return ticks == 0 || (bounds->nearest > 0 && shared_.world.PlaceOf(seen.id)); });
  }
  GatherEvents(wishes, is_whole);

  // A character's whole state names its parent.
  owned_ = sight.rule().owned;
  std::erase_if(owned_, [&](CharacterId id) {
    const std::optional<size_t> place = shared_.world.PlaceOf(id);
    const Follow* follow = place ? shared_.world.character_at(*place).follow.get() : nullptr;
    return follow != nullptr && !view_.Contains(follow->parent) && !sight.AllowsEntry(follow->parent, view_.centre());
  });
  work_ += static_cast<double>(view_.size() + left_.size()) / kSeenAUnit +
           static_cast<double>(events_.size()) / kEventsAUnit + static_cast<double>(view_.considered()) / kLookupsAUnit;
}

// A subscriber that gets its frames as often as it has asked for them has no catching up to do, however many it sees.
bool Subscriber::HasLagged(uint64_t ticks) const { return !has_sent_ || ticks > 8 * uint64_t{interval_}; }

absl::Status Subscriber::Plan() {
  UpdateViewAndEvents();
  const size_t most = subscription_.encoding == Encoding::kPlain ? kMostInPlainView : kMostInView;
  if (is_viewer() && view_.size() > most) {
    return absl::ResourceExhaustedError(
        fmt::format("a viewer sees at most {} characters in this encoding; give its interest a 'nearest'", most));
  }
  if (subscription_.encoding == Encoding::kPlain) {
    for (const Seen& seen : view_.seen()) shared_.plain.Want(seen.place);
    return absl::OkStatus();
  }
  budget_.Plan(view_.seen(), shared_.world.tick_rate() / interval_);
  const std::span<Seen> seen = view_.seen();
  for (size_t i = 0; i < seen.size(); ++i) {
    if (i + 8 < seen.size()) PrefetchLines<2>(seen[i + 8].chain.get());
    WantUpdate(seen[i]);
  }
  return absl::OkStatus();
}

void Subscriber::WantUpdate(Seen& seen) {
  const Rig& rig = shared_.world.rig_at(seen.place);
  if (seen.chain == nullptr || seen.chain->codec().coding().tier != seen.tier || &seen.chain->rig() != &rig) {
    seen.chain = shared_.chains.Follow(seen.place, seen.tier, subscription_.encoding == Encoding::kRecipes, interval_);
    seen.updates = seen.facts_version = 0;
  }
  // Its id staggers it. One whose turn fell on a frame that was left out does not wait for the next.
  const uint64_t tick = shared_.world.tick();
  const uint64_t every = shared_.options.tiers[seen.tier].every;
  seen.is_due =
      seen.updates == 0 || (tick / interval_ + seen.id) % every == 0 || tick - seen.updated_on > every * interval_;
  if (seen.is_due) shared_.chains.Want(*seen.chain, seen.place);
}

// It gets the events of those who were in view at its last frame, and of those who have been spawned into view since,
// however briefly. Anyone else who comes or goes brings or takes its open windows.
void Subscriber::GatherEvents(const View::Wishes& wishes, bool is_whole) {
  events_.clear();
  std::vector<CharacterId> known;
  missed_ = is_whole ? std::nullopt : std::optional(MissedTicks{sent_tick_ + 1, shared_.world.tick()});
  // Nothing more is told of one who is now hidden.
  for (Seen& seen : left_) seen.has_had_events &= view_.Allows(seen.id, wishes);
  for (const std::span<Seen> list : {view_.seen(), std::span(left_)}) {
    for (Seen& seen : list) {
      seen.has_had_events &= is_whole;
      if (seen.has_had_events) known.push_back(seen.id);
    }
  }
  if (!left_.empty()) std::ranges::sort(known);

  CharacterId first_new_id = UINT64_MAX;
  std::vector<CharacterId> brief;
  for (const auto& past : shared_.history.After(is_whole ? sent_tick_ : shared_.world.tick())) {
    const auto& [tick, first_of_tick, events, spawns, rule_changes, whereabouts] = *past;
    first_new_id = std::min(first_new_id, first_of_tick);
    for (const auto& [id, position] : spawns) {
      if (!shared_.world.PlaceOf(id) && view_.WouldContain(id, position, wishes)) brief.push_back(id);
    }
    const auto of_new = std::ranges::lower_bound(events, first_new_id, {}, &WorldEvent::character);
    auto event = events.begin();
    for (auto id = known.begin(); id != known.end() && event != of_new; ++id) {
      event = std::ranges::lower_bound(event, of_new, *id, {}, &WorldEvent::character);
      for (; event != of_new && event->character == *id; ++event) events_.push_back({tick, *event, false});
    }
    for (event = of_new; event != events.end(); ++event) {
      if (view_.Contains(event->character) || std::ranges::binary_search(brief, event->character))
        events_.push_back({tick, *event, false});
    }
  }

  for (const Seen& seen : left_) {
    if (seen.has_had_events) AddOpenWindows(seen.id, EventPhase::kEnd);
  }
  for (Seen& seen : view_.seen()) {
    if (!std::exchange(seen.has_had_events, true) && seen.id < first_new_id)
      AddOpenWindows(seen.id, EventPhase::kBegin);
  }
}

void Subscriber::AddOpenWindows(CharacterId id, EventPhase phase) {
  const std::optional<size_t> place = shared_.world.PlaceOf(id);
  if (!place) return;
  const std::shared_ptr<const Follow>& follow = shared_.world.character_at(*place).follow;
  // They are numbered after its real events of the tick.
  auto index =
      static_cast<uint32_t>(std::ranges::equal_range(shared_.world.events(), id, {}, &WorldEvent::character).size());
  shared_.world.instance_at(*place).VisitWindows(
      [&](const std::string* slot, const EventType& type, const graph::KeptWindow& window) {
        if (type.is_for_graph()) return;
        events_.push_back({shared_.world.tick(),
                           {{&type, slot, phase, phase == EventPhase::kBegin ? window.weight : 0, 1},
                            id,
                            index++,
                            follow ? follow->parent : 0},
                           true});
      });
}

void Subscriber::Send(double now) {
  std::string frame = Header();
  subscription_.encoding == Encoding::kPlain ? WritePlain(frame) : WritePacked(frame);
  for (Seen& seen : view_.seen()) seen.is_listed = true;
  left_.clear();
  has_sent_ = true;
  sent_tick_ = shared_.world.tick();
  pacer_.Sent(sent_tick_, now);
  for (Traffic* traffic : {&traffic_, &shared_.traffic}) {
    ++traffic->frames;
    traffic->bytes += frame.size();
  }
  // One large frame must not leave its memory with the stream.
  if (events_.capacity() * sizeof(Outgoing) > kMostUnsentBytes) events_ = std::vector<Outgoing>();
  frame_bytes_ = frame.size();
  work_ += static_cast<double>(frame_bytes_) / kBytesAUnit;
  sink_->Send(std::move(frame));
}

}  // namespace posecast
