// The commands that are a world's business and not a graph's: traits, parents, weapons and ragdolls.

#include <algorithm>
#include <ranges>

#include <fmt/core.h>

#include "posecast/diagnostics/names.h"
#include "posecast/rig/references.h"
#include "posecast/wire/internal/overloaded.h"
#include "posecast/wire/internal/try.h"
#include "posecast/world/world.h"

namespace posecast {
namespace {

absl::Status CheckSocket(const Rig& rig, const std::string& name) {
  if (rig.FindSocket(name) != nullptr) return absl::OkStatus();
  return absl::NotFoundError(NoSuch("socket", name, rig.info.sockets, &Socket::name));
}

}  // namespace

// That which the character will have once its orders have been applied.
const graph::Program& World::NextProgram(size_t index) const {
  const Character& character = characters_[index];
  for (const graph::Order& order : std::views::reverse(character.orders.list)) {
    if (const auto* change = std::get_if<graph::ChangeProgram>(&order)) return *change->program;
  }
  return character.instance.program();
}

CharacterId World::NextParent(size_t index) const {
  const Character& character = characters_[index];
  for (const Command& chore : std::views::reverse(character.chores)) {
    if (const auto* follow = std::get_if<Follow>(&chore)) return follow->parent;
  }
  return character.follow ? character.follow->parent : 0;
}

bool World::WillBeLimp(size_t index) const {
  const Character& character = characters_[index];
  for (const Command& chore : std::views::reverse(character.chores)) {
    if (std::holds_alternative<StartRagdoll>(chore)) return true;
    if (std::holds_alternative<StopRagdoll>(chore)) return false;
  }
  return character.is_limp();
}

// Of its longest chain of followers, as far as `most`.
int World::LinksBelow(CharacterId id, int most) const {
  int links = 0;
  for (auto tie = ties_.lower_bound({id, 0}); links < most && tie != ties_.end() && tie->parent == id; ++tie) {
    if (Holds(*tie)) links = std::max(links, 1 + LinksBelow(tie->follower, most - 1));
  }
  return links;
}

bool World::Holds(const Tie& tie) const {
  const absl::StatusOr<size_t> follower = Find(tie.follower);
  return follower.ok() && NextParent(*follower) == tie.parent;
}

absl::Status World::CheckFollow(size_t index, const Follow& follow) const {
  if (follow.parent == 0) return absl::OkStatus();
  if (WillBeLimp(index)) return absl::FailedPreconditionError("a ragdoll cannot follow anything; stop it first");
  POSECAST_ASSIGN(const size_t parent, Find(follow.parent));
  POSECAST_TRY(CheckSocket(*NextProgram(parent).rig, follow.socket));
  int above = 0;
  for (absl::StatusOr<size_t> link = parent; link.ok() && above <= kDeepestFollower; ++above) {
    if (*link == index)
      return absl::FailedPreconditionError(
          fmt::format("character {} cannot follow {}, which would make a cycle", ids_[index], follow.parent));
    link = NextParent(*link) != 0 ? Find(NextParent(*link)) : absl::CancelledError();
  }
  if (above + LinksBelow(ids_[index], kDeepestFollower) <= kDeepestFollower) return absl::OkStatus();
  return absl::ResourceExhaustedError(fmt::format("a chain of followers has at most {} links", kDeepestFollower));
}

absl::Status World::CheckBlade(const Wield& wield) const {
  if (wield.window.empty()) return absl::InvalidArgumentError("a weapon needs the name of a 'window'");
  if (!(wield.radius >= 0 && wield.radius <= 1000))
    return absl::InvalidArgumentError("a weapon's 'radius' must be from 0 to 1000 m");
  if (!(wield.lag_seconds >= 0 && wield.lag_seconds <= options_.history_seconds))
    return absl::OutOfRangeError(
        fmt::format("'lag_seconds' must be from 0 to the world's history of {:g} s", options_.history_seconds));
  return absl::OkStatus();
}

absl::Status World::CheckWield(size_t index, const Wield& wield) const {
  POSECAST_ASSIGN(const size_t holder, wield.prop != 0 ? Find(wield.prop) : index);
  POSECAST_TRY(CheckSocket(*NextProgram(holder).rig, wield.from_socket));
  POSECAST_TRY(CheckSocket(*NextProgram(holder).rig, wield.to_socket));
  POSECAST_TRY(CheckBlade(wield));

  std::set<std::string_view> names = {wield.name};
  for (const Weapon& weapon : characters_[index].weapons) names.insert(weapon.wield->name);
  for (const Command& chore : characters_[index].chores) {
    if (const auto* other = std::get_if<Wield>(&chore)) names.insert(other->name);
  }
  if (names.size() <= kMaxWeapons) return absl::OkStatus();
  return absl::ResourceExhaustedError(fmt::format("a character has at most {} weapons", kMaxWeapons));
}

absl::StatusOr<Command> World::CheckChore(size_t index, const Command& command) const {
  if (const auto* follow = std::get_if<Follow>(&command)) {
    POSECAST_TRY(CheckFollow(index, *follow));
    POSECAST_ASSIGN(const Placement offset, graph::Resolve(follow->offset));
    return Follow{follow->parent, follow->socket, offset};
  }
  if (const auto* wield = std::get_if<Wield>(&command)) POSECAST_TRY(CheckWield(index, *wield));
  if (const auto* stop = std::get_if<StopRagdoll>(&command);
      stop != nullptr && !(stop->duration >= 0 && stop->duration <= 1e6))
    return absl::InvalidArgumentError("a ragdoll's blend must last from 0 to 1e6 s");
  if (const auto* start = std::get_if<StartRagdoll>(&command)) {
    if (host_.physics == nullptr)
      return absl::FailedPreconditionError("this world was made without physics, so it has no ragdolls");
    if (!(glm::length(start->impulse) <= 1e9 && glm::length(start->point.value_or(glm::dvec3(0.0))) <= kMaxDistance))
      return absl::InvalidArgumentError("an impulse, and its point, must be within 1e9");
    if (NextProgram(index).rig->ragdoll.empty())
      return absl::FailedPreconditionError(
          "this character's rig has nothing to make a ragdoll of; give it 'ragdoll.bodies'");
  }
  return command;
}

void World::DoChores(size_t index) {
  Character& character = characters_[index];
  std::vector<Weapon>& weapons = character.weapons;
  const auto named = [](const std::string& name) {
    return [&name](const Weapon& weapon) { return weapon.wield->name == name; };
  };
  // A ragdoll is of one skeleton.
  if (character.ragdoll && NextProgram(index).rig != character.instance.program().rig &&
      !CanShareRagdoll(*NextProgram(index).rig, character.rig())) {
    host_.physics->Remove(ids_[index]);
    character.ragdoll.reset();
  }
  if (!character.chores.empty()) character.revision = revision_;
  for (const Command& chore : std::exchange(character.chores, {})) {
    std::visit(
        Overloaded{[&](const KeepFullDetail& keep) { character.appearance.keeps_full_detail = keep.keeps; },
                   [&](const ApplyRootMotion& apply) { character.traits.applies_root_motion = apply.applies ? 1 : 0; },
                   [&](const SetGroups& set) { character.traits.groups = set.groups; },
                   [&](const MarkInput& mark) { character.traits.input = mark.id; },
                   [&](const Follow& follow) {
                     character.follow = follow.parent != 0 ? std::make_shared<const Follow>(follow) : nullptr;
                     // No parent has this many, so that it jumps to the socket.
                     character.parent_teleports = UINT64_MAX;
                   },
                   [&](const Wield& wield) {
                     const auto same = std::ranges::find_if(weapons, named(wield.name));
                     (same != weapons.end() ? *same : weapons.emplace_back()).wield =
                         std::make_shared<const Wield>(wield);
                   },
                   [&](const Unwield& unwield) { std::erase_if(weapons, named(unwield.name)); },
                   [&](const StartRagdoll& start) { GoLimp(index, start); },
                   [&](const StopRagdoll& stop) {
                     if (!character.ragdoll || !character.ragdoll->is_limp()) return;
                     host_.physics->Remove(ids_[index]);
                     character.ragdoll->fade_seconds = std::max(stop.duration, kTimeTolerance);
                   },
                   [](const auto& /*for the graph*/) {}},
        chore);
  }
}

// From the windows that are open now, and the tick's begins and ends.
void World::FindSwings(size_t index) {
  const Character& character = characters_[index];
  const auto events = std::ranges::equal_range(events_, ids_[index], {}, &WorldEvent::character);
  for (size_t weapon = 0; weapon < character.weapons.size(); ++weapon) {
    const std::string& name = character.weapons[weapon].wield->window;
    const auto step_of = [&](const WorldEvent& event) {
      return event.type->name != name || event.phase == EventPhase::kPoint
                 ? 0
                 : (event.phase == EventPhase::kBegin ? 1 : -1);
    };
    int open = 0;
    character.instance.VisitWindows(
        [&](const std::string* /*slot*/, const EventType& type, const graph::KeptWindow& /*window*/) {
          open += type.name == name && !type.is_for_graph() ? 1 : 0;
        });
    for (const WorldEvent& event : events) open -= step_of(event);

    Swing swing{ids_[index], weapon, 0, 1, false};
    for (const WorldEvent& event : events) {
      const int step = step_of(event);
      if (step == 0) continue;
      swing.to = std::max<double>(swing.from, event.fraction);
      if (open > 0) swings_.push_back(swing);
      swing = {ids_[index], weapon, swing.to, 1, step > 0};
      open += step;
    }
    if (open > 0) swings_.push_back(swing);
  }
}

// After a restore, the victims of a weapon that lags may be further back than the history goes.
void World::DropUnknowableSwings() {
  if (history_.oldest() == 0) return;
  std::erase_if(swings_, [&](const Swing& swing) {
    Weapon& weapon = characters_[IndexOf(swing.attacker)].weapons[swing.weapon];
    const double tick = static_cast<double>(tick_ - 1) + swing.from - weapon.wield->lag_seconds * tick_rate();
    if (tick >= static_cast<double>(history_.oldest()) - 1e-9) return false;
    if (swing.is_new) weapon.struck.clear();
    deliveries_.Uphold(swing.attacker);
    report_.failures.push_back(
        {swing.attacker, absl::OutOfRangeError(fmt::format(
                             "weapon {} was not swept: it looks back to tick {:g}, and the history starts at {}",
                             Quoted(weapon.wield->name), tick, history_.oldest()))});
    return true;
  });
}

}  // namespace posecast
