#include "posecast/cli/replay_listing.h"

#include <absl/strings/str_join.h>
#include <fmt/core.h>

#include "posecast/diagnostics/names.h"
#include "posecast/world/hits/explanations.h"

namespace posecast::cli {
namespace {

void PrintLine(uint64_t tick, std::string_view kind, const std::string& text) {
  fmt::print("{:>6}  {:<6}  {}\n", tick, kind, text);
}

std::string PointText(const glm::dvec3& point) {
  // Adding 0 turns a negative zero into a plain one.
  const glm::dvec3 rounded = glm::round(point * 100.0) / 100.0 + 0.0;
  return fmt::format("({:.2f}, {:.2f}, {:.2f})", rounded.x, rounded.y, rounded.z);
}

// Returns the victim's states and windows in brackets, or nothing if it has neither.
std::string VictimText(const std::optional<Hit>& hit) {
  if (!hit) return "";
  std::vector<std::string> parts;
  parts.reserve(hit->states.size() + hit->windows.size());
  for (const auto& [machine, state] : hit->states)
    parts.push_back(fmt::format("in {}/{}", Printable(machine), Printable(state)));
  for (const std::string& window : hit->windows) parts.push_back(Printable(window) + " open");
  return parts.empty() ? "" : " [" + absl::StrJoin(parts, ", ") + "]";
}

std::string QueryText(const HitQuery& query) {
  const auto* ray = std::get_if<Ray>(&query.shape);
  std::string text = ray != nullptr ? fmt::format("ray from {} along {}", PointText(ray->origin),
                                                  PointText(glm::normalize(ray->direction)))
                                    : "overlap at " + PointText(std::get<Overlap>(query.shape).centre);
  if (const auto* moment = std::get_if<Moment>(&query.when))
    return text + fmt::format(", at tick {:.2f}", moment->tick());
  const double ago = std::get<SecondsAgo>(query.when).seconds;
  return ago > 0 ? text + fmt::format(", {:g} s ago", ago) : text;
}

void PrintQuery(const Shot& shot) {
  if (!shot.query) return;
  const std::string others = shot.hits.size() > 1 ? fmt::format(", and {} more", shot.hits.size() - 1) : "";
  PrintLine(shot.tick, "query",
            fmt::format("{}: {}{}{}", QueryText(*shot.query), shot.explanation.text, VictimText(shot.explanation.hit),
                        others));
}

void PrintEvent(const Event& event) {
  const std::string_view phase =
      event.phase == EventPhase::kPoint ? "" : (event.phase == EventPhase::kBegin ? " begins" : " ends");
  PrintLine(event.tick, "event", fmt::format("character {}: {}{}", event.character, Printable(event.name), phase));
}

}  // namespace

void ReplayListing::PrintTick(const TickReport& report) {
  for (const Shot& shot : shots_) {
    if (shot.tick != report.tick) PrintQuery(shot);
    if (shot.query) continue;
    const auto [swing, is_new] = swings_.try_emplace({shot.attacker, shot.weapon}, shot);
    swing->second.tick = shot.tick;
    if (!shot.hits.empty()) swing->second.hits = shot.hits;
    if (world_internal::SaysMore(shot.explanation, swing->second.explanation))
      swing->second.explanation = shot.explanation;
  }
  PrintEndedSwings(report.tick);
  for (const Event& event : report.events) PrintEvent(event);
  for (const auto& [attacker, weapon, fraction, hit] : report.strikes) {
    PrintLine(report.tick, "strike",
              fmt::format("character {}'s {} hit hitbox {} of character {}{}", attacker, Quoted(weapon),
                          Quoted(hit.hitbox), hit.character, VictimText(hit)));
  }
  for (const Shot& shot : std::exchange(shots_, {})) {
    if (shot.tick == report.tick) PrintQuery(shot);
  }
}

void ReplayListing::PrintEndedSwings(uint64_t tick) {
  std::erase_if(swings_, [&](const auto& entry) {
    const Shot& swing = entry.second;
    if (swing.tick != tick && swing.hits.empty()) {
      PrintLine(swing.tick, "swing",
                fmt::format("character {}'s {} struck nobody: {}{}", swing.attacker, Quoted(swing.weapon),
                            swing.explanation.text, VictimText(swing.explanation.hit)));
    }
    return swing.tick != tick;
  });
}

}  // namespace posecast::cli
