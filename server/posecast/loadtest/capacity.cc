#include "posecast/loadtest/capacity.h"

#include <cmath>
#include <optional>

#include <fmt/core.h>

namespace posecast::loadtest {
namespace {

constexpr size_t kMostTrials = 16;
constexpr double kCloseEnough = 1.1;

Scenario Scaled(Scenario scenario, Growth growth, double times) {
  const auto scale = [times](int& count, double most) {
    if (count > 0) count = static_cast<int>(std::lround(std::clamp(count * times, 1.0, most)));
  };
  if (growth == Growth::kWorlds) scale(scenario.worlds, Scenario::kMostWorlds);
  if (growth == Growth::kCharacters || growth == Growth::kCharactersAndSubscribers)
    scale(scenario.characters, Scenario::kMostCharacters);
  if (growth == Growth::kSubscribers || growth == Growth::kCharactersAndSubscribers)
    scale(scenario.subscribers, Scenario::kMostSubscribers);
  return scenario;
}

Trial Sum(const Scenario& scenario, const absl::StatusOr<Report>& report) {
  Trial trial{scenario.worlds, scenario.characters, scenario.subscribers};
  if (!report.ok()) {
    trial.failure = "to start: " + std::string(report.status().message());
    return trial;
  }
  trial.has_passed = report->has_passed();
  trial.is_generator_limited = report->is_generator_limited;
  for (const auto& [threshold, measured, is_met] : report->verdicts) {
    if (!is_met) trial.failure += fmt::format("{}{} with {}", trial.failure.empty() ? "" : ", ", threshold, measured);
  }
  return trial;
}

}  // namespace

absl::StatusOr<Report> FindCapacity(const Scenario& start, Growth growth,
                                    const std::function<absl::StatusOr<Report>(const Scenario&)>& run,
                                    const std::function<void(const Trial&)>& tell) {
  std::vector<Trial> trials;
  absl::StatusOr<Report> best;
  std::string conclusion = "No load that was tried met the thresholds.";
  double passes = 0;
  double fails = INFINITY;
  bool is_generator_limited = false;
  bool is_stopped = false;
  for (double times = 1; trials.size() < kMostTrials && fails > kCloseEnough * passes;) {
    const Scenario scenario = Scaled(start, growth, times);
    if (std::ranges::any_of(trials, [&](const Trial& trial) {
          return std::tie(trial.worlds, trial.characters, trial.subscribers) ==
                 std::tie(scenario.worlds, scenario.characters, scenario.subscribers);
        }))
      break;
    absl::StatusOr<Report> report = run(scenario);
    // Any other failure of the first is not the load's doing.
    if (!report.ok() && trials.empty() && !absl::IsResourceExhausted(report.status())) return report;
    is_stopped = report.ok() ? report->is_cut_short : absl::IsCancelled(report.status());
    if (is_stopped) {
      if (passes == 0) best = std::move(report);
      break;
    }
    const Trial& trial = trials.emplace_back(Sum(scenario, report));
    tell(trial);
    if (trial.has_passed || passes == 0) best = std::move(report);
    (trial.has_passed ? passes : fails) = times;
    if (trial.has_passed) conclusion = "The largest load that met the thresholds is " + Describe(trial) + '.';
    if (!trial.has_passed) is_generator_limited = trial.is_generator_limited;
    times = passes == 0 ? fails / 2 : (std::isinf(fails) ? 2 * passes : std::sqrt(passes * fails));
  }
  if (!best.ok()) return best;

  if (std::isinf(fails) && passes > 0) conclusion += " No load that was tried failed them.";
  if (is_generator_limited)
    conclusion += " Above that, the generator itself was at its limit, so the server may hold more.";
  if (is_stopped) conclusion += " The search was stopped before its end.";
  best->notes.insert(best->notes.begin(), conclusion);
  best->is_generator_limited |= is_generator_limited;
  best->is_cut_short = is_stopped;
  best->trials = std::move(trials);
  return best;
}

}  // namespace posecast::loadtest
