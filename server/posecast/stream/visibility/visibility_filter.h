// Enforces the game's rules and tokens' views, on the present tick and on the ticks that a subscriber has missed.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "posecast/stream/history/event_history.h"

namespace posecast {

// Prevents flicker at the boundary of a view or a tier. A character that is inside stays inside until its distance
// exceeds the boundary's by this factor.
inline constexpr double kHysteresis = 1.1;

// Decides whom one subscriber is allowed to see, whatever it asks for. It is made for one frame.
//
// Two things restrict a subscriber: its rule's `only` and `hidden`, and its *bounds*, which are its rule's interest or
// else its token's view. A follower is allowed only if all its ancestors are.
class VisibilityFilter {
 public:
  // `since` is the tick of the subscriber's last frame, which the history must cover. All the arguments must outlive
  // the filter.
  VisibilityFilter(const WorldView& world, const EventHistory& history, const ViewRules& rules, const std::string& name,
                   const std::optional<Interest>& token_view, uint64_t since);

  // Returns the subscriber's own rule, or else the default rule.
  const ViewRule& rule() const { return own_rule_ != nullptr ? *own_rule_ : *default_rule_; }
  // Returns the subscriber's bounds, or null if nothing but the rule's lists restricts it.
  const Interest* bounds() const;
  // Returns whether the rule or the bounds could hide any character.
  bool is_restricted() const { return rule().only || !rule().hidden.empty() || bounds() != nullptr; }

  // Returns whether the rule's `only` and `hidden` lists allow character `id`. It ignores the bounds.
  bool RuleAllows(CharacterId id) const { return Allows(id, nullptr, std::nullopt, 0); }
  // Returns whether both the rule's lists and the bounds allow character `id` on the current tick. The radius is
  // measured from `centre`, the centre of the subscriber's view, and has a margin for hysteresis.
  bool Allows(CharacterId id, const std::optional<glm::dvec3>& centre) const;

  // Returns whether character `id` may come into view now. It is like Allows, but with no margin on the radius.
  bool AllowsEntry(CharacterId id, const std::optional<glm::dvec3>& centre) const;
  // Returns the current centre of the bounds, or nullopt if there are none. `last_centre` is the fallback if the
  // character that the bounds are centred on is gone.
  std::optional<glm::dvec3> CentreNow(const std::optional<glm::dvec3>& last_centre) const;
  // Returns the tick on which character `id` was removed, if that is known, or else the current tick.
  uint64_t LastTickOf(CharacterId id) const;

  // Returns whether the history has enough data for FindHiddenSinceLastFrame. It does not if a radius applied on a tick
  // whose positions were not tracked.
  bool CanLookBack() const;
  // Returns the characters in `ids` that were hidden from the subscriber on any tick since its last frame. `is_claimed`
  // means that `ids` is a resuming client's untrusted list of who was in view. Each must then have been inside the
  // radius, with no margin, on the first of those ticks.
  std::vector<CharacterId> FindHiddenSinceLastFrame(std::vector<CharacterId> ids, bool is_claimed,
                                                    const std::optional<glm::dvec3>& last_centre) const;

 private:
  // The next five functions answer as of `tick_`, which Undo moves into the past.
  //
  // Returns whether character `id` and all its ancestors pass the rule's lists and `bounds`, which may be null.
  // `centre` and `radius` are used in place of those in `bounds`.
  bool Allows(CharacterId id, const Interest* bounds, const std::optional<glm::dvec3>& centre, double radius) const;
  // Returns the character that `id` follows, or 0.
  CharacterId ParentOf(CharacterId id) const;
  // Returns the position of character `id`, or nullopt if it is unknown.
  std::optional<glm::dvec3> PositionOf(CharacterId id) const;
  // Returns whether character `id` had been spawned, and not yet removed.
  bool Exists(CharacterId id) const;
  // Returns the position of the `around` character of `bounds`, or else their fixed centre, or else `last_centre`.
  std::optional<glm::dvec3> CentreOf(const Interest& bounds, const std::optional<glm::dvec3>& last_centre) const;
  // Reverts the filter's rules to their old values in `changes`. Returns whether the subscriber's rule changed.
  bool UndoRules(const ViewRules::ByName& changes);
  // Rewinds the filter to just before `tick`. Returns whether that may have changed who is allowed, other than through
  // movement.
  bool Undo(const EventHistory::Tick& tick);

  const WorldView& world_;
  const EventHistory& history_;
  const ViewRules& rules_;
  const std::string& name_;
  const std::optional<Interest>& token_view_;
  const uint64_t since_;

  // The tick that the filter answers for. The fields below hold the state on that tick, where it differs from the
  // world's current state.
  uint64_t tick_;
  CharacterId first_future_id_ = UINT64_MAX;  // Characters from this id on had not been spawned yet.
  const ViewRule* own_rule_;
  const ViewRule* default_rule_;
  absl::flat_hash_map<CharacterId, CharacterId> parents_;
  absl::flat_hash_map<CharacterId, glm::dvec3> positions_;
  absl::flat_hash_map<CharacterId, uint64_t> left_on_;  // The tick on which each removed character left.
};

}  // namespace posecast
