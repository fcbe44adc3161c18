#include "posecast/world/swing.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <unordered_set>

#include "posecast/world/past.h"

namespace posecast {
namespace {

// A blade and its victims close by at most this in a step, besides its own thickness: less than a wrist.
constexpr double kLongestStride = 0.04;
constexpr double kMostSteps = 512;
// How fast a victim's limbs are taken to move, besides its placement.
constexpr double kLimbMetresASecond = 4;

using Blade = std::array<glm::dvec3, 2>;

std::optional<Blade> BladeAt(const History& history, double tick, CharacterId holder, const Wield& wield) {
  Figure figure;
  if (!Past::At(history, tick).Pose(holder, figure)) return std::nullopt;
  const Socket* from = figure.rig->FindSocket(wield.from_socket);
  const Socket* to = figure.rig->FindSocket(wield.to_socket);
  if (from == nullptr || to == nullptr) return std::nullopt;
  return Blade{figure.At(*from).position, figure.At(*to).position};
}

}  // namespace

// A swing lasts for as long as any window of the weapon's name is open, so two clips that are mixed make one swing.
void FindSwings(CharacterId id, const SavedCharacter& attacker, std::span<const graph::DeliveredEvent> edges,
                std::vector<Swing>& swings) {
  for (size_t weapon = 0; weapon < attacker.weapons.size(); ++weapon) {
    const std::string& name = attacker.weapons[weapon].wield->window;
    int open = 0;
    attacker.instance.VisitWindows([&](const std::string* /*slot*/, const EventType& type,
                                       const graph::KeptWindow& /*window*/) { open += type.name == name ? 1 : 0; });
    // That was at the end of the tick, so this counts back to its start.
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

bool Sweep(const History& history, double tick_rate, const Swing& swing, Weapon& weapon, size_t& tests_left,
           std::vector<Strike>& strikes) {
  bool has_run_out = false;
  const auto may_go_on = [&](size_t /*hits*/) {
    has_run_out = tests_left == 0;
    tests_left -= has_run_out ? 0 : 1;
    return !has_run_out;
  };
  if (!may_go_on(0)) return false;

  const Wield& wield = *weapon.wield;
  const CharacterId holder = wield.prop != 0 ? wield.prop : swing.attacker;
  const auto tick_at = [&](double share) {
    return static_cast<double>(history.newest()) - 1 + std::lerp(swing.from, swing.to, share);
  };
  const double lag = wield.lag_seconds * tick_rate;

  // Quarters are close enough to measure an arc by.
  double fastest = 0;
  std::optional<Blade> last;
  for (const double share : {0.0, 0.25, 0.5, 0.75, 1.0}) {
    const std::optional<Blade> blade = BladeAt(history, tick_at(share), holder, wield);
    if (blade && last)
      fastest = std::max(
          {fastest, 4 * glm::distance(blade->front(), last->front()), 4 * glm::distance(blade->back(), last->back())});
    last = blade;
  }
  // The blade stays within its length, and the way that it goes, of where its hilt ends up.
  const Blade end = last.value_or(Blade());
  const double reach = glm::distance(end.front(), end.back()) + fastest + wield.radius;
  const double victims =
      (swing.to - swing.from) *
      (kLimbMetresASecond / tick_rate + Past::At(history, tick_at(0.5) - lag).LongestStepNear(end.front(), reach));
  const double steps =
      std::clamp(std::ceil((fastest + victims) / (kLongestStride + 2 * wield.radius)), 1.0, kMostSteps);

  HitFilter filter = wield.filter;
  filter.ignore.insert(filter.ignore.end(), {swing.attacker, holder});
  std::unordered_set<CharacterId> struck(weapon.struck.begin(), weapon.struck.end());
  for (int step = swing.is_new ? 0 : 1; step <= steps && may_go_on(0); ++step) {
    const std::optional<Blade> blade = BladeAt(history, tick_at(step / steps), holder, wield);
    if (!blade) continue;
    const Overlap edge{blade->front(), wield.radius, blade->back()};
    const Past past = Past::At(history, tick_at(step / steps) - lag);
    for (Hit& hit : past.Find(edge, filter, may_go_on).value_or(std::vector<Hit>())) {
      if (!struck.insert(hit.character).second) continue;
      weapon.struck.push_back(hit.character);
      const glm::dvec3 axis = blade->back() - blade->front();
      hit.distance = glm::length(axis) > 0 ? std::clamp(glm::dot(hit.point - blade->front(), glm::normalize(axis)), 0.0,
                                                        glm::length(axis))
                                           : 0;
      strikes.push_back({swing.attacker, wield.name, std::lerp(swing.from, swing.to, step / steps), std::move(hit)});
    }
  }
  return !has_run_out;
}

}  // namespace posecast
