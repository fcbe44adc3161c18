// What can be read of a world.

#include <algorithm>

#include <fmt/core.h>

#include "posecast/base/status_macros.h"
#include "posecast/world/chunks.h"
#include "posecast/world/ids.h"
#include "posecast/world/past.h"
#include "posecast/world/world.h"

namespace posecast {

size_t World::IndexOf(CharacterId id) const {
  return FirstPlaceFrom(id, ids_.size(), [this](size_t index) { return ids_[index]; });
}

size_t World::IndexOfKnown(CharacterId id) const {
  const size_t index = IndexOf(id);
  if (index < ids_.size() && ids_[index] == id) return index;
  fmt::print(stderr, "posecast: the world was asked about character {}, which it does not have\n", id);
  std::abort();
}

absl::StatusOr<size_t> World::Find(CharacterId id) const {
  const size_t index = IndexOf(id);
  if (index < ids_.size() && ids_[index] == id && !characters_[index].leaving) return index;
  return absl::NotFoundError(HasIssued(id) ? fmt::format("character {} has left", id)
                                           : fmt::format("there is no character {}", id));
}

std::optional<size_t> World::PlaceOf(CharacterId id) const {
  const size_t index = IndexOf(id);
  return index < appeared_ && ids_[index] == id ? std::optional(index) : std::nullopt;
}

void World::VisitFollowers(absl::FunctionRef<void(CharacterId follower, CharacterId parent)> visit) const {
  for (const CharacterId id : involved_) {
    const std::optional<size_t> place = PlaceOf(id);
    if (place && characters_[*place].follow) visit(id, characters_[*place].follow->parent);
  }
}

std::string NameOfId(uint64_t id, const IdNames& names) {
  const auto known = names.find(id);
  return known != names.end() ? known->second : fmt::format("#{:016x}", id);
}

absl::StatusOr<CharacterState> World::GetCharacter(CharacterId id) const {
  POSECAST_ASSIGN(const size_t index, Find(id));
  const Character& character = characters_[index];
  CharacterState state = character.instance.Report(ThreadWorkspace(), [this](uint64_t hash) { return NameOfId(hash); });
  state.tick = tick_;
  state.blackboards.assign(blackboards_.Of(id).begin(), blackboards_.Of(id).end());
  state.game_id = character.traits.game_id;
  state.parent = character.follow ? character.follow->parent : 0;
  state.is_limp = character.is_limp();
  state.is_asleep = state.is_limp && host_.physics->IsAsleep(id);
  return state;
}

absl::StatusOr<Explanation> World::Explain(CharacterId id) const {
  POSECAST_ASSIGN(const size_t index, Find(id));
  return characters_[index].instance.Explain(ThreadWorkspace(), [this](uint64_t hash) { return NameOfId(hash); });
}

absl::StatusOr<std::vector<Hit>> World::FindHits(const HitQuery& query,
                                                 absl::FunctionRef<bool(size_t hits)> may_go_on) const {
  POSECAST_ASSIGN(const Past past, Past::Of(history_, options_, query.when));
  POSECAST_TRY(CheckHitboxGroups(query.filter));
  if (const auto* ray = std::get_if<Ray>(&query.shape)) return past.Find(*ray, query.filter, may_go_on);
  return past.Find(std::get<Overlap>(query.shape), query.filter, may_go_on);
}

absl::StatusOr<Location> World::Locate(const LocateQuery& query) const {
  POSECAST_ASSIGN(const Past past, Past::Of(history_, options_, query.when));
  return past.Locate(query);
}

const TickReport& World::Report() {
  report_.movements.resize(appeared_);
  for (size_t index = 0; index < appeared_; ++index) {
    const Character& character = characters_[index];
    const auto& [x, z, turn, y] = character.motion;
    report_.movements[index] = {
        ids_[index], character.traits.game_id, {{x, y, z}, turn}, character.instance.placement()};
  }
  if (std::exchange(has_report_, true)) return report_;

  report_.tick = tick_;
  for (const auto& [from, to] : {std::pair(&events_, &report_.events), std::pair(&retracted_, &report_.retracted)}) {
    to->resize(from->size());
    std::ranges::transform(*from, to->begin(), [this](const WorldEvent& event) { return event.ToEvent(tick_); });
  }
  report_.state_changes.clear();
  for (size_t index = 0; index < appeared_; ++index) ReportStates(index);
  return report_;
}

void World::ReportStates(size_t index) {
  thread_local std::vector<ReportedState> states;
  states.clear();
  Character& character = characters_[index];
  character.instance.VisitStates(ThreadWorkspace(),
                                 [](const std::string* slot, const std::string& machine, const std::string& state) {
                                   states.push_back({slot, &machine, &state});
                                 });
  if (states == character.reported) return;

  std::map<std::string, StateChange> changes;
  const auto change_of = [&](const ReportedState& each) -> StateChange& {
    const std::string name = each.slot != nullptr ? *each.slot + '/' + *each.machine : *each.machine;
    return changes.try_emplace(name, StateChange{ids_[index], name}).first->second;
  };
  for (const ReportedState& each : character.reported) change_of(each).from = *each.state;
  for (const ReportedState& each : states) change_of(each).to = *each.state;
  for (auto& [name, change] : changes) {
    if (change.from != change.to) report_.state_changes.push_back(std::move(change));
  }
  character.reported = states;
}

}  // namespace posecast
