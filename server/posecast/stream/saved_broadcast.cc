#include "posecast/stream/saved_broadcast.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include <absl/container/flat_hash_map.h>

#include "posecast/base/status_macros.h"
#include "posecast/messages/converters.h"
#include "posecast/messages/interest_messages.h"
#include "posecast/v1/state.pb.h"
#include "posecast/world/tick/event_numbering.h"

namespace posecast {
namespace {

using RuleChanges = wire::Repeated<v1::SavedRuleChange>;

// Serializes one tick's changes to view rules: each subscriber's name, and the rule that it had before.
void WriteRuleChanges(const ViewRules::ByName& changes, RuleChanges& out) {
  for (const auto& [name, before] : changes) {
    v1::SavedRuleChange& change = *out.Add();
    change.set_subscriber(name);
    if (before != nullptr) wire::Write(*before, *change.mutable_before());
  }
}

// Reads what WriteRuleChanges wrote. Fails if a rule is invalid.
absl::StatusOr<ViewRules::ByName> ReadRuleChanges(const RuleChanges& saved) {
  ViewRules::ByName changes;
  for (const v1::SavedRuleChange& change : saved) {
    ViewRule before = wire::Read(change.before());
    POSECAST_TRY(Normalize(before));
    changes[change.subscriber()] = change.has_before() ? std::make_shared<const ViewRule>(std::move(before)) : nullptr;
  }
  return changes;
}

// Serializes one tick's changes to where characters are: followers' parents, positions, and characters that left.
void WriteLocations(const LocationTracker::Changes& changes, v1::SavedWhereabouts& out) {
  for (const auto& [parent, follower] : changes.links) {
    out.add_followers(follower);
    out.add_parents(parent);
  }
  out.set_has_positions(changes.has_positions);
  for (const auto& [id, position] : changes.positions) {
    out.add_movers(id);
    for (const double number : {position.x, position.y, position.z}) out.add_positions(number);
  }
  for (const auto& [id, parent, position] : changes.leavers) {
    v1::SavedWhereabouts::Leaver& leaver = *out.add_leavers();
    leaver.set_character(id);
    leaver.set_parent(parent);
    wire::Write(position, *leaver.mutable_position());
  }
}

// Reads what WriteLocations wrote. Fails if the lists' lengths do not match.
absl::StatusOr<LocationTracker::Changes> ReadLocations(const v1::SavedWhereabouts& saved) {
  if (saved.parents_size() != saved.followers_size() || saved.positions_size() != int64_t{3} * saved.movers_size())
    return absl::DataLossError("the checkpoint's whereabouts are malformed");
  LocationTracker::Changes changes{.has_positions = saved.has_positions()};
  for (int i = 0; i < saved.followers_size(); ++i) changes.links.push_back({saved.parents(i), saved.followers(i)});
  for (int i = 0; i < saved.movers_size(); ++i) {
    changes.positions.emplace_back(
        saved.movers(i), glm::dvec3(saved.positions(3 * i), saved.positions(3 * i + 1), saved.positions(3 * i + 2)));
  }
  for (const v1::SavedWhereabouts::Leaver& leaver : saved.leavers())
    changes.leavers.push_back({leaver.character(), leaver.parent(), wire::Read(leaver.position())});
  return changes;
}

// Writes the recent ticks. Each type of event is written once, and events name it by its index.
void WriteTicks(const EventHistory::Ticks& ticks, v1::SavedBroadcast& out) {
  absl::flat_hash_map<std::pair<const EventType*, const std::string*>, uint32_t> types;
  for (const std::shared_ptr<const EventHistory::Tick>& tick : ticks) {
    v1::SavedTick& saved = *out.add_ticks();
    saved.set_first_new_id(tick->first_new_id);
    WriteRuleChanges(tick->rule_changes, *saved.mutable_rule_changes());
    WriteLocations(tick->locations, *saved.mutable_whereabouts());
    for (const WorldEvent& event : tick->events) {
      const auto [type, is_new] = types.try_emplace({event.type, event.slot}, types.size());
      if (is_new) wire::Write(event.ToEvent(0), *out.add_event_types());
      saved.add_characters(event.character);
      saved.add_types(type->second);
      saved.add_phases(static_cast<v1::EventPhase>(event.phase));
      saved.add_weights(event.weight);
      saved.add_fractions(event.fraction);
      saved.add_parents(event.parent);
    }
    for (const auto& [id, position] : tick->spawns) {
      saved.add_spawned(id);
      wire::Write(position, *saved.add_spawned_at());
    }
  }
}

// Reads one saved tick, whose tick number is `number`. Its events point into `types`.
absl::StatusOr<EventHistory::Tick> ReadTick(const v1::SavedTick& saved, uint64_t number,
                                            const std::deque<EventType>& types) {
  const int count = saved.characters_size();
  const auto is_type = [&](uint32_t type) { return type < types.size(); };
  const auto is_phase = [](int phase) { return phase != 0 && v1::EventPhase_IsValid(phase); };
  if (saved.types_size() != count || saved.phases_size() != count || saved.weights_size() != count ||
      saved.fractions_size() != count || saved.parents_size() != count ||
      saved.spawned_size() != saved.spawned_at_size() || !std::ranges::all_of(saved.types(), is_type) ||
      !std::ranges::all_of(saved.phases(), is_phase))
    return absl::DataLossError("the checkpoint's events are malformed");

  EventHistory::Tick tick{number, saved.first_new_id()};
  tick.events.reserve(count);
  for (int i = 0; i < count; ++i) {
    const auto phase = static_cast<EventPhase>(saved.phases(i));
    tick.events.push_back({{&types[saved.types(i)], nullptr, phase, saved.weights(i), saved.fractions(i)},
                           saved.characters(i),
                           0,
                           saved.parents(i)});
  }
  Renumber(tick.events);
  tick.spawns.reserve(saved.spawned_size());
  for (int i = 0; i < saved.spawned_size(); ++i)
    tick.spawns.emplace_back(saved.spawned(i), wire::Read(saved.spawned_at(i)));
  POSECAST_ASSIGN(tick.rule_changes, ReadRuleChanges(saved.rule_changes()));
  POSECAST_ASSIGN(tick.locations, ReadLocations(saved.whereabouts()));
  return tick;
}

}  // namespace

std::function<void(v1::SavedBroadcast&)> SaveBroadcastLater(const StreamContext& context,
                                                            const Ejections& all_ejections) {
  // The leases keep alive what the ticks' events point to.
  return [id = context.world_id, rules = context.rules, ejections = all_ejections.by_name(),
          ticks = context.history.ticks(), leases = context.history.leases()](v1::SavedBroadcast& out) {
    out.set_world_id(id);
    for (const auto& [name, rule] : rules.all()) wire::Write(*rule, (*out.mutable_rules())[name]);
    WriteRuleChanges(rules.changes(), *out.mutable_rule_changes());
    for (const auto& [name, ejection] : ejections) WriteEjection(name, ejection, *out.add_ejections());
    WriteTicks(ticks, out);
  };
}

void WriteEjection(const std::string& name, const Ejections::Ejection& ejection, v1::SavedEjection& out) {
  out.set_subscriber(name);
  out.set_seconds(ejection.seconds);
  out.mutable_tokens()->Add(ejection.tokens.begin(), ejection.tokens.end());
}

void ReadEjection(const v1::SavedEjection& saved, Ejections& ejections) {
  if (!std::isnan(saved.seconds()))
    ejections.Add(saved.subscriber(), {saved.seconds(), {saved.tokens().begin(), saved.tokens().end()}});
}

absl::Status LoadBroadcast(const v1::SavedBroadcast& saved, StreamContext& context, Ejections& ejections) {
  context.world_id = saved.world_id();
  for (const auto& [name, rule] : saved.rules()) POSECAST_TRY(context.rules.Set(name, wire::Read(rule)));
  POSECAST_ASSIGN(ViewRules::ByName changes, ReadRuleChanges(saved.rule_changes()));
  context.rules.ExchangeChanges(std::move(changes));
  for (const v1::SavedEjection& ejection : saved.ejections()) ReadEjection(ejection, ejections);
  for (const v1::Event& type : saved.event_types())
    context.loaded_event_types.emplace_back(static_cast<EventKind>(type.kind()), type.name(), type.source(),
                                            type.payload());

  if (std::cmp_greater(saved.ticks_size(), context.world.tick()))
    return absl::DataLossError("the checkpoint has events from before its world began");
  EventHistory::Ticks ticks;
  uint64_t number = context.world.tick() - saved.ticks_size();
  for (const v1::SavedTick& message : saved.ticks()) {
    POSECAST_ASSIGN(EventHistory::Tick tick, ReadTick(message, ++number, context.loaded_event_types));
    ticks.push_back(std::make_shared<const EventHistory::Tick>(std::move(tick)));
  }
  context.history.Adopt(std::move(ticks));
  return absl::OkStatus();
}

}  // namespace posecast
