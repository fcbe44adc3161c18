// Writes a load test's progress, its report and the comparison of two reports as text for a terminal.
#include <fmt/core.h>

#include "posecast/diagnostics/names.h"
#include "posecast/loadtest/report/report.h"

namespace posecast::loadtest {
namespace {

constexpr size_t kLineWidth = 86;
constexpr std::string_view kProgressColumns = "{:>5} {:>10} {:>8} {:>10} {:>10} {:>10} {:>7} {:>7} {:>7} {:>7}\n";

// Returns the relative change, as in "+25.0%". Returns an empty string if there is none, or a value is missing.
std::string Change(std::optional<double> before, std::optional<double> after) {
  if (!before || !after || *before == *after) return "";
  return *before == 0 ? "from 0" : fmt::format("{:+.1f}%", 100 * (*after / *before - 1));
}

// Returns the scenario's settings as "name: value" pairs, wrapped to the width of the table.
std::string ScenarioLines(const Report& report) {
  std::string text;
  size_t width = 0;
  for (const auto& [name, value] : report.scenario) {
    const std::string part = fmt::format("{}: {}", name, Printable(value));
    if (width + part.size() > kLineWidth) width = 0;
    if (!text.empty()) text += width == 0 ? ",\n" : ", ";
    text += part;
    width += part.size() + 2;
  }
  return text + '\n';
}

}  // namespace

std::string ProgressHeading() {
  return fmt::format(kProgressColumns, "time", "characters", "clients", "tick p99", "age p99", "delay p99", "late",
                     "shed", "cores", "errors");
}

std::string ProgressLine(const Figures& second) {
  const auto cell = [&](std::string_view name, Unit unit) { return FormatValue(FindFigure(second, name), unit); };
  return fmt::format(kProgressColumns, cell("time", Unit::kCount) + " s", cell("characters", Unit::kCount),
                     cell("subscribers", Unit::kCount), cell("tick_time.p99", Unit::kSeconds),
                     cell("frame_age.p99", Unit::kSeconds), cell("command_delay.p99", Unit::kSeconds),
                     cell("late_ticks", Unit::kPercent), cell("shed_ticks", Unit::kPercent),
                     cell("server_cpu.mean", Unit::kCores), cell("errors", Unit::kCount));
}

std::string DescribeLoad(const Trial& trial) {
  return fmt::format("{} world{} of {} characters and {} subscribers", trial.worlds, trial.worlds == 1 ? "" : "s",
                     trial.characters, trial.subscribers);
}

std::string TrialLine(const Trial& trial) {
  return fmt::format("{}: {}{}", DescribeLoad(trial),
                     trial.has_passed ? "passed" : "failed " + Printable(trial.failure),
                     trial.is_generator_limited ? " (the generator was at its limit)" : "");
}

std::string ToTable(const Report& report) {
  std::string text = ScenarioLines(report) + fmt::format("\n{:16}", "");
  for (const std::string_view statistic : kStatistics) text += fmt::format("{:>12}", statistic);
  text += '\n';
  for (const MetricInfo& metric : kMetrics) {
    if (!metric.has_percentiles()) {
      text += fmt::format("{:16}{:>12}  {}\n", metric.name,
                          FormatValue(FindFigure(report.figures, metric.name), metric.unit), metric.meaning);
    } else if (FindFigure(report.figures, metric.name, "max")) {
      text += fmt::format("{:16}", metric.name);
      for (const std::string_view statistic : kStatistics)
        text += fmt::format("{:>12}", FormatValue(FindFigure(report.figures, metric.name, statistic), metric.unit));
      text += '\n';
    }
  }
  text += '\n';
  for (const Verdict& verdict : report.verdicts)
    text += fmt::format("{:7}{:32}{}\n", verdict.is_met ? "met" : "FAILED", verdict.threshold, verdict.measured);
  if (!report.trials.empty()) text += '\n';
  for (const Trial& trial : report.trials) text += TrialLine(trial) + '\n';
  for (const std::string& note : report.notes) text += '\n' + Printable(note) + '\n';
  return text;
}

std::string CompareReports(const Report& before, const Report& after) {
  constexpr std::string_view kColumns = "{:22}{:>14}{:>14}{:>10}\n";
  std::string text = fmt::format(kColumns, "", "before", "after", "change");
  for (const auto& [name, value] : before.scenario) {
    const auto other = std::ranges::find(after.scenario, name, &std::pair<std::string, std::string>::first);
    if (other != after.scenario.end() && other->second != value)
      text += fmt::format(kColumns, Printable(name), ' ' + Printable(value), ' ' + Printable(other->second), "");
  }
  for (const MetricInfo& metric : kMetrics) {
    for (const std::string_view statistic : {"", "p50", "p99", "max"}) {
      const std::optional<double> from = FindFigure(before.figures, metric.name, statistic);
      const std::optional<double> to = FindFigure(after.figures, metric.name, statistic);
      if (!from && !to) continue;
      text += fmt::format(kColumns, fmt::format("{}{}{}", metric.name, statistic.empty() ? "" : ".", statistic),
                          FormatValue(from, metric.unit), FormatValue(to, metric.unit), Change(from, to));
    }
  }
  for (const auto& [name, report] : {std::pair("first", &before), std::pair("second", &after)}) {
    if (report->is_generator_limited) text += fmt::format("\nIn the {}, the generator was at its limit.\n", name);
  }
  return text;
}

}  // namespace posecast::loadtest
