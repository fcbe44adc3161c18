#include "posecast/stream/visibility/visibility_filter.h"

#include <algorithm>
#include <array>

namespace posecast {
namespace {

// Returns the radius within which a character may stay in view. It is the radius of `bounds`, widened for hysteresis
// and for the tracking error in the positions of both the character and the centre.
double OuterRadius(const Interest& bounds) {
  return bounds.radius.value_or(0) * kHysteresis + 2 * LocationTracker::kPrecision;
}

}  // namespace

VisibilityFilter::VisibilityFilter(const WorldView& world, const EventHistory& history, const ViewRules& rules,
                                   const std::string& name, const std::optional<Interest>& token_view, uint64_t since)
    : world_(world),
      history_(history),
      rules_(rules),
      name_(name),
      token_view_(token_view),
      since_(since),
      tick_(history.last_tick()),
      own_rule_(rules.Find(name)),
      default_rule_(rules.Find("")) {
  if (!is_restricted() && since + 1 >= tick_ && rules.changes().empty()) return;
  for (const auto& tick : history.After(since)) {
    for (const auto& [id, parent, position] : tick->locations.leavers) {
      left_on_[id] = tick->tick;
      parents_[id] = parent;
      positions_[id] = position;
    }
  }
}

const Interest* VisibilityFilter::bounds() const {
  const std::optional<Interest>& bounds = rule().interest ? rule().interest : token_view_;
  return bounds && (bounds->characters || bounds->radius) ? &*bounds : nullptr;
}

CharacterId VisibilityFilter::ParentOf(CharacterId id) const {
  if (const auto found = parents_.find(id); found != parents_.end()) return found->second;
  const std::optional<size_t> index = world_.FindIndex(id);
  return index && world_.character_at(*index).follow ? world_.character_at(*index).follow->parent : 0;
}

std::optional<glm::dvec3> VisibilityFilter::PositionOf(CharacterId id) const {
  if (const auto found = positions_.find(id); found != positions_.end()) return found->second;
  if (tick_ < history_.last_tick()) {
    const glm::dvec3* tracked = history_.locations().PositionOf(id);
    return tracked != nullptr ? std::optional(*tracked) : std::nullopt;
  }
  const std::optional<size_t> index = world_.FindIndex(id);
  return index ? std::optional(world_.position_at(*index)) : std::nullopt;
}

// A character counts as there on the tick that it leaves, when its windows end.
bool VisibilityFilter::Exists(CharacterId id) const {
  const auto left = left_on_.find(id);
  return id < first_future_id_ && (left == left_on_.end() || tick_ <= left->second);
}

bool VisibilityFilter::Allows(CharacterId id, const std::optional<glm::dvec3>& centre) const {
  const Interest* within = bounds();
  return Allows(id, within, centre, within != nullptr ? OuterRadius(*within) : 0);
}

bool VisibilityFilter::AllowsEntry(CharacterId id, const std::optional<glm::dvec3>& centre) const {
  const Interest* within = bounds();
  return Allows(id, within, centre, within != nullptr ? within->radius.value_or(0) : 0);
}

std::optional<glm::dvec3> VisibilityFilter::CentreNow(const std::optional<glm::dvec3>& last_centre) const {
  const Interest* within = bounds();
  return within != nullptr ? CentreOf(*within, last_centre) : std::nullopt;
}

uint64_t VisibilityFilter::LastTickOf(CharacterId id) const {
  const auto left = left_on_.find(id);
  return left != left_on_.end() ? left->second : history_.last_tick();
}

bool VisibilityFilter::Allows(CharacterId id, const Interest* bounds, const std::optional<glm::dvec3>& centre,
                              double radius) const {
  const ViewRule& lists = rule();
  if (!lists.only && lists.hidden.empty() && bounds == nullptr) return true;

  std::array<CharacterId, kDeepestFollower + 1> chain{id};
  size_t links = 1;
  for (CharacterId parent = ParentOf(id); parent != 0 && links < chain.size(); parent = ParentOf(parent))
    chain[links++] = parent;
  if (lists.only && !std::ranges::binary_search(*lists.only, chain[links - 1])) return false;

  bool is_listed = bounds == nullptr;
  for (const CharacterId link : std::span(chain).first(links) | std::views::reverse) {
    if (std::ranges::binary_search(lists.hidden, link)) return false;
    is_listed = is_listed || (bounds->characters && std::ranges::binary_search(*bounds->characters, link));
    if (is_listed) continue;
    const std::optional<glm::dvec3> position = bounds->radius && centre ? PositionOf(link) : std::nullopt;
    if (!position || !centre || glm::distance(*position, *centre) > radius) return false;
  }
  return true;
}

std::optional<glm::dvec3> VisibilityFilter::CentreOf(const Interest& bounds,
                                                     const std::optional<glm::dvec3>& last_centre) const {
  if (bounds.around == 0) return bounds.centre.value_or(glm::dvec3(0.0));
  if (bounds.around < first_future_id_ && RuleAllows(bounds.around) && (Exists(bounds.around) || !bounds.centre)) {
    if (const std::optional<glm::dvec3> position = PositionOf(bounds.around)) return position;
  }
  return bounds.centre ? bounds.centre : last_centre;
}

bool VisibilityFilter::UndoRules(const ViewRules::ByName& changes) {
  if (changes.empty()) return false;
  const ViewRule* later = &rule();
  if (const auto own = changes.find(name_); own != changes.end()) own_rule_ = own->second.get();
  if (const auto& [name, before] = *changes.begin(); name.empty() && before != nullptr) default_rule_ = before.get();
  return &rule() != later;
}

bool VisibilityFilter::Undo(const EventHistory::Tick& tick) {
  tick_ = tick.tick - 1;
  first_future_id_ = tick.first_new_id;
  const LocationTracker::Changes& before = tick.locations;
  for (const auto& [parent, follower] : before.links) parents_[follower] = parent;
  for (const auto& [id, position] : before.positions) positions_[id] = position;
  return UndoRules(tick.rule_changes) || !before.links.empty() || !before.leavers.empty();
}

bool VisibilityFilter::CanLookBack() const {
  if (since_ + 1 >= tick_) return true;
  VisibilityFilter past = *this;
  past.UndoRules(rules_.changes());
  bool has_positions = true;
  for (const auto& tick : history_.After(since_ + 1) | std::views::reverse) {
    has_positions &= tick->locations.has_positions;
    past.UndoRules(tick->rule_changes);
    if (!has_positions && past.bounds() != nullptr && past.bounds()->radius) return false;
  }
  return true;
}

std::vector<CharacterId> VisibilityFilter::FindHiddenSinceLastFrame(
    std::vector<CharacterId> ids, bool is_claimed, const std::optional<glm::dvec3>& last_centre) const {
  std::vector<CharacterId> interrupted;
  if (since_ >= tick_) return interrupted;
  VisibilityFilter past = *this;
  // The ticks are judged from the last to the first. A character that has left waits here until its own last tick.
  std::ranges::sort(ids, {}, [this](CharacterId id) { return LastTickOf(id); });
  std::vector<CharacterId> there;

  // The view judges the present tick by the present rule. That is not enough if the rule has changed since the tick
  // ran, or if this is the tick on which claimed characters must have been inside the radius.
  bool has_changed = past.UndoRules(rules_.changes());
  bool must_judge = has_changed || (is_claimed && tick_ == since_ + 1);
  for (const auto& tick : history_.After(since_) | std::views::reverse) {
    const bool is_first = tick->tick == since_ + 1;
    if (const Interest* bounds = past.bounds(); must_judge && past.is_restricted()) {
      const std::optional<glm::dvec3> centre = bounds != nullptr ? past.CentreOf(*bounds, last_centre) : std::nullopt;
      for (; !ids.empty() && LastTickOf(ids.back()) >= tick->tick; ids.pop_back()) there.push_back(ids.back());
      std::erase_if(there, [&](CharacterId id) {
        if (id >= past.first_future_id_) return true;
        const bool enters = (is_claimed && is_first) || id >= tick->first_new_id;
        const double radius = bounds == nullptr ? 0 : enters ? bounds->radius.value_or(0) : OuterRadius(*bounds);
        if (past.Allows(id, bounds, centre, radius)) return false;
        interrupted.push_back(id);
        return true;
      });
    }
    if (is_first) break;
    has_changed = past.Undo(*tick) || tick->tick == tick_;
    must_judge = has_changed || past.bounds() != nullptr;
  }
  return interrupted;
}

}  // namespace posecast
