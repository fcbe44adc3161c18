// Enforces the game's rules and tokens' views, on the present tick and on the ticks that a subscriber has missed.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "posecast/stream/history/event_history.h"

namespace posecast {

// A character that is in view, or in a tier, stays there until it is this many times as far as the edge.
inline constexpr double kHysteresis = 1.1;

// Decides whom one subscriber is allowed to see, whatever it asks for. It is made for one frame.
//
// Two things restrict a subscriber: its rule's `only` and `hidden`, and its *bounds*, which are its rule's interest or
// else its token's view. A follower is allowed only together with every character that carries it.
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
  bool is_restricted() const { return rule().only || !rule().hidden.empty() || bounds() != nullptr; }

  // These two return whether the subscriber may see the character on the present tick. RuleAllows goes only by the
  // rule's lists, and Allows also by the bounds. `centre` is that of the subscriber's view.
  bool RuleAllows(CharacterId id) const { return Allows(id, nullptr, std::nullopt, 0); }
  bool Allows(CharacterId id, const std::optional<glm::dvec3>& centre) const;

  // Returns whether the character is allowed and inside the radius itself, so that it could come into view now.
  bool AllowsEntry(CharacterId id, const std::optional<glm::dvec3>& centre) const;
  // Returns the centre of the bounds, if there are any. `last_centre` stands in for a centre character that has gone.
  std::optional<glm::dvec3> CentreNow(const std::optional<glm::dvec3>& last_centre) const;
  // Returns the tick on which the character left, if that is known, or else the present tick.
  uint64_t LastTickOf(CharacterId id) const;

  // Returns whether the history still tells whom the subscriber was allowed to see on each tick since its last frame.
  bool CanLookBack() const;
  // Returns those of `ids` that the subscriber was not allowed to see on some tick since its last frame. If
  // `is_claimed`, the ids are the client's own word for who was in its view, so each must have been inside the radius
  // itself to begin with.
  std::vector<CharacterId> FindInterrupted(std::vector<CharacterId> ids, bool is_claimed,
                                           const std::optional<glm::dvec3>& last_centre) const;

 private:
  // These five answer for the tick that is being looked at, which is `tick_`.
  bool Allows(CharacterId id, const Interest* bounds, const std::optional<glm::dvec3>& centre, double radius) const;
  CharacterId ParentOf(CharacterId id) const;
  std::optional<glm::dvec3> PositionOf(CharacterId id) const;
  bool IsThere(CharacterId id) const;
  std::optional<glm::dvec3> CentreOf(const Interest& bounds, const std::optional<glm::dvec3>& last_centre) const;
  // These two go back to before a change of rules, or before a tick. Each returns false if the same characters are
  // allowed as before, as far as that does not depend on where they stand.
  bool UndoRules(const ViewRules::ByName& changes);
  bool Undo(const EventHistory::Tick& tick);

  const WorldView& world_;
  const EventHistory& history_;
  const ViewRules& rules_;
  const std::string& name_;
  const std::optional<Interest>& token_view_;
  const uint64_t since_;

  // How things were on the tick that is being looked at, where that differs from the world as it is.
  uint64_t tick_;
  CharacterId first_future_id_ = UINT64_MAX;  // Characters from this id on had not been spawned yet.
  const ViewRule* own_rule_;
  const ViewRule* default_rule_;
  absl::flat_hash_map<CharacterId, CharacterId> parents_;
  absl::flat_hash_map<CharacterId, glm::dvec3> positions_;
  absl::flat_hash_map<CharacterId, uint64_t> left_on_;  // The tick on which each removed character left.
};

}  // namespace posecast
