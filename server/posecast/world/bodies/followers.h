// Followers: characters that the Follow command has attached to a socket of another character, their parent.
#pragma once

#include <compare>
#include <set>

#include <absl/status/status.h>

#include "posecast/wire/command.h"

namespace posecast::world_internal {

class CharacterTable;
class DerivedPlacements;

// Keeps chains of followers free of cycles and within their length limit, and moves each follower to its parent's
// socket on every tick. It runs on the world's thread.
class Followers {
 public:
  explicit Followers(CharacterTable& characters) : characters_(characters) {}

  // Returns an error unless the character at `index` could follow `follow.parent`, once all waiting commands have
  // applied.
  absl::Status Check(size_t index, const Follow& follow) const;
  // Records that the character at `index` follows `parent`, or has a waiting command to do so. A `parent` of 0 is
  // ignored. It does no harm if that command is later undone.
  void NoteLink(size_t index, CharacterId parent);
  // Removes the recorded links that will no longer exist once the waiting commands have applied.
  void PruneLinks();

  // Puts each follower on its parent's socket, parents first. A follower detaches if its parent or the socket is gone.
  void Move(DerivedPlacements& placements);

 private:
  // One follower's attachment to its parent. Links sort by parent, so a set of them finds a character's followers.
  struct FollowLink {
    CharacterId parent;
    CharacterId follower;

    auto operator<=>(const FollowLink&) const = default;
  };

  // Returns whether `link.follower` will follow `link.parent` once its waiting commands have applied.
  bool WillHold(const FollowLink& link) const;
  // Returns the number of links in the longest chain of followers below the character, but no more than `most`.
  int LinksBelow(CharacterId id, int most) const;

  CharacterTable& characters_;
  std::set<FollowLink> links_;  // Every link that will hold once the waiting commands have applied, and perhaps others.
};

}  // namespace posecast::world_internal
