#include "posecast/world/hits/swing.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <unordered_set>

#include "posecast/graph/instance/queries.h"
#include "posecast/world/hits/rewind_view.h"

namespace posecast::world_internal {
namespace {

// Between two tested positions, a blade and its victim approach each other by at most this many metres plus the blade's
// thickness. It is less than the width of a wrist.
constexpr double kLongestGap = 0.04;
// The most positions that one swing is tested at in a tick.
constexpr double kMostSamples = 512;
// How fast a victim's limbs are assumed to move, in addition to the movement of its placement.
constexpr double kLimbMetresASecond = 4;

// The two ends of a blade, in world space.
using Blade = std::array<glm::dvec3, 2>;

// Returns where the blade was at a fractional tick, or nothing if its holder or either socket was missing.
std::optional<Blade> BladeAt(const History& history, double tick, CharacterId holder, const Wield& wield) {
  PosedCharacter posed;
  if (!RewindView::AtTick(history, tick).Pose(holder, posed)) return std::nullopt;
  const Socket* from = posed.rig->FindSocket(wield.from_socket);
  const Socket* to = posed.rig->FindSocket(wield.to_socket);
  if (from == nullptr || to == nullptr) return std::nullopt;
  return Blade{posed.SocketInWorld(*from).position, posed.SocketInWorld(*to).position};
}

}  // namespace

// A swing lasts for as long as any window of the weapon's name is open, so two clips that are mixed make one swing.
void FindSwings(CharacterId id, const CharacterData& attacker, std::span<const graph::DeliveredEvent> edges,
                std::vector<Swing>& swings) {
  for (size_t weapon = 0; weapon < attacker.weapons.size(); ++weapon) {
    const std::string& name = attacker.weapons[weapon].wield->window;
    int open = 0;
    graph::VisitWindows(attacker.instance,
                        [&](const std::string* /*slot*/, const EventType& type, const graph::KeptWindow& /*window*/) {
                          open += type.name == name ? 1 : 0;
                        });
    // Those windows are open at the end of the tick. Undoing the edges gives the number that were open at its start.
    for (const graph::DeliveredEvent& edge : edges) {
      if (edge.type->name == name) open -= edge.phase == EventPhase::kBegin ? 1 : -1;
    }

    Swing swing{id, weapon, 0, 0, false};
    for (const graph::DeliveredEvent& edge : edges) {
      if (edge.type->name != name) continue;
      if (edge.phase == EventPhase::kBegin && open++ == 0) {
        swing = {id, weapon, std::max<double>(swing.to, edge.fraction), 0, true};
      } else if (edge.phase == EventPhase::kEnd && --open == 0) {
        swing.to = std::max<double>(swing.from, edge.fraction);
        swings.push_back(swing);
      }
    }
    swing.to = 1;
    if (open > 0) swings.push_back(swing);
  }
}

bool SweepBlade(const History& history, double tick_rate, const Swing& swing, Weapon& weapon, size_t& tests_left,
                std::vector<Strike>& strikes) {
  bool has_run_out = false;
  const auto should_continue = [&](size_t /*hits*/) {
    has_run_out = tests_left == 0;
    tests_left -= has_run_out ? 0 : 1;
    return !has_run_out;
  };
  if (!should_continue(0)) return false;

  const Wield& wield = *weapon.wield;
  const CharacterId holder = wield.prop != 0 ? wield.prop : swing.attacker;
  const auto tick_at = [&](double share) {
    return static_cast<double>(history.newest()) - 1 + std::lerp(swing.from, swing.to, share);
  };
  const double radius = wield.radius * swing.scale;
  const double lag = wield.lag_seconds * tick_rate;

  // Estimates how far the blade's faster end travels in the swing. Quarters of an arc are straight enough to measure.
  double blade_travel = 0;
  std::optional<Blade> last;
  for (const double share : {0.0, 0.25, 0.5, 0.75, 1.0}) {
    const std::optional<Blade> blade = BladeAt(history, tick_at(share), holder, wield);
    if (blade && last)
      blade_travel = std::max({blade_travel, 4 * glm::distance(blade->front(), last->front()),
                               4 * glm::distance(blade->back(), last->back())});
    last = blade;
  }
  // All of the swing is within `reach` of where the hilt ends up: the blade's length, plus how far it travels.
  const Blade end = last.value_or(Blade());
  const double reach = glm::distance(end.front(), end.back()) + blade_travel + radius;
  const double victim_travel =
      (swing.to - swing.from) * (kLimbMetresASecond / tick_rate +
                                 RewindView::AtTick(history, tick_at(0.5) - lag).LongestMoveNear(end.front(), reach));
  const double samples =
      std::clamp(std::ceil((blade_travel + victim_travel) / (kLongestGap + 2 * radius)), 1.0, kMostSamples);

  HitFilter filter = wield.filter;
  filter.ignore.insert(filter.ignore.end(), {swing.attacker, holder});
  std::unordered_set<CharacterId> struck(weapon.struck.begin(), weapon.struck.end());
  for (int sample = swing.is_new ? 0 : 1; sample <= samples && should_continue(0); ++sample) {
    const std::optional<Blade> blade = BladeAt(history, tick_at(sample / samples), holder, wield);
    if (!blade) continue;
    const Overlap edge{blade->front(), radius, blade->back()};
    const RewindView view = RewindView::AtTick(history, tick_at(sample / samples) - lag);
    for (Hit& hit : view.Find(edge, filter, should_continue).value_or(std::vector<Hit>())) {
      if (!struck.insert(hit.character).second) continue;
      weapon.struck.push_back(hit.character);
      const glm::dvec3 axis = blade->back() - blade->front();
      hit.distance = glm::length(axis) > 0 ? std::clamp(glm::dot(hit.point - blade->front(), glm::normalize(axis)), 0.0,
                                                        glm::length(axis))
                                           : 0;
      strikes.push_back(
          {swing.attacker, wield.name, std::lerp(swing.from, swing.to, sample / samples), std::move(hit)});
    }
  }
  return !has_run_out;
}

}  // namespace posecast::world_internal
