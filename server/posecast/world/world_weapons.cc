// A world's weapons: checking what they name, and sweeping them while their windows are open.
#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"
#include "posecast/world/world.h"

namespace posecast {
namespace {

// Another graph may have the weapon's window, but only a slot can bring that graph in. And a graph that has just lost
// the window is likelier a mistake than a plan.
absl::Status CheckOwnWindow(const graph::Program& program, Weapon& weapon) {
  const bool has_window = program.windows.contains(weapon.wield->window);
  const bool had_window = std::exchange(weapon.had_window, has_window);
  if (has_window || (!had_window && !program.slots.empty())) return absl::OkStatus();
  return absl::NotFoundError(
      fmt::format("graph {} has no window {}", Quoted(program.name), Quoted(weapon.wield->window)));
}

}  // namespace

absl::Status World::CheckBlade(const Wield& wield) const {
  if (wield.window.empty()) return absl::InvalidArgumentError("a weapon needs the name of a 'window'");
  if (!(wield.radius >= 0 && wield.radius <= 1000))
    return absl::InvalidArgumentError("a weapon's 'radius' must be from 0 to 1000 m");
  if (!(wield.lag_seconds >= 0 && wield.lag_seconds <= options_.history_seconds))
    return absl::OutOfRangeError(
        fmt::format("'lag_seconds' must be from 0 to the world's history of {:g} s", options_.history_seconds));
  return absl::OkStatus();
}

absl::Status World::CheckWield(size_t index, const Wield& wield) const {
  POSECAST_TRY(CheckWeaponSockets(index, wield));
  POSECAST_TRY(CheckBlade(wield));
  // The first release took any names, so its logs may have wrong ones.
  if (replayed_scheme_ != graph::HashScheme::kFirst) POSECAST_TRY(CheckWeaponNames(index, wield));

  std::set<std::string_view> names = {wield.name};
  for (const Weapon& weapon : characters_[index].weapons) names.insert(weapon.wield->name);
  for (const Command& chore : characters_[index].chores) {
    if (const auto* other = std::get_if<Wield>(&chore)) names.insert(other->name);
  }
  if (names.size() <= kMaxWeapons) return absl::OkStatus();
  return absl::ResourceExhaustedError(fmt::format("a character has at most {} weapons", kMaxWeapons));
}

absl::Status World::CheckWeaponSockets(size_t index, const Wield& wield) const {
  POSECAST_ASSIGN(const size_t holder, wield.prop != 0 ? Find(wield.prop) : index);
  POSECAST_TRY(CheckSocket(*NextProgram(holder).rig, wield.from_socket));
  return CheckSocket(*NextProgram(holder).rig, wield.to_socket);
}

// A weapon may be wielded before the graph that swings it is attached, so any graph for the skeleton will do.
absl::Status World::CheckWeaponNames(size_t index, const Wield& wield) const {
  POSECAST_TRY(CheckHitboxGroups(wield.filter));
  const graph::Program& program = NextProgram(index);
  bool has_window = program.windows.contains(wield.window);
  characters_[index].instance.VisitPrograms([&](uint8_t library, const graph::Program& attached) {
    has_window |= library > 0 && library <= graph::kMaxSlots && attached.windows.contains(wield.window);
  });
  if (has_window) return absl::OkStatus();
  const std::set<std::string> windows = catalog_->WindowsFor(program.rig->skeleton());
  if (windows.contains(wield.window)) return absl::OkStatus();
  return absl::NotFoundError(NoSuch("window", wield.window, windows));
}

// A character whose files are gone plays on with a rig that the catalog no longer has.
absl::Status World::CheckHitboxGroups(const HitFilter& filter) const {
  for (const std::string& group : filter.hitbox_groups) {
    const auto has_group = [&](const Character& character) {
      return std::ranges::count(character.rig().info.hitboxes, group, &Hitbox::group) > 0;
    };
    if (catalog_->HasHitboxGroup(group) || std::ranges::any_of(characters_, has_group)) continue;
    std::set<std::string> groups = catalog_->HitboxGroups();
    groups.erase("");
    return absl::NotFoundError(NoSuch("hitbox group", group, groups));
  }
  return absl::OkStatus();
}

// A weapon can lose what it names to a reload or a change of graph, or when its prop leaves. That is reported on the
// tick that it happens, and again at the start of each swing.
void World::PrepareSwings(size_t index) {
  Character& attacker = characters_[index];
  const size_t first = swings_.size();
  FindSwings(ids_[index], attacker, attacker.window_edges, swings_);
  attacker.window_edges.clear();

  for (size_t i = 0; i < attacker.weapons.size(); ++i) {
    Weapon& weapon = attacker.weapons[i];
    const std::optional<size_t> holder = weapon.wield->prop != 0 ? PlaceOf(weapon.wield->prop) : index;
    const std::array programs = {&attacker.instance.program(),
                                 holder ? &characters_[*holder].instance.program() : nullptr};
    bool needs_check = std::exchange(weapon.checked_for, programs) != programs;
    for (Swing& swing : std::span(swings_).subspan(first)) {
      if (swing.weapon != i) continue;
      needs_check |= swing.is_new;
      swing.is_swept = !attacker.is_limp() && holder && !characters_[*holder].is_limp();
      if (swing.is_swept) SkipIfBeforeHistory(swing);
    }
    if (!needs_check) continue;

    absl::Status status = CheckWeaponSockets(index, *weapon.wield);
    if (status.ok()) status = CheckWeaponNames(index, *weapon.wield);
    status.Update(CheckOwnWindow(attacker.instance.program(), weapon));
    if (status.ok()) continue;
    report_.failures.push_back({ids_[index],
                                {status.code(), fmt::format("weapon {} cannot strike: {}", Quoted(weapon.wield->name),
                                                            std::string(status.message()))}});
  }
}

// After a restore, the victims of a weapon that lags may be further back than the history goes.
void World::SkipIfBeforeHistory(Swing& swing) {
  const Wield& wield = *character(swing.attacker).weapons[swing.weapon].wield;
  const double tick = static_cast<double>(tick_ - 1) + swing.from - wield.lag_seconds * tick_rate();
  const bool has_logged_strikes = replayed_scheme_ >= graph::HashScheme::kWithWeapons;
  if (history_.oldest() == 0 || tick >= static_cast<double>(history_.oldest()) - 1e-9 || has_logged_strikes) return;
  swing.is_swept = false;
  deliveries_.Uphold(swing.attacker);
  report_.failures.push_back(
      {swing.attacker, absl::OutOfRangeError(fmt::format(
                           "weapon {} was not swept: it looks back to tick {:g}, and the history starts at {}",
                           Quoted(wield.name), tick, history_.oldest()))});
}

std::vector<size_t> World::SweepSwings(const Derived& logged) {
  std::vector<size_t> swing_of_strike;
  size_t tests_left = kMaxSweepTests;
  for (size_t i = 0; i < swings_.size(); ++i) {
    const Swing& swing = swings_[i];
    Weapon& weapon = characters_[IndexOf(swing.attacker)].weapons[swing.weapon];
    if (swing.is_new) weapon.struck.clear();
    if (logged.strikes) {
      for (size_t next = report_.strikes.size(); next < logged.strikes->size() && (*logged.strikes)[next].first == i;
           ++next)
        weapon.struck.push_back(report_.strikes.emplace_back((*logged.strikes)[next].second).hit.character);
    } else if (swing.is_swept && !Sweep(history_, tick_rate(), swing, weapon, tests_left, report_.strikes)) {
      report_.failures.push_back(
          {swing.attacker, absl::ResourceExhaustedError(fmt::format(
                               "weapon {} was not swept to the end: a tick's weapons may make {} tests in all",
                               Quoted(weapon.wield->name), kMaxSweepTests))});
    }
    swing_of_strike.resize(report_.strikes.size(), i);
  }
  if (tests_left == 0) std::ranges::stable_sort(report_.failures, {}, &Failure::character);
  return swing_of_strike;
}

}  // namespace posecast
