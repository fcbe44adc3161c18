#include "posecast/loadtest/capacity.h"

#include <cmath>
#include <optional>

#include <absl/strings/str_join.h>
#include <fmt/core.h>

namespace posecast::loadtest {
namespace {

constexpr size_t kMostTrials = 16;
// The search ends once the smallest failing load is within this factor of the largest passing one.
constexpr double kCloseEnough = 1.1;

// Returns the scenario with the counts that `growth` names multiplied by `factor`, within their limits.
Scenario Scaled(Scenario scenario, Growth growth, double factor) {
  const auto scale = [factor](int& count, double most) {
    if (count > 0) count = static_cast<int>(std::lround(std::clamp(count * factor, 1.0, most)));
  };
  if (growth == Growth::kWorlds) scale(scenario.worlds, Scenario::kMostWorlds);
  if (growth == Growth::kCharacters || growth == Growth::kCharactersAndSubscribers)
    scale(scenario.characters, Scenario::kMostCharacters);
  if (growth == Growth::kSubscribers || growth == Growth::kCharactersAndSubscribers)
    scale(scenario.subscribers, Scenario::kMostSubscribers);
  return scenario;
}

// Summarizes a run's report, or its failure to start, as one Trial of the search.
Trial SummarizeTrial(const Scenario& scenario, const absl::StatusOr<Report>& report) {
  Trial trial{scenario.worlds, scenario.characters, scenario.subscribers};
  if (!report.ok()) {
    trial.failure = "to start: " + std::string(report.status().message());
    return trial;
  }
  trial.has_passed = report->has_passed();
  trial.is_generator_limited = report->is_generator_limited;
  std::vector<std::string> unmet;
  for (const auto& [threshold, measured, is_met] : report->verdicts) {
    if (!is_met) unmet.push_back(fmt::format("{} with {}", threshold, measured));
  }
  trial.failure = absl::StrJoin(unmet, ", ");
  return trial;
}

}  // namespace

absl::StatusOr<Report> FindCapacity(const Scenario& start, Growth growth,
                                    const std::function<absl::StatusOr<Report>(const Scenario&)>& run,
                                    const std::function<void(const Trial&)>& on_trial) {
  std::vector<Trial> trials;
  absl::StatusOr<Report> best;
  std::string conclusion = "No load that was tried met the thresholds.";
  double largest_passed = 0;
  double smallest_failed = INFINITY;
  bool is_generator_limited = false;
  bool is_stopped = false;
  for (double factor = 1; trials.size() < kMostTrials && smallest_failed > kCloseEnough * largest_passed;) {
    const Scenario scenario = Scaled(start, growth, factor);
    if (std::ranges::any_of(trials, [&](const Trial& trial) {
          return std::tie(trial.worlds, trial.characters, trial.subscribers) ==
                 std::tie(scenario.worlds, scenario.characters, scenario.subscribers);
        }))
      break;
    absl::StatusOr<Report> report = run(scenario);
    // If the first run cannot start for any reason but a lack of resources, a smaller load would not help.
    if (!report.ok() && trials.empty() && !absl::IsResourceExhausted(report.status())) return report;
    is_stopped = report.ok() ? report->is_cut_short : absl::IsCancelled(report.status());
    if (is_stopped) {
      if (largest_passed == 0) best = std::move(report);
      break;
    }
    const Trial& trial = trials.emplace_back(SummarizeTrial(scenario, report));
    on_trial(trial);
    if (trial.has_passed || largest_passed == 0) best = std::move(report);
    (trial.has_passed ? largest_passed : smallest_failed) = factor;
    if (trial.has_passed) conclusion = "The largest load that met the thresholds is " + DescribeLoad(trial) + '.';
    if (!trial.has_passed) is_generator_limited = trial.is_generator_limited;
    factor = largest_passed == 0
                 ? smallest_failed / 2
                 : (std::isinf(smallest_failed) ? 2 * largest_passed : std::sqrt(largest_passed * smallest_failed));
  }
  if (!best.ok()) return best;

  if (std::isinf(smallest_failed) && largest_passed > 0) conclusion += " No load that was tried failed them.";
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
