#include "posecast/world/tick/tick_reporter.h"

#include <algorithm>
#include <map>

#include "posecast/base/assert.h"
#include "posecast/base/per_thread.h"
#include "posecast/graph/instance/queries.h"
#include "posecast/world/characters/character_table.h"
#include "posecast/world/chunks.h"
#include "posecast/world/rollback/rollback_event_filter.h"
#include "posecast/world/tick/tick_events.h"
#include "posecast/world/tick/world_clock.h"

namespace posecast::world_internal {

const TickReport& TickReporter::Report() {
  // Placements can change between the halves of a tick, so the movements are always written afresh.
  const std::span<const LiveCharacter> rows = characters_.rows().first(characters_.appeared_count());
  report_.movements.resize(rows.size());
  for (size_t index = 0; index < rows.size(); ++index) {
    const LiveCharacter& character = rows[index];
    const auto& [x, z, turn, y] = character.motion;
    report_.movements[index] = {
        characters_.id_at(index), character.traits.game_id, {{x, y, z}, turn}, character.instance.placement()};
  }
  if (std::exchange(is_filled_in_, true)) return report_;

  report_.tick = clock_.tick();
  const auto convert = [this](std::span<const WorldEvent> from, std::vector<Event>& to) {
    to.resize(from.size());
    std::ranges::transform(from, to.begin(), [this](const WorldEvent& event) { return event.ToEvent(report_.tick); });
  };
  convert(events_.delivered(), report_.events);
  convert(events_.retracted(), report_.retracted);
  report_.state_changes.clear();
  for (size_t index = 0; index < rows.size(); ++index) ReportStateChanges(index);
  return report_;
}

void TickReporter::ReportStateChanges(size_t index) {
  static const PerThread<std::vector<ReportedState>> scratch;
  std::vector<ReportedState>& states = scratch.Get();
  states.clear();
  LiveCharacter& character = characters_[index];
  graph::VisitStates(character.instance, ThreadWorkspace(),
                     [&](const std::string* slot, const std::string& machine, const std::string& state) {
                       states.push_back({slot, &machine, &state});
                     });
  if (states == character.reported_states) return;

  std::map<std::string, StateChange> changes;
  const auto change_of = [&](const ReportedState& each) -> StateChange& {
    const std::string name = each.slot != nullptr ? *each.slot + '/' + *each.machine : *each.machine;
    return changes.try_emplace(name, StateChange{characters_.id_at(index), name}).first->second;
  };
  for (const ReportedState& each : character.reported_states) change_of(each).from = *each.state;
  for (const ReportedState& each : states) change_of(each).to = *each.state;
  for (auto& [name, change] : changes) {
    if (change.from != change.to) report_.state_changes.push_back(std::move(change));
  }
  character.reported_states = states;
}

void TickReporter::BeginTick() {
  report_.failures.clear();
  report_.strikes.clear();
  report_.retracted_strikes.clear();
  is_filled_in_ = false;
}

void TickReporter::SortFailures() { std::ranges::stable_sort(report_.failures, {}, &Failure::character); }

void TickReporter::DeliverStrikes(std::span<const Strike> strikes) {
  POSECAST_ASSERT(report_.strikes.empty() && report_.retracted_strikes.empty());
  report_.strikes.assign(strikes.begin(), strikes.end());
  filter_.FilterStrikes(clock_.tick(), report_.strikes, report_.retracted_strikes);
}

void TickReporter::Clear() {
  report_ = {};
  is_filled_in_ = false;
}

void TickReporter::CopyReportedNames() {
  std::set<std::string> names;
  for (LiveCharacter& character : characters_.rows()) {
    for (ReportedState& state : character.reported_states) {
      for (const std::string** name : {&state.slot, &state.machine, &state.state}) {
        if (*name != nullptr) *name = &*names.insert(**name).first;
      }
    }
  }
  copied_names_ = std::move(names);
}

}  // namespace posecast::world_internal
