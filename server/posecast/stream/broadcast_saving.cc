// What a broadcast needs for its subscribers to resume in another process: its rules, and its recent events.

#include <algorithm>

#include "posecast/stream/broadcast.h"
#include "posecast/v1/state.pb.h"
#include "posecast/wire/internal/interest_messages.h"
#include "posecast/wire/internal/messages.h"
#include "posecast/wire/internal/try.h"

namespace posecast {
namespace {

void WriteTicks(const EventHistory::Ticks& ticks, v1::SavedBroadcast& out) {
  absl::flat_hash_map<std::pair<const EventType*, const std::string*>, uint32_t> types;
  for (const std::shared_ptr<const EventHistory::Tick>& tick : ticks) {
    v1::SavedTick& saved = *out.add_ticks();
    saved.set_first_new_id(tick->first_new_id);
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
  return tick;
}

}  // namespace

std::function<void(v1::SavedBroadcast&)> Broadcast::SaveLater() const {
  return [id = shared_.world_id, rules = rules_, ejections = ejections_.by_name(),
          ticks = shared_.history.ticks()](v1::SavedBroadcast& out) {
    out.set_world_id(id);
    for (const auto& [name, rule] : rules) wire::Write(rule, (*out.mutable_rules())[name]);
    for (const auto& [name, seconds] : ejections) {
      v1::SavedEjection& ejection = *out.add_ejections();
      ejection.set_subscriber(name);
      ejection.set_seconds(seconds);
    }
    WriteTicks(ticks, out);
  };
}

absl::Status Broadcast::Load(const v1::SavedBroadcast& saved) {
  shared_.world_id = saved.world_id();
  for (const auto& [name, rule] : saved.rules()) POSECAST_TRY(SetView(name, wire::Read(rule)));
  for (const v1::SavedEjection& ejection : saved.ejections()) ejections_.Add(ejection.subscriber(), ejection.seconds());
  for (const v1::Event& type : saved.event_types())
    shared_.adopted_types.emplace_back(static_cast<EventKind>(type.kind()), type.name(), type.source(), type.payload());

  if (std::cmp_greater(saved.ticks_size(), shared_.world.tick()))
    return absl::DataLossError("the checkpoint has events from before its world began");
  EventHistory::Ticks ticks;
  uint64_t number = shared_.world.tick() - saved.ticks_size();
  for (const v1::SavedTick& message : saved.ticks()) {
    POSECAST_ASSIGN(EventHistory::Tick tick, ReadTick(message, ++number, shared_.adopted_types));
    ticks.push_back(std::make_shared<const EventHistory::Tick>(std::move(tick)));
  }
  shared_.history.Adopt(std::move(ticks));
  ExpectSubscribers();
  return absl::OkStatus();
}

}  // namespace posecast
