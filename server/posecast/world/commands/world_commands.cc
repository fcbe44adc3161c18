// The handlers of the commands that a world handles itself.
//
// To add such a command, add its struct to Command in wire/command.h, and specialize Handler for it below. This file
// does not compile while a command has neither a handler nor graph::kIsGraphCommand.
#include "posecast/world/commands/world_commands.h"

#include <algorithm>
#include <concepts>
#include <utility>
#include <variant>

#include "posecast/base/assert.h"
#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"
#include "posecast/graph/instance/resolved_command.h"
#include "posecast/rig/references.h"
#include "posecast/world/bodies/followers.h"
#include "posecast/world/bodies/ragdolls.h"
#include "posecast/world/characters/character_table.h"
#include "posecast/world/commands/command_transaction.h"
#include "posecast/world/hits/weapons.h"

namespace posecast::world_internal {
namespace {

// The character that a command is for, and the parts of the world that a handler may use.
struct Recipient {
  size_t index;  // The character's index in the table.
  LiveCharacter& character;
  Followers& followers;
  Ragdolls& ragdolls;
  Weapons& weapons;
};

// Says what the world does with a command of type C. Each specialization derives from one of the two structs below.
template <typename C>
struct Handler {};

// The base of a handler whose command waits for the next tick, as most do. The handler must define
//   static void Apply(const C& command, const Recipient& to);
// which runs as that tick begins, and cannot refuse. The handler may also replace the defaults here.
struct OnNextTick {
  // Runs when the command is sent, and may refuse it or normalize it. The character's earlier commands are still
  // waiting then, so look at its next_program() instead of its present one.
  static absl::Status Check(const auto& /*command*/, const Recipient& /*to*/) { return absl::OkStatus(); }
  // Whether Apply() reads the character's pose, and so must wait until a change of skeleton has happened.
  static constexpr bool kNeedsPose = false;
};

// The base of a handler whose command takes effect as it is sent. The handler must define
//   static absl::Status Apply(const C& command, size_t index, CommandTransaction& transaction);
// which makes all its changes through the transaction, so that they are undone if a later command of the call fails.
struct AtOnce {};

template <>
struct Handler<Bind> : AtOnce {
  static absl::Status Apply(const Bind& bind, size_t index, CommandTransaction& transaction) {
    return transaction.Bind(index, bind.blackboard);
  }
};

template <>
struct Handler<Unbind> : AtOnce {
  static absl::Status Apply(const Unbind& unbind, size_t index, CommandTransaction& transaction) {
    return transaction.Unbind(index, unbind.blackboard);
  }
};

template <>
struct Handler<KeepFullDetail> : OnNextTick {
  static void Apply(const KeepFullDetail& keep, const Recipient& to) {
    to.character.appearance.keeps_full_detail = keep.keeps;
  }
};

template <>
struct Handler<ApplyRootMotion> : OnNextTick {
  static void Apply(const ApplyRootMotion& apply, const Recipient& to) {
    to.character.traits.applies_root_motion = apply.applies ? 1 : 0;
  }
};

template <>
struct Handler<SetGroups> : OnNextTick {
  static void Apply(const SetGroups& set, const Recipient& to) { to.character.traits.groups = set.groups; }
};

template <>
struct Handler<MarkInput> : OnNextTick {
  static void Apply(const MarkInput& mark, const Recipient& to) {
    const bool is_repeated = std::exchange(to.character.traits.input, mark.id) == mark.id;
    to.character.input_count = is_repeated ? to.character.input_count + 1 : 1;
  }
};

template <>
struct Handler<Follow> : OnNextTick {
  static absl::Status Check(Follow& follow, const Recipient& to) {
    POSECAST_TRY(to.followers.Check(to.index, follow));
    POSECAST_ASSIGN(follow.offset, graph::Resolve(follow.offset));
    to.followers.NoteLink(to.index, follow.parent);
    return absl::OkStatus();
  }

  static void Apply(const Follow& follow, const Recipient& to) {
    to.character.follow = follow.parent != 0 ? std::make_shared<const Follow>(follow) : nullptr;
    // No parent's teleport count has this value, so the follower's first move to the socket counts as a teleport.
    to.character.parent_teleports = UINT64_MAX;
  }
};

template <>
struct Handler<Wield> : OnNextTick {
  static absl::Status Check(const Wield& wield, const Recipient& to) { return to.weapons.CheckWield(to.index, wield); }

