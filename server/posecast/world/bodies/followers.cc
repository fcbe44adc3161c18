#include "posecast/world/bodies/followers.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include <fmt/core.h>

#include "posecast/base/assert.h"
#include "posecast/base/per_thread.h"
#include "posecast/base/status_macros.h"
#include "posecast/world/bodies/derived_placements.h"
#include "posecast/world/bodies/single_pose.h"
#include "posecast/world/characters/character_table.h"
#include "posecast/world/characters/sockets.h"

namespace posecast::world_internal {
namespace {

// Returns the parent that the character will have once its waiting commands have applied, or 0.
CharacterId NextParentOf(const LiveCharacter& character) {
  for (const Command& command : std::views::reverse(character.world_commands)) {
    if (const auto* follow = std::get_if<Follow>(&command)) return follow->parent;
  }
  return character.parent();
}

// Returns whether the character will be limp (a simulated ragdoll) once its waiting commands have applied.
bool WillBeLimp(const LiveCharacter& character) {
  for (const Command& command : std::views::reverse(character.world_commands)) {
    if (std::holds_alternative<StartRagdoll>(command)) return true;
    if (std::holds_alternative<StopRagdoll>(command)) return false;
  }
  return character.is_limp();
}

// Returns the world-space placement of `socket` in the character's current pose.
Placement SocketInWorld(const Socket& socket, const CharacterData& character) {
  const PoseBatch& pose = ComputeSinglePose(character);
  glm::mat4 matrix = ToMatrix(socket.offset);
  for (int joint = socket.joint; joint != kNoJoint; joint = pose.skeleton()[joint].parent)
    matrix = ToMatrix(pose.Local(0, joint)) * matrix;
  return InWorld(character.instance.placement(), matrix);
}

}  // namespace

absl::Status Followers::Check(size_t index, const Follow& follow) const {
  if (follow.parent == 0) return absl::OkStatus();
  if (WillBeLimp(characters_[index]))
    return absl::FailedPreconditionError("a ragdoll cannot follow anything; stop it first");
  POSECAST_ASSIGN(const size_t parent, characters_.Find(follow.parent));
  POSECAST_TRY(CheckSocket(*characters_[parent].next_program().rig, follow.socket));
  const CharacterId id = characters_.id_at(index);
  int links_above = 0;
  for (absl::StatusOr<size_t> ancestor = parent; ancestor.ok() && links_above <= kDeepestFollower; ++links_above) {
    if (*ancestor == index)
      return absl::FailedPreconditionError(
          fmt::format("character {} cannot follow {}, which would make a cycle", id, follow.parent));
    const CharacterId next = NextParentOf(characters_[*ancestor]);
    ancestor = next != 0 ? characters_.Find(next) : absl::CancelledError();
  }
  if (links_above + LinksBelow(id, kDeepestFollower) <= kDeepestFollower) return absl::OkStatus();
  return absl::ResourceExhaustedError(fmt::format("a chain of followers has at most {} links", kDeepestFollower));
}

void Followers::NoteLink(size_t index, CharacterId parent) {
  if (parent != 0) links_.insert({parent, characters_.id_at(index)});
}

void Followers::PruneLinks() {
  std::erase_if(links_, [this](const FollowLink& link) { return !WillHold(link); });
}

bool Followers::WillHold(const FollowLink& link) const {
  const absl::StatusOr<size_t> follower = characters_.Find(link.follower);
  return follower.ok() && NextParentOf(characters_[*follower]) == link.parent;
}

int Followers::LinksBelow(CharacterId id, int most) const {
  int longest = 0;
  for (auto link = links_.lower_bound({id, 0}); longest < most && link != links_.end() && link->parent == id; ++link) {
    if (WillHold(*link)) longest = std::max(longest, 1 + LinksBelow(link->follower, most - 1));
  }
  return longest;
}

void Followers::Move(DerivedPlacements& placements) {
  // Each follower's depth in its chain, and its index.
  static const PerThread<std::vector<std::pair<int, size_t>>> scratch;
  auto& followers = scratch.Get();
  followers.clear();
  for (const CharacterId id : characters_.needs_extra_work()) {
    int depth = 0;
    std::optional<size_t> link = characters_.FindAppeared(id);
    for (; link && characters_[*link].follow && depth <= kDeepestFollower; ++depth)
      link = characters_.FindAppeared(characters_[*link].parent());
    if (depth > 0) followers.emplace_back(depth, characters_.IndexOf(id));
  }
  std::ranges::sort(followers);

  for (const auto& [depth, index] : followers) {
    LiveCharacter& character = characters_[index];
    POSECAST_ASSERT(character.follow != nullptr);
    const std::optional<size_t> parent_index = characters_.FindAppeared(character.parent());
    const Socket* socket = parent_index && depth <= kDeepestFollower
                               ? characters_[*parent_index].rig().FindSocket(character.follow->socket)
                               : nullptr;
    if (!parent_index || socket == nullptr) {
      character.follow = nullptr;
      characters_.MarkChanged(character);
      continue;
    }
    const LiveCharacter& parent = characters_[*parent_index];
    const bool teleports =
        std::exchange(character.parent_teleports, parent.instance.teleports()) != parent.instance.teleports();
    placements.Move(index, {SocketInWorld(*socket, parent) * character.follow->offset, teleports});
  }
}

}  // namespace posecast::world_internal
