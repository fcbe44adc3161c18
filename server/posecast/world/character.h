#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "posecast/graph/instance/instance.h"
#include "posecast/world/chunks.h"

namespace posecast {

// What game code has said of a character, apart from its graph. It is hashed as it lies.
struct Traits {
  uint64_t game_id = 0;
  uint64_t input = 0;
  uint32_t groups = 1;
  uint32_t applies_root_motion = 1;
};

// What matters of a character only to those who watch it.
struct Appearance {
  std::map<std::string, int32_t> body_groups;
  bool keeps_full_detail = false;
};

struct Weapon {
  std::shared_ptr<const Wield> wield;
  std::vector<CharacterId> struck;  // In this swing.
  // The graphs of its wielder and of its prop when it was last checked against them.
  std::array<const graph::Program*, 2> checked_for{};
  bool had_window = false;  // Whether the wielder's main graph had the window then.
};

struct Ragdoll {
  bool is_limp() const { return fade_seconds == 0; }

  std::vector<Operation> pose;  // A whole recipe, which names no clip.
  double weight = 1;
  double fade_seconds = 0;
  bool moves_character = true;
  // As of `pose`.
  Placement placement;
  uint64_t teleports = 0;
  bool is_asleep = false;
  std::vector<graph::Arc> arcs;  // Of the fade back into its animation.
  // The physics points into the rig that it was given, which the character may since have changed for another.
  std::shared_ptr<const Rig> physics_rig;
};

// All that a character is at the end of a tick. It keeps the versions of its graphs alive.
struct SavedCharacter {
  // Appends the operations of its recipe.
  void WriteRecipe(std::vector<Operation>& operations, graph::Workspace& workspace = ThreadWorkspace()) const;
  // Call this on each tick of a ragdoll's fade back into its animation, so that no joint flips in that mix.
  void TrackRagdollArcs(double seconds);
  uint64_t Hash(graph::HashScheme scheme = graph::kHashScheme) const;

  const Rig& rig() const { return *instance.program().rig; }
  // Nothing is interpolated across a change of this.
  uint32_t shown_teleports() const { return static_cast<uint32_t>(instance.teleports()) + restore_jumps; }
  bool is_limp() const { return ragdoll && ragdoll->is_limp(); }

  graph::Instance instance;
  Traits traits;
  Appearance appearance;
  std::shared_ptr<const Follow> follow;
  uint64_t parent_teleports = 0;
  std::vector<Weapon> weapons;
  std::optional<Ragdoll> ragdoll;
  uint32_t restore_jumps = 0;  // Keeps shown_teleports() rising when a restore sets the state's count back.
};

// Returns NOT_FOUND, with the nearest name, unless the rig has the socket.
absl::Status CheckSocket(const Rig& rig, const std::string& name);

inline bool CanShareRagdoll(const Rig& a, const Rig& b) {
  return !a.ragdoll.empty() && !b.ragdoll.empty() && SameSkeleton(a.skeleton(), b.skeleton());
}

// A recipe for a local pose. Scale is taken to be the same on all axes, as far as it differs from the rest pose.
std::vector<Operation> RecipeFor(const Skeleton& skeleton, std::span<const Transform> pose);

}  // namespace posecast
