#include "posecast/world/hits/swing.h"

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "posecast/graph/instance/queries.h"
#include "posecast/world/hits/explanations.h"
#include "posecast/world/hits/hit_queries.h"

namespace posecast::world_internal {
namespace {

// Between two tested positions, a blade and its victim approach each other by at most this many metres plus the blade's
// thickness. It is less than the width of a wrist.
constexpr double kLongestGap = 0.04;
// The most positions that one swing is tested at in a tick.
constexpr double kMostSamples = 512;
// How fast a victim's limbs are assumed to move, in addition to the movement of its placement.
constexpr double kLimbMetresASecond = 4;

glm::dvec3 TipOf(const Overlap& blade) { return blade.end.value_or(blade.centre); }

// The path of a blade through one swing, as a row of positions that are close enough together that nobody can slip
// between them.
class BladePath {
 public:
  // Receives one position of the blade, and its time as a fraction of the tick.
  using Visitor = absl::FunctionRef<void(const Probe& probe, double fraction)>;

  BladePath(const SwingWorld& world, const Swing& swing, const Wield& wield)
      : world_(world),
        swing_(swing),
        wield_(wield),
        holder_(wield.prop != 0 ? wield.prop : swing.attacker),
        radius_(wield.radius * swing.scale),
        filter_(wield.filter) {
    filter_.ignore.insert(filter_.ignore.end(), {swing.attacker, holder_});
  }

  // Returns the blade at `share` of the way through the swing, or nothing if its holder or either socket was missing.
  std::optional<Overlap> BladeAt(double share) const {
    PosedCharacter posed;
    if (!RewindView::AtTick(world_.history, TickAt(share)).Pose(holder_, posed)) return std::nullopt;
    const Socket* from = posed.rig->FindSocket(wield_.from_socket);
    const Socket* to = posed.rig->FindSocket(wield_.to_socket);
    if (from == nullptr || to == nullptr) return std::nullopt;
    return Overlap{posed.SocketInWorld(*from).position, radius_, posed.SocketInWorld(*to).position};
  }

  // Visits each position in turn. `should_continue` is asked before each.
  void Visit(RewindView::ShouldContinue should_continue, Visitor visit) const {
    const double steps = CountSteps();
    for (int step = swing_.is_new ? 0 : 1; step <= steps && should_continue(0); ++step) {
      const double share = step / steps;
      const std::optional<Overlap> blade = BladeAt(share);
      if (!blade) continue;
      const RewindView victims = VictimsAt(share);
      glm::dvec3 wielder = AttackerAt(share);
      wielder.y = blade->centre.y;
      visit({victims, world_.obstacles, filter_, *blade, wielder}, std::lerp(swing_.from, swing_.to, share));
    }
  }

 private:
  double TickAt(double share) const {
    return static_cast<double>(world_.history.newest()) - 1 + std::lerp(swing_.from, swing_.to, share);
  }
  RewindView VictimsAt(double share) const {
    return RewindView::AtTick(world_.history, TickAt(share) - wield_.lag_seconds * world_.tick_rate);
  }

  // Returns the attacker's position. Only the test for obstacles uses it, so it is the origin if there is no such test.
  glm::dvec3 AttackerAt(double share) const {
    PosedCharacter posed;
    if (filter_.blocked_by_obstacles) RewindView::AtTick(world_.history, TickAt(share)).Pose(swing_.attacker, posed);
    return posed.placement.position;
  }

  // Returns how many steps the swing must be divided into.
  double CountSteps() const {
    // Estimates how far the blade's faster end travels in the swing. Quarters of an arc are straight enough to measure.
    double blade_travel = 0;
    std::optional<Overlap> last;
    for (const double share : {0.0, 0.25, 0.5, 0.75, 1.0}) {
      const std::optional<Overlap> blade = BladeAt(share);
      if (blade && last)
        blade_travel = std::max({blade_travel, 4 * glm::distance(blade->centre, last->centre),
                                 4 * glm::distance(TipOf(*blade), TipOf(*last))});
      last = blade;
    }
    // All of the swing is within `reach` of where the hilt ends up: the blade's length, plus how far it travels.
    const Overlap end = last.value_or(Overlap());
    const double reach = glm::distance(end.centre, TipOf(end)) + blade_travel + radius_;
    const double victim_travel = (swing_.to - swing_.from) * (kLimbMetresASecond / world_.tick_rate +
                                                              VictimsAt(0.5).LongestMoveNear(end.centre, reach));
    return std::clamp(std::ceil((blade_travel + victim_travel) / (kLongestGap + 2 * radius_)), 1.0, kMostSamples);
  }

  const SwingWorld& world_;
  const Swing& swing_;
  const Wield& wield_;
  CharacterId holder_;
  double radius_;
  HitFilter filter_;
};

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

bool SweepBlade(const SwingWorld& world, const Swing& swing, Weapon& weapon, size_t& tests_left,
                std::vector<Strike>& strikes) {
  bool has_run_out = false;
  const auto should_continue = [&](size_t /*hits*/) {
    has_run_out = tests_left == 0;
    tests_left -= has_run_out ? 0 : 1;
    return !has_run_out;
  };
  if (!should_continue(0)) return false;

  std::unordered_set<CharacterId> struck(weapon.struck.begin(), weapon.struck.end());
  BladePath(world, swing, *weapon.wield).Visit(should_continue, [&](const Probe& probe, double fraction) {
    const auto& blade = std::get<Overlap>(probe.shape);
    const glm::dvec3 axis = TipOf(blade) - blade.centre;
    for (Hit& hit : probe.Find(should_continue).value_or(std::vector<Hit>())) {
      if (!struck.insert(hit.character).second) continue;
      weapon.struck.push_back(hit.character);
      hit.distance = glm::length(axis) > 0
                         ? std::clamp(glm::dot(hit.point - blade.centre, glm::normalize(axis)), 0.0, glm::length(axis))
                         : 0;
      strikes.push_back({swing.attacker, weapon.wield->name, fraction, std::move(hit)});
    }
  });
  return !has_run_out;
}

Shot DescribeSwing(const SwingWorld& world, const Swing& swing, const Wield& wield, std::span<const Strike> strikes) {
  Shot shot{.attacker = swing.attacker, .weapon = wield.name};
  std::ranges::transform(strikes, std::back_inserter(shot.hits), &Strike::hit);
  const BladePath path(world, swing, wield);
  for (const double share : {0.0, 0.25, 0.5, 0.75, 1.0}) {
    if (const std::optional<Overlap> blade = path.BladeAt(share))
      shot.blade.insert(shot.blade.end(), {blade->centre, TipOf(*blade)});
  }
  path.Visit(HitQueries::NeverStop, [&](const Probe& probe, double /*fraction*/) {
    if (shot.explanation.reason == HitExplanation::Reason::kHit) return;
    const std::vector<Hit> hits = probe.Find(HitQueries::NeverStop).value_or(std::vector<Hit>());
    HitExplanation explanation = ExplainProbe(probe, hits, HitQueries::NeverStop);
    if (!shot.explanation.text.empty() && !SaysMore(explanation, shot.explanation)) return;
    shot.hitboxes = HitboxesFor(explanation, probe.view);
    shot.explanation = std::move(explanation);
  });
  return shot;
}

}  // namespace posecast::world_internal