  // A weapon of the same name keeps its list of victims, so that the new weapon continues the swing.
  static void Apply(const Wield& wield, const Recipient& to) {
    std::vector<Weapon>& weapons = to.character.weapons;
    const auto same = std::ranges::find_if(weapons, [&](const Weapon& held) { return held.wield->name == wield.name; });
    Weapon& weapon = same != weapons.end() ? *same : weapons.emplace_back();
    weapon.wield = std::make_shared<const Wield>(wield);
    weapon.checked_for = {};
  }
};

template <>
struct Handler<Unwield> : OnNextTick {
  static void Apply(const Unwield& unwield, const Recipient& to) {
    std::erase_if(to.character.weapons, [&](const Weapon& held) { return held.wield->name == unwield.name; });
  }
};

template <>
struct Handler<StartRagdoll> : OnNextTick {
  static constexpr bool kNeedsPose = true;

  static absl::Status Check(const StartRagdoll& start, const Recipient& to) {
    if (!to.ragdolls.has_physics())
      return absl::FailedPreconditionError("this world was made without physics, so it has no ragdolls");
    if (!(glm::length(start.impulse) <= 1e9 && glm::length(start.point.value_or(glm::dvec3(0.0))) <= kMaxDistance))
      return absl::InvalidArgumentError("an impulse, and its point, must be within 1e9");
    if (to.character.next_program().rig->ragdoll.empty())
      return absl::FailedPreconditionError(
          "this character's rig has nothing to make a ragdoll of; give it 'ragdoll.bodies'");
    return absl::OkStatus();
  }

  static void Apply(const StartRagdoll& start, const Recipient& to) { to.ragdolls.Start(to.index, start); }
};

template <>
struct Handler<StopRagdoll> : OnNextTick {
  static absl::Status Check(const StopRagdoll& stop, const Recipient& /*to*/) {
    if (stop.duration >= 0 && stop.duration <= 1e6) return absl::OkStatus();
    return absl::InvalidArgumentError("a ragdoll's blend must last from 0 to 1e6 s");
  }

  static void Apply(const StopRagdoll& stop, const Recipient& to) { to.ragdolls.Stop(to.index, stop); }
};

template <>
struct Handler<ShowPart> : OnNextTick {
  static absl::Status Check(const ShowPart& show, const Recipient& to) {
    const std::vector<PartInfo>& parts = to.character.next_program().rig->info.parts;
    if (std::ranges::count(parts, show.name, &PartInfo::name) > 0) return absl::OkStatus();
    return absl::NotFoundError(NoSuch("part", show.name, parts, &PartInfo::name));
  }

  static void Apply(const ShowPart& show, const Recipient& to) {
    to.character.appearance.body_groups[show.name] = show.visible ? 1 : 0;
  }
};

// New handlers go above this line. The rest of the file is the same for all commands.

// Whether the handler of command type C derives from OnNextTick, or from AtOnce. Both are false for a graph command.
template <typename C>
constexpr bool kAppliesOnNextTick = std::derived_from<Handler<C>, OnNextTick>;
template <typename C>
constexpr bool kAppliesAtOnce = std::derived_from<Handler<C>, AtOnce>;

}  // namespace

absl::Status WorldCommands::Dispatch(size_t index, const Command& command, CommandTransaction& transaction) {
  const auto dispatch = [&]<typename C>(const C& specific) -> absl::Status {
    static_assert(graph::kIsGraphCommand<C> != (kAppliesOnNextTick<C> || kAppliesAtOnce<C>),
                  "each command needs either a Handler in this file or graph::kIsGraphCommand, and not both");
    if constexpr (kAppliesOnNextTick<C>) {
      POSECAST_TRY(transaction.CheckRoom(index));
      C checked = specific;
      POSECAST_TRY(Handler<C>::Check(checked, {index, characters_[index], followers_, ragdolls_, weapons_}));
      transaction.QueueWorldCommand(index, std::move(checked));
      return absl::OkStatus();
    } else if constexpr (kAppliesAtOnce<C>) {
      return Handler<C>::Apply(specific, index, transaction);
    } else {
      return transaction.QueueGraphCommand(index, command);
    }
  };
  return std::visit(dispatch, command);
}

void WorldCommands::ApplyWaiting(size_t index) {
  LiveCharacter& character = characters_[index];
  const bool changes_body = Ragdolls::WillChangeBody(character);
  if (changes_body) ragdolls_.Discard(index);
  if (!character.world_commands.empty()) characters_.MarkChanged(character);

  const auto apply_or_put_off = [&]<typename C>(const C& command) {
    POSECAST_ASSERT(kAppliesOnNextTick<C>);  // Dispatch() queues no other kind.
    if constexpr (kAppliesOnNextTick<C>) {
      if (!character.world_commands.empty() || (changes_body && Handler<C>::kNeedsPose)) {
        character.world_commands.emplace_back(command);
      } else {
        Handler<C>::Apply(command, {index, character, followers_, ragdolls_, weapons_});
      }
    }
  };
  for (const Command& command : std::exchange(character.world_commands, {})) std::visit(apply_or_put_off, command);
}

}  // namespace posecast::world_internal
