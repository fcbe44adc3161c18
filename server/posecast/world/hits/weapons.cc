#include "posecast/world/hits/weapons.h"

#include <algorithm>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "posecast/base/assert.h"
#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"
#include "posecast/world/assets/world_assets.h"
#include "posecast/world/characters/character_table.h"
#include "posecast/world/characters/sockets.h"
#include "posecast/world/hits/hit_queries.h"
#include "posecast/world/hits/shot_list.h"
#include "posecast/world/limits.h"
#include "posecast/world/rollback/rollback_event_filter.h"
#include "posecast/world/tick/tick_reporter.h"
#include "posecast/world/tick/world_clock.h"

namespace posecast::world_internal {
namespace {

// Checks that `program`, the wielder's main graph, has the weapon's window, and updates `weapon.had_window`. The window
// may be missing if the graph has a slot, since an attached graph could supply it. But losing the window since the
// previous check is always an error, because that is probably a mistake.
absl::Status CheckOwnWindow(const graph::Program& program, Weapon& weapon) {
  const bool has_window = program.windows.contains(weapon.wield->window);
  const bool had_window = std::exchange(weapon.had_window, has_window);
  if (has_window || (!had_window && !program.slots.empty())) return absl::OkStatus();
  return absl::NotFoundError(
      fmt::format("graph {} has no window {}", Quoted(program.name), Quoted(weapon.wield->window)));
}

}  // namespace

absl::Status CheckWeaponValues(const Wield& wield, const WorldOptions& options) {
  if (wield.window.empty()) return absl::InvalidArgumentError("a weapon needs the name of a 'window'");
  if (!(wield.radius >= 0 && wield.radius <= 1000))
    return absl::InvalidArgumentError("a weapon's 'radius' must be from 0 to 1000 m");
  if (!(wield.lag_seconds >= 0 && wield.lag_seconds <= options.history_seconds))
    return absl::OutOfRangeError(
        fmt::format("'lag_seconds' must be from 0 to the world's history of {:g} s", options.history_seconds));
  return absl::OkStatus();
}

absl::Status Weapons::CheckWield(size_t index, const Wield& wield) const {
  POSECAST_TRY(CheckSockets(index, wield));
  POSECAST_TRY(CheckWeaponValues(wield, options_));
  // The first release did not check names, so its logs may have wrong ones.
  if (replayed_scheme_ != graph::HashScheme::kFirst) POSECAST_TRY(CheckNames(index, wield));

  std::set<std::string_view> names = {wield.name};
  for (const Weapon& weapon : characters_[index].weapons) names.insert(weapon.wield->name);
  for (const Command& waiting : characters_[index].world_commands) {
    if (const auto* other = std::get_if<Wield>(&waiting)) names.insert(other->name);
  }
  if (names.size() <= kMaxWeapons) return absl::OkStatus();
  return absl::ResourceExhaustedError(fmt::format("a character has at most {} weapons", kMaxWeapons));
}

absl::Status Weapons::CheckSockets(size_t index, const Wield& wield) const {
  POSECAST_ASSIGN(const size_t holder, wield.prop != 0 ? characters_.Find(wield.prop) : index);
  const Rig& rig = *characters_[holder].next_program().rig;
  POSECAST_TRY(CheckSocket(rig, wield.from_socket));
  return CheckSocket(rig, wield.to_socket);
}

// A weapon may be wielded before the graph that swings it is attached, so any graph for the skeleton will do.
absl::Status Weapons::CheckNames(size_t index, const Wield& wield) const {
  POSECAST_TRY(hits_.CheckFilter(wield.filter));
  const graph::Program& program = characters_[index].next_program();
  bool has_window = program.windows.contains(wield.window);
  characters_[index].instance.VisitPrograms([&](uint8_t library, const graph::Program& attached) {
    has_window |= library > 0 && library <= graph::kMaxSlots && attached.windows.contains(wield.window);
  });
  if (has_window) return absl::OkStatus();
  const std::set<std::string> windows = assets_.catalog()->WindowsFor(program.rig->skeleton());
  if (windows.contains(wield.window)) return absl::OkStatus();
  return absl::NotFoundError(NoSuch("window", wield.window, windows));
}

void Weapons::PrepareSwings() {
  swings_.clear();
  for (const CharacterId id : characters_.needs_extra_work()) PrepareSwingsOf(characters_.IndexOf(id));
}

// A weapon's sockets, window or hitbox groups can disappear in a reload or a change of graph, or when its prop leaves.
// That is reported on the tick that it happens, and again at the start of each swing.
void Weapons::PrepareSwingsOf(size_t index) {
  LiveCharacter& attacker = characters_[index];
  const CharacterId id = characters_.id_at(index);
  const size_t first = swings_.size();
  FindSwings(id, attacker, attacker.window_edges, swings_);
  attacker.window_edges.clear();

  for (size_t i = 0; i < attacker.weapons.size(); ++i) {
    Weapon& weapon = attacker.weapons[i];
    const std::optional<size_t> holder = weapon.wield->prop != 0 ? characters_.FindAppeared(weapon.wield->prop) : index;
    const std::array programs = {&attacker.instance.program(),
                                 holder ? &characters_[*holder].instance.program() : nullptr};
    bool needs_check = std::exchange(weapon.checked_for, programs) != programs;
    for (Swing& swing : std::span(swings_).subspan(first)) {
      if (swing.weapon != i) continue;
      needs_check |= swing.is_new;
      swing.is_swept = !attacker.is_limp() && holder && !characters_[*holder].is_limp();
      if (holder) swing.scale = characters_[*holder].instance.scale();
      if (swing.is_swept) SkipIfBeforeHistory(*weapon.wield, swing);
    }
    if (!needs_check) continue;

    absl::Status status = CheckSockets(index, *weapon.wield);
    if (status.ok()) status = CheckNames(index, *weapon.wield);
    status.Update(CheckOwnWindow(attacker.instance.program(), weapon));
    if (status.ok()) continue;
    reporter_.AddFailure(id, {status.code(), fmt::format("weapon {} cannot strike: {}", Quoted(weapon.wield->name),
                                                         std::string(status.message()))});
  }
}

// This can happen to a weapon with a lag, after a restore has shortened the history.
void Weapons::SkipIfBeforeHistory(const Wield& wield, Swing& swing) {
  const double tick = static_cast<double>(clock_.tick() - 1) + swing.from - wield.lag_seconds * clock_.tick_rate();
  const bool has_logged_strikes = replayed_scheme_ >= graph::HashScheme::kWithWeapons;
  if (history_.oldest() == 0 || tick >= static_cast<double>(history_.oldest()) - 1e-9 || has_logged_strikes) return;
  swing.is_swept = false;
  filter_.KeepStrikesOf(swing.attacker);
  reporter_.AddFailure(swing.attacker,
                       absl::OutOfRangeError(fmt::format(
                           "weapon {} was not swept: it looks back to tick {:g}, and the history starts at {}",
                           Quoted(wield.name), tick, history_.oldest())));
}

const SwingStrikes& Weapons::SweepSwings(const std::optional<SwingStrikes>& logged) {
  POSECAST_ASSERT(history_.newest() == clock_.tick());
  POSECAST_ASSERT(!logged || logged->strikes.size() == logged->swing_indices.size());
  std::vector<Strike>& strikes = strikes_.strikes;
  strikes.clear();
  strikes_.swing_indices.clear();
  const SwingWorld world{history_, obstacles_, clock_.tick_rate()};
  size_t tests_left = kMaxSweepTests;
  for (size_t i = 0; i < swings_.size(); ++i) {
    const Swing& swing = swings_[i];
    Weapon& weapon = characters_.WithId(swing.attacker).weapons[swing.weapon];
    if (swing.is_new) weapon.struck.clear();
    if (logged) {
      for (size_t next = strikes.size(); next < logged->strikes.size() && logged->swing_indices[next] == i; ++next)
        weapon.struck.push_back(strikes.emplace_back(logged->strikes[next]).hit.character);
    } else if (swing.is_swept && !SweepBlade(world, swing, weapon, tests_left, strikes)) {
      reporter_.AddFailure(swing.attacker,
                           absl::ResourceExhaustedError(fmt::format(
                               "weapon {} was not swept to the end: a tick's weapons may make {} tests in all",
                               Quoted(weapon.wield->name), kMaxSweepTests)));
    }
    if (swing.is_swept && hits_.shots().is_wanted())
      hits_.shots().Add(
          DescribeSwing(world, swing, *weapon.wield, std::span(strikes).subspan(strikes_.swing_indices.size())));
    strikes_.swing_indices.resize(strikes.size(), i);
  }
  if (tests_left == 0) reporter_.SortFailures();
  return strikes_;
}

}  // namespace posecast::world_internal
