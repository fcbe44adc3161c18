#include "posecast/stream/subscriber/subscriber.h"

#include <algorithm>
#include <cmath>
#include <random>

#include <fmt/core.h>

#include "posecast/base/assert.h"
#include "posecast/base/prefetch.h"
#include "posecast/base/status_macros.h"
#include "posecast/graph/instance/queries.h"

namespace posecast {
namespace {

// The longest time between two frames that a subscriber may ask for. It is well within the history of events.
constexpr double kLongestSpacingSeconds = 5;
// A viewer is sent no further frame while about this much waits to go out to it.
constexpr size_t kMostUnsentBytes = size_t{1} << 20;
// The most characters that a viewer may see, in a packed encoding and in the plain one. A frame cannot be built in
// parts, so these bound how long one viewer's frame can stall the world.
constexpr size_t kMostInView = 20'000;
constexpr size_t kMostInPlainView = 5000;
// The limit on a viewer's catch-up, as characters multiplied by ticks. Beyond it, the ticks are reported as missed.
constexpr size_t kMostCatchUp = 1'000'000;
// How many visible characters, events, lookups and bytes each take as long as one unit of Subscriber::work().
constexpr double kVisiblePerUnit = 12;
constexpr double kEventsPerUnit = 4;
constexpr double kLookupsPerUnit = 40;
constexpr double kBytesPerUnit = 1000;

// Returns the number of ticks from one frame to the next.
uint32_t IntervalFor(double send_rate, double tick_rate) {
  return send_rate > 0 ? static_cast<uint32_t>(std::clamp(std::round(tick_rate / send_rate), 1.0,
                                                          std::min(kLongestSpacingSeconds * tick_rate, 1000.0)))
                       : 1;
}

// Returns the name of the operation with the highest recipe version in the latest recipe of `chain`, for an error
// message.
std::string_view NameNewestOperation(const DeltaChain& chain, wire::OperationTable table) {
  const auto row = [&](const Operation& operation) { return table[static_cast<size_t>(operation.kind)]; };
  const auto version = [&](const Operation& operation) { return row(operation).version; };
  return row(std::ranges::max(chain.codec().recipe().Operations(table), {}, version)).name;
}

}  // namespace

Subscriber::Subscriber(StreamContext& context, std::shared_ptr<FrameSink> sink, Subscription subscription,
                       Ticket ticket, uint64_t view_since, double now)
    : context_(context),
      sink_(std::move(sink)),
      subscription_(std::move(subscription)),
      ticket_(std::move(ticket)),
      view_since_(view_since),
      interval_(IntervalFor(subscription_.send_rate, context.world.tick_rate())),
      stagger_(context.joined++),
      pacer_(context.world.tick_rate() / interval_, now),
      budget_(context.options.tiers, subscription_.encoding),
      writer_(context, subscription_, interval_),
      sent_tick_(context.history.last_tick()) {
  budget_.Earn(interest().bytes_per_second, 0);
  const std::optional<Resume> resume = std::exchange(subscription_.resume, std::nullopt);
  if (!resume || resume->world_id != context.world_id) return;
  sent_tick_ = resume->tick;
  view_.Resume(resume->characters);
}

const Interest& Subscriber::interest() const {
  const ViewRule& rule = context_.rules.For(name());
  return rule.interest ? *rule.interest : subscription_.interest;
}

bool Subscriber::has_radius_bound() const {
  const ViewRule& rule = context_.rules.For(name());
  return (rule.interest && rule.interest->radius) || (ticket_.view && ticket_.view->radius);
}

SubscriberStatus Subscriber::status() const {
  const uint64_t behind = context_.history.last_tick() - acknowledged_tick_;
  return {name(),
          static_cast<uint32_t>(view_.size()),
          traffic_.frames,
          traffic_.bytes,
          static_cast<double>(behind) / context_.world.tick_rate(),
          pacer_.round_trip(),
          pacer_.penalty()};
}

void Subscriber::SetTicket(Ticket ticket) {
  if (ticket.view != ticket_.view) {
    // Only one earlier view is kept, so after a second change the ticks since its last frame cannot be judged.
    if (earlier_ticket_) view_since_ = context_.history.last_tick();
    earlier_ticket_ = ticket_;
  }
  ticket_ = std::move(ticket);
}

void Subscriber::SetLinkRate(double bytes_per_second) {
  pacer_.SetLinkRate(bytes_per_second);
  budget_.SetLinkRate(bytes_per_second);
}

void Subscriber::Acknowledge(uint64_t tick, double now) {
  acknowledged_tick_ = std::max(acknowledged_tick_, tick);
  pacer_.Acknowledged(tick, now);
}

bool Subscriber::IsDue() const {
  if (!has_sent_) return true;
  const uint64_t tick = context_.world.tick();
  if (tick % interval_ != 0 || sent_tick_ >= tick) return false;
  // A subscriber that has asked for few frames has shed its share already.
  return (tick / interval_ + stagger_) % std::max(context_.shedding.every / interval_, 1u) == 0;
}

bool Subscriber::StartTick() {
  budget_.Earn(interest().bytes_per_second, 1 / context_.world.tick_rate());
  if (IsDue() && !pacer_.HasRoom()) pacer_.Withheld();
  return IsReady();
}

bool Subscriber::IsReady() const {
  if (!context_.history.IsCurrent(context_.world) || !IsDue() || !pacer_.HasRoom() || !budget_.AllowsFrame())
    return false;
  // The first frame, with all its keys, is what measures a link of datagrams. More frames would only queue behind it.
  if (subscription_.sliced && has_sent_ && !pacer_.has_round_trip()) return false;
  const size_t unsent = sink_->unsent();
  return unsent < pacer_.window() && (!is_viewer() || unsent * frame_bytes_ < kMostUnsentBytes);
}

// Only the characters whose events the subscriber would otherwise get matter: those that were in view at its last
// frame, and those that have been spawned since. Characters that it may not see add nothing to the count of lookups, or
// the limit would give them away.
std::optional<std::vector<CharacterId>> Subscriber::FindWithheld(const VisibilityFilter& filter) {
  const uint64_t ticks = context_.history.last_tick() - sent_tick_;
  std::vector<CharacterId> due(view_.size());
  std::ranges::transform(view_.characters(), due.begin(), &VisibleCharacter::id);
  size_t lookups = due.size() * ticks;

  std::vector<CharacterId> withheld;
  const std::optional<glm::dvec3> centre = filter.CentreNow(view_.centre());
  for (const auto& tick : context_.history.After(sent_tick_)) {
    for (const auto& [id, position] : tick->spawns) {
      const bool is_allowed = filter.Allows(id, centre);
      (is_allowed ? due : withheld).push_back(id);
      if (is_allowed && filter.is_restricted()) lookups += filter.LastTickOf(id) - tick->tick + 1;
    }
  }
  if (!filter.CanLookBack() || (is_viewer() && HasLagged(ticks) && lookups > kMostCatchUp)) return std::nullopt;

  work_ += static_cast<double>(lookups + withheld.size()) / kLookupsPerUnit;
  std::ranges::copy(filter.FindHiddenSinceLastFrame(std::move(due), !has_sent_, view_.centre()),
                    std::back_inserter(withheld));
  return withheld;
}

void Subscriber::UpdateViewAndEvents() {
  const EventHistory& history = context_.history;
  const uint64_t ticks = history.last_tick() - sent_tick_;
  bool has_all_ticks = history.Covers(sent_tick_) && sent_tick_ >= view_since_;
  const VisibilityFilter filter(context_.world, history, context_.rules, name(), ticket_.view,
                                has_all_ticks ? sent_tick_ : history.last_tick());
  const std::optional<Ticket> earlier_ticket = std::exchange(earlier_ticket_, std::nullopt);
  work_ = 0;

  // A character that was hidden on a tick that had no frame is left out of this frame. Then none of its events from
  // that time are sent, and the client ends the character's windows before it comes back.
  std::vector<CharacterId> withheld;
  const auto look_back = [&](const VisibilityFilter& then) {
    const std::optional<std::vector<CharacterId>> found = FindWithheld(then);
    if (found) withheld.insert(withheld.end(), found->begin(), found->end());
    return found.has_value();
  };
  if (has_all_ticks && (ticks > 1 || !has_sent_ || !context_.rules.changes().empty()))
    has_all_ticks = look_back(filter);
  if (has_all_ticks && ticks > 1 && earlier_ticket)
    has_all_ticks =
        look_back(VisibilityFilter(context_.world, history, context_.rules, name(), earlier_ticket->view, sent_tick_));
  if (!has_all_ticks) withheld.clear();
  std::ranges::sort(withheld);

  const View::Request request{interest(),
                              filter,
                              history.locations(),
                              withheld,
                              ticket_.view && !filter.rule().interest,
                              pacer_.penalty() + context_.shedding.tiers,
                              static_cast<uint32_t>(context_.options.tiers.size() - 1)};
  plan_.left = view_.Update(context_.world, context_.grid, request);
  // A resumed stream's list of who was in view comes from the client, and is untrusted. FindWithheld checks it against
  // the radius, but cannot tell who was among the nearest.
  if (const Interest* bounds = filter.bounds(); !has_sent_ && bounds != nullptr) {
    std::erase_if(plan_.left, [&](const VisibleCharacter& visible) {
      return ticks == 0 || (bounds->nearest > 0 && context_.world.FindIndex(visible.id));
    });
  }
  GatherEvents(request, has_all_ticks);

  // A character's whole state names its parent, so it is withheld while that parent may not be seen.
  plan_.owned = filter.rule().owned;
  std::erase_if(plan_.owned, [&](CharacterId id) {
    const std::optional<size_t> index = context_.world.FindIndex(id);
    const Follow* follow = index ? context_.world.character_at(*index).follow.get() : nullptr;
    return follow != nullptr && !view_.Contains(follow->parent) && !filter.AllowsEntry(follow->parent, view_.centre());
  });
  work_ += static_cast<double>(view_.size() + plan_.left.size()) / kVisiblePerUnit +
           static_cast<double>(plan_.events.size()) / kEventsPerUnit +
           static_cast<double>(view_.considered()) / kLookupsPerUnit;
}

// A subscriber that gets its frames as often as it has asked for them has no catching up to do, however many it sees.
bool Subscriber::HasLagged(uint64_t ticks) const { return !has_sent_ || ticks > 8 * uint64_t{interval_}; }

absl::Status Subscriber::Plan() {
  POSECAST_ASSERT(context_.history.IsCurrent(context_.world));
  UpdateViewAndEvents();
  const size_t most = subscription_.encoding == Encoding::kPlain ? kMostInPlainView : kMostInView;
  if (is_viewer() && view_.size() > most) {
    return absl::ResourceExhaustedError(
        fmt::format("a viewer sees at most {} characters in this encoding; give its interest a 'nearest'", most));
  }
  if (subscription_.encoding == Encoding::kPlain) {
    for (const VisibleCharacter& visible : view_.characters()) context_.plain.Want(visible.index);
    return absl::OkStatus();
  }
  budget_.Plan(view_.characters(), context_.world.tick_rate() / interval_,
               (context_.world.tick() - sent_tick_) / interval_);
  const std::span<VisibleCharacter> characters = view_.characters();
  // The next frame of datagrams may be late, so an event must come with a pose that has reached it.
  std::vector<CharacterId> with_events;
  if (subscription_.sliced) {
    for (const OutgoingEvent& outgoing : plan_.events) with_events.push_back(outgoing.event.character);
    std::ranges::sort(with_events);
  }
  for (size_t i = 0; i < characters.size(); ++i) {
    if (i + 8 < characters.size()) PrefetchLines<2>(characters[i + 8].chain.get());
    WantUpdate(characters[i], std::ranges::binary_search(with_events, characters[i].id));
  }
  return absl::OkStatus();
}

void Subscriber::WantUpdate(VisibleCharacter& visible, bool is_needed) {
  const Rig& rig = context_.world.rig_at(visible.index);
  if (visible.chain == nullptr || visible.chain->codec().coding().tier != visible.tier ||
      &visible.chain->rig() != &rig || !visible.chain->FitsScale(context_.world.scale_at(visible.index))) {
    visible.chain = context_.chains.Join(visible.index, visible.tier, subscription_, interval_);
    visible.updates = visible.facts_version = 0;
  }
  // In a tier that skips frames, characters take turns by id. One whose turn fell on a frame that was left out does not
  // wait for its next turn.
  const uint64_t tick = context_.world.tick();
  const uint64_t every = context_.options.tiers[visible.tier].every;
  visible.is_due = is_needed || visible.updates == 0 || (tick / interval_ + visible.id) % every == 0 ||
                   tick - visible.updated_on > every * interval_;
  if (visible.is_due) context_.chains.Want(*visible.chain, visible.index);
}

// The subscriber gets the events of the characters that were in view at its last frame, and of those that have been
// spawned into view since, however briefly. Any other character that enters or leaves the view begins or ends its open
// windows.
void Subscriber::GatherEvents(const View::Request& request, bool has_all_ticks) {
  plan_.events.clear();
  std::vector<CharacterId> known;
  plan_.missed = has_all_ticks ? std::nullopt : std::optional(MissedTicks{sent_tick_ + 1, context_.world.tick()});
  // A character that is now hidden gets no more events sent.
  for (VisibleCharacter& visible : plan_.left) visible.has_had_events &= view_.Allows(visible.id, request);
  for (const std::span<VisibleCharacter> list : {view_.characters(), std::span(plan_.left)}) {
    for (VisibleCharacter& visible : list) {
      visible.has_had_events &= has_all_ticks;
      if (visible.has_had_events) known.push_back(visible.id);
    }
  }
  if (!plan_.left.empty()) std::ranges::sort(known);

  CharacterId first_new_id = UINT64_MAX;
  std::vector<CharacterId> short_lived;
  for (const auto& past : context_.history.After(has_all_ticks ? sent_tick_ : context_.world.tick())) {
    const auto& [tick, first_of_tick, events, spawns, rule_changes, locations] = *past;
    first_new_id = std::min(first_new_id, first_of_tick);
    for (const auto& [id, position] : spawns) {
      if (!context_.world.FindIndex(id) && view_.WouldContain(id, position, request)) short_lived.push_back(id);
    }
    const auto of_new = std::ranges::lower_bound(events, first_new_id, {}, &WorldEvent::character);
    auto event = events.begin();
    for (auto id = known.begin(); id != known.end() && event != of_new; ++id) {
      event = std::ranges::lower_bound(event, of_new, *id, {}, &WorldEvent::character);
      for (; event != of_new && event->character == *id; ++event) plan_.events.push_back({tick, *event, false});
    }
    for (event = of_new; event != events.end(); ++event) {
      if (view_.Contains(event->character) || std::ranges::binary_search(short_lived, event->character))
        plan_.events.push_back({tick, *event, false});
    }
  }

  for (const VisibleCharacter& visible : plan_.left) {
    if (visible.has_had_events) AddOpenWindows(visible.id, EventPhase::kEnd);
  }
  for (VisibleCharacter& visible : view_.characters()) {
    if (!std::exchange(visible.has_had_events, true) && visible.id < first_new_id)
      AddOpenWindows(visible.id, EventPhase::kBegin);
  }
}

void Subscriber::AddOpenWindows(CharacterId id, EventPhase phase) {
  const std::optional<size_t> index = context_.world.FindIndex(id);
  if (!index) return;
  const std::shared_ptr<const Follow>& follow = context_.world.character_at(*index).follow;
  // These events are numbered after the character's real events of the tick.
  auto event_index =
      static_cast<uint32_t>(std::ranges::equal_range(context_.world.events(), id, {}, &WorldEvent::character).size());
  graph::VisitWindows(context_.world.instance_at(*index), [&](const std::string* slot, const EventType& type,
                                                              const graph::KeptWindow& window) {
    if (type.is_query_only()) return;
    plan_.events.push_back({context_.world.tick(),
                            {{&type, slot, phase, phase == EventPhase::kBegin ? window.weight : 0, 1},
                             id,
                             event_index++,
                             follow ? follow->parent : 0},
                            true});
  });
}

absl::Status Subscriber::EnforceRecipeVersion() {
  const uint32_t known = subscription_.recipe_version;
  if (subscription_.encoding != Encoding::kRecipes || context_.chains.newest_recipe_version() <= known)
    return absl::OkStatus();

  for (VisibleCharacter& visible : view_.characters()) {
    if (!visible.is_due) continue;
    const DeltaChain& chain = *visible.chain;
    if (chain.recipe_version() > known) {
      return absl::FailedPreconditionError(
          fmt::format("character {}, whose graph is '{}', uses the operation '{}' of recipe version {}, but this "
                      "client decodes only "
                      "up to version {}; upgrade the client, or subscribe with the poses encoding",
                      visible.id, context_.world.instance_at(visible.index).program().name,
                      NameNewestOperation(chain, context_.chains.operation_table()), chain.recipe_version(), known));
    }
    // An operation that came and went while the subscriber was behind is in the updates that it missed, but not in a
    // key.
    if (chain.HasDowngradedSince(visible.updates)) visible.updates = 0;
  }
  return absl::OkStatus();
}

absl::Status Subscriber::Send(double now) {
  POSECAST_TRY(EnforceRecipeVersion());
  std::string frame = writer_.Write(plan_, view_.characters(), budget_, work_);
  for (VisibleCharacter& visible : view_.characters()) visible.is_listed = true;
  plan_.left.clear();
  has_sent_ = true;
  sent_tick_ = context_.world.tick();
  pacer_.Sent(sent_tick_, frame.size(), now);
  for (Traffic* traffic : {&traffic_, &context_.traffic}) {
    ++traffic->frames;
    traffic->bytes += frame.size();
  }
  // One large frame must not leave its memory with the stream.
  if (plan_.events.capacity() * sizeof(OutgoingEvent) > kMostUnsentBytes) plan_.events = std::vector<OutgoingEvent>();
  frame_bytes_ = frame.size();
  work_ += static_cast<double>(frame_bytes_) / kBytesPerUnit;
  sink_->Send(std::move(frame));
  return absl::OkStatus();
}

}  // namespace posecast
