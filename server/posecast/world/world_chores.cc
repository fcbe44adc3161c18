// The commands that are a world's business and not a graph's: traits, parents, weapons and ragdolls.

#include <algorithm>
#include <ranges>

#include <fmt/core.h>

#include "posecast/base/overloaded.h"
#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"
#include "posecast/rig/references.h"
#include "posecast/world/world.h"

namespace posecast {

// That which the character will have once its orders have been applied.
const graph::Program& World::NextProgram(size_t index) const {
  const Character& character = characters_[index];
  return character.orders.next_program != nullptr ? *character.orders.next_program : character.instance.program();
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
  const bool changes_body = NextProgram(index).rig != character.instance.program().rig &&
                            !CanShareRagdoll(*NextProgram(index).rig, character.rig());
  if (character.ragdoll && changes_body) {
    host_.physics->Remove(ids_[index]);
    character.ragdoll.reset();
  }
  if (!character.chores.empty()) character.revision = revision_;
  for (const Command& chore : std::exchange(character.chores, {})) {
    // A ragdoll of the new body needs a pose of it. So it waits until the graph has advanced, as do the chores after
    // it.
    if (!character.chores.empty() || (changes_body && std::holds_alternative<StartRagdoll>(chore))) {
      character.chores.push_back(chore);
      continue;
    }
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
                     Weapon& weapon = same != weapons.end() ? *same : weapons.emplace_back();
                     weapon.wield = std::make_shared<const Wield>(wield);
                     weapon.checked_for = {};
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

}  // namespace posecast
