// The state of one character that is saved, restored and hashed: its graph's state, and all that the world adds to it.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "posecast/graph/instance/instance.h"
#include "posecast/graph/instance/traits.h"
#include "posecast/world/chunks.h"

namespace posecast {

// The state of a character that affects only what subscribers are sent. It is not hashed.
struct Appearance {
  std::map<std::string, int32_t>
      body_groups;                 // The variant of each switchable mesh part, as set by events and commands.
  bool keeps_full_detail = false;  // Whether it is always streamed in the finest tier.
};

// A weapon that a character wields.
struct Weapon {
  std::shared_ptr<const Wield> wield;  // The command that equipped the weapon, which holds its settings.
  std::vector<CharacterId> struck;     // The characters that the current swing has already hit.
  // The programs of the wielder and of the prop when the weapon's sockets and window were last checked against them.
  std::array<const graph::Program*, 2> checked_for{};
  bool had_window = false;  // Whether the wielder's main graph had the weapon's window at that check.
};

// The state of a character that is limp (simulated by the physics), or that is fading from limp back into its
// animation.
struct Ragdoll {
  bool is_limp() const { return fade_seconds == 0; }

  std::vector<Operation> pose;  // A complete recipe for the ragdoll's pose. It samples no clip.
  double weight = 1;            // The ragdoll's blend weight in the character's pose. It falls to 0 during the fade.
  double fade_seconds = 0;      // The length of the fade, or 0 while the character is limp.
  bool moves_character = true;  // Whether the character's position follows the root body.
  bool collides = false;        // Whether it collides with the other ragdolls that have this set.
  bool aligns = false;          // Set during the tick on which a StopRagdoll has asked to align the character.
  // The character's placement and count of teleports, and whether the physics slept, when `pose` was last updated.
  Placement placement;
  uint64_t teleports = 0;
  bool is_asleep = false;
  double scale = 1;              // The character's size that `pose` and the physics are at.
  std::vector<graph::Arc> arcs;  // Which way round each joint is being mixed during the fade.
  // Keeps alive the rig that the physics points into, since the character may change to another.
  std::shared_ptr<const Rig> physics_rig;
};

// One character's whole state at the end of a tick. A copy is independent, and keeps the versions of its graphs alive.
struct CharacterData {
  // Appends the operations of the recipe for the character's pose, with its ragdoll mixed in if it has one.
  void WriteRecipe(std::vector<Operation>& operations, graph::Workspace& workspace = ThreadWorkspace()) const;
  // Updates the ragdoll's arcs, so that no joint flips in the fade back into the animation. Call it on each tick of
  // that fade. `seconds` is the tick's length.
  void TrackRagdollArcs(double seconds);
  // Returns the hash that World::Hash reports for the character, as `scheme` computes it.
  uint64_t Hash(graph::HashScheme scheme = graph::kHashScheme) const;

  const Rig& rig() const { return *instance.program().rig; }
  // Returns the count of teleports that clients and the history see. Nothing is interpolated across a change of it.
  uint32_t shown_teleports() const { return static_cast<uint32_t>(instance.teleports()) + teleport_offset; }
  bool is_limp() const { return ragdoll && ragdoll->is_limp(); }
  // Returns the character that this one follows, or 0.
  CharacterId parent() const { return follow ? follow->parent : 0; }

  graph::Instance instance;
  Traits traits;
  Appearance appearance;
  std::shared_ptr<const Follow> follow;  // Null unless the character follows another.
  uint64_t parent_teleports = 0;         // The parent's count of teleports when this character last moved with it.
  std::vector<Weapon> weapons;
  std::optional<Ragdoll> ragdoll;
  uint32_t teleport_offset = 0;  // An offset that makes shown_teleports() rise by 1 when the character is restored.
  // How many MarkInputs in a row have had the id `traits.input`, or 0 if a snapshot gave that id. It is not hashed.
  uint32_t input_count = 0;
};

}  // namespace posecast
