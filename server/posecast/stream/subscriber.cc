// What goes into a subscriber's frames. subscriber_frames.cc has their bytes.
#include "posecast/stream/subscriber.h"

#include <algorithm>
#include <cmath>
#include <random>
#include <utility>

namespace posecast {
namespace {

// Well within the history of events.
constexpr double kLongestSpacingSeconds = 5;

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
                       const Ticket& ticket, const ViewRule& rule, double now)
    : shared_(shared),
      sink_(std::move(sink)),
      subscription_(std::move(subscription)),
      rule_(&rule),
      interval_(IntervalFor(subscription_.send_rate, shared.world.tick_rate())),
      turn_(shared.joined++),
      is_confined_(ticket.is_confined),
      pacer_(shared.world.tick_rate() / interval_, now),
      budget_(shared.options.tiers, subscription_.encoding),
      sent_tick_(shared.history.last_tick()) {
  budget_.Earn(wishes().interest.bytes_per_second, 0);
  const std::optional<Resume> resume = std::exchange(subscription_.resume, std::nullopt);
  if (!resume || resume->world_id != shared.world_id) return;
  sent_tick_ = resume->tick;
  view_.Resume(resume->characters);
}

View::Wishes Subscriber::wishes() const {
  return {rule_->interest ? *rule_->interest : subscription_.interest, *rule_,
          pacer_.penalty() + shared_.shedding.tiers, static_cast<uint32_t>(shared_.options.tiers.size() - 1)};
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

void Subscriber::Acknowledge(uint64_t tick, double now) {
  acknowledged_tick_ = std::max(acknowledged_tick_, tick);
  pacer_.Acknowledged(tick, now);
}

bool Subscriber::IsDue() const {
  const uint64_t tick = shared_.world.tick();
  if (tick % interval_ != 0 || sent_tick_ >= tick) return false;
  // One that has asked for few frames has shed its share.
  return (tick / interval_ + turn_) % std::max(shared_.shedding.every / interval_, 1u) == 0;
}

bool Subscriber::Tick() {
  budget_.Earn(wishes().interest.bytes_per_second, 1 / shared_.world.tick_rate());
  if (IsDue() && !pacer_.HasRoom()) pacer_.Withheld();
  return IsReady();
}

bool Subscriber::IsReady() const {
  return shared_.history.IsCurrent(shared_.world) && IsDue() && pacer_.HasRoom() && sink_->unsent() < pacer_.window() &&
         budget_.AllowsFrame();
}

void Subscriber::Plan() {
  left_ = view_.Update(shared_.world, shared_.grid, wishes());
  // Who was in view of an earlier stream is the client's own word, which must not show it more than it may see.
  if (!has_sent_ && (is_confined_ || rule_->interest)) left_.clear();
  GatherEvents();
  if (subscription_.encoding == Encoding::kPlain) {
    for (const Seen& seen : view_.seen()) shared_.plain.Want(seen.place);
    return;
  }
  budget_.Plan(view_.seen(), shared_.world.tick_rate() / interval_);
  const std::span<Seen> seen = view_.seen();
  for (size_t i = 0; i < seen.size(); ++i) {
    if (i + 8 < seen.size()) PrefetchLines<2>(seen[i + 8].chain.get());
    WantUpdate(seen[i]);
  }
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
void Subscriber::GatherEvents() {
  events_.clear();
  std::vector<CharacterId> known;
  const View::Wishes wanted = wishes();
  const bool is_whole = shared_.history.Covers(sent_tick_);
  missed_ = is_whole ? std::nullopt : std::optional(MissedTicks{sent_tick_ + 1, shared_.world.tick()});
  for (const std::span<Seen> list : {view_.seen(), std::span(left_)}) {
    for (Seen& seen : list) {
      // Nothing more is told of one who is now hidden.
      seen.has_had_events &= is_whole && wanted.Allows(seen.id);
      if (seen.has_had_events) known.push_back(seen.id);
    }
  }
  if (!left_.empty()) std::ranges::sort(known);

  CharacterId first_new_id = UINT64_MAX;
  std::vector<CharacterId> brief;
  for (const auto& past : shared_.history.After(is_whole ? sent_tick_ : shared_.world.tick())) {
    const auto& [tick, first_of_tick, events, spawns] = *past;
    first_new_id = std::min(first_new_id, first_of_tick);
    for (const auto& [id, position] : spawns) {
      if (!shared_.world.PlaceOf(id) && view_.WouldContain(id, position, wanted)) brief.push_back(id);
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
  sink_->Send(std::move(frame));
}

}  // namespace posecast
