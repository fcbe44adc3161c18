// Writes a load test's report as one HTML page, with its charts as inline SVG.
#include <array>
#include <cmath>

#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include "posecast/diagnostics/names.h"
#include "posecast/loadtest/report/report.h"

namespace posecast::loadtest {
namespace {

// The start of the page, with its style sheet.
constexpr std::string_view kPageHead = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Posecast load test</title>
<style>
:root { color-scheme: light dark; --ink: #1c2330; --faint: #5f6b7c; --rule: #dde2ea; --paper: #fff;
        --good: #15803d; --bad: #c62828; --line0: #2563eb; --line1: #d9730d; --line2: #7c3aed; }
@media (prefers-color-scheme: dark) {
  :root { --ink: #e4e8ef; --faint: #97a3b4; --rule: #313a48; --paper: #151a22;
          --good: #4ade80; --bad: #f87171; --line0: #6ea8ff; --line1: #ffa94d; --line2: #c4a7ff; }
}
body { font: 15px/1.5 system-ui, sans-serif; color: var(--ink); background: var(--paper);
       max-width: 1180px; margin: 2rem auto; padding: 0 1rem; }
h1 { font-size: 1.6rem; margin: 0 0 .6rem; } h2 { font-size: 1.1rem; margin: 1.8rem 0 .5rem; }
.good { color: var(--good); } .bad { color: var(--bad); } .faint, th { color: var(--faint); font-weight: 400; }
.note { border-left: 3px solid var(--line1); padding: .1rem .8rem; overflow-wrap: anywhere; }
dl { display: flex; flex-wrap: wrap; gap: .3rem 1.5rem; margin: 0; }
dt { color: var(--faint); font-size: .8rem; } dd { margin: 0; overflow-wrap: anywhere; }
.wide { overflow-x: auto; } table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
td, th { padding: .25rem .8rem; border-bottom: 1px solid var(--rule); text-align: right; white-space: nowrap; }
td.faint { white-space: normal; min-width: 16rem; }
td:first-child, .faint { text-align: left; } td:first-child { padding-left: 0; }
.charts { display: grid; grid-template-columns: repeat(auto-fill, minmax(340px, 1fr)); gap: 1rem 1.5rem; }
figure { margin: 0; } figcaption span { font-size: .8rem; margin-left: .6rem; white-space: nowrap; }
svg text { fill: var(--faint); font-size: 11px; } svg line { stroke: var(--rule); }
svg path { fill: none; stroke-width: 2; stroke-linejoin: round; stroke-linecap: round; }
</style>
)";

// A line chart of some measured values (*figures*) over time.
struct Chart {
  std::string_view title;
  Unit unit;
  std::vector<std::pair<std::string, std::string>> lines;  // Each line's label, and the name of its figure.
};

// The edges of the plotted area, in the SVG's coordinates.
constexpr double kPlotLeft = 62;
constexpr double kPlotRight = 362;
constexpr double kPlotTop = 10;
constexpr double kPlotBottom = 150;
constexpr int kGridLines = 4;

// Makes any text safe to put in HTML.
std::string EscapeHtml(const std::string& text) {
  return absl::StrReplaceAll(Printable(text),
                             {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&#39;"}});
}

// Rounds a grid's step up to 1, 2 or 5 times a power of ten.
double RoundStep(double step) {
  const double power = std::pow(10, std::floor(std::log10(step)));
  for (const double times : {1, 2, 5}) {
    if (times * power >= step) return times * power;
  }
  return 10 * power;
}

// Returns the chart as an HTML figure, or an empty string if none of its lines has any value.
std::string DrawChart(const Chart& chart, const std::vector<Figures>& timeline) {
  std::optional<double> highest;
  for (const Figures& second : timeline) {
    for (const auto& [label, figure] : chart.lines) highest = std::max(highest, FindFigure(second, figure));
  }
  if (!highest) return "";
  const bool is_whole = chart.unit == Unit::kCount || *highest == 0;
  const double step = RoundStep(std::max(*highest / kGridLines, is_whole ? 1.0 : 0.0));
  const double seconds = std::max(FindFigure(timeline.back(), "time").value_or(0), 1.0);
  const auto x_of = [&](double time) { return kPlotLeft + (kPlotRight - kPlotLeft) * time / seconds; };
  const auto y_of = [&](double value) { return kPlotBottom - (kPlotBottom - kPlotTop) * value / (step * kGridLines); };

  std::string caption = fmt::format("<b>{}</b>", chart.title);
  std::string svg;
  for (int i = 0; i <= kGridLines; ++i) {
    svg += fmt::format(R"(<line x1="{0}" x2="{1}" y1="{2:.1f}" y2="{2:.1f}"/>)"
                       R"(<text x="{3}" y="{2:.1f}" dy="4" text-anchor="end">{4}</text>)",
                       kPlotLeft, kPlotRight, y_of(i * step), kPlotLeft - 6, FormatValue(i * step, chart.unit));
  }
  const auto time_step = static_cast<int>(RoundStep(std::max(seconds / 6, 1.0)));
  for (int time = 0; time <= seconds; time += time_step)
    svg +=
        fmt::format(R"(<text x="{:.1f}" y="{}" text-anchor="middle">{} s</text>)", x_of(time), kPlotBottom + 16, time);
  for (size_t line = 0; line < chart.lines.size(); ++line) {
    const auto& [label, figure] = chart.lines[line];
    std::string path;
    bool is_joined = false;  // A second without samples leaves a gap in the line.
    for (const Figures& second : timeline) {
      const std::optional<double> value = FindFigure(second, figure);
      if (value)
        path += fmt::format("{}{:.1f} {:.1f}h0", is_joined ? 'L' : 'M', x_of(FindFigure(second, "time").value_or(0)),
                            y_of(*value));
      is_joined = value.has_value();
    }
    svg += fmt::format(R"html(<path d="{}" style="stroke: var(--line{})"/>)html", path, line);
    caption += fmt::format(R"html(<span style="color: var(--line{})">&#9679; {}</span>)html", line, label);
  }
  return fmt::format(
      R"(<figure><figcaption>{}</figcaption><svg viewBox="0 0 376 172" role="img" aria-label="{}">{}</svg></figure>)"
      "\n",
      caption, chart.title, svg);
}

// Returns the page's section of charts, which plot the test second by second.
std::string Charts(const std::vector<Figures>& timeline) {
  const auto percentiles = [](std::string_view title, Unit unit, const std::string& name) {
    return Chart{title, unit, {{"p50", name + ".p50"}, {"p99", name + ".p99"}}};
  };
  std::string html;
  for (const Chart& chart : {
           percentiles("Tick time", Unit::kSeconds, "tick_time"),
           percentiles("Frame age", Unit::kSeconds, "frame_age"),
           percentiles("Command to frame", Unit::kSeconds, "command_delay"),
           percentiles("Gap between frames", Unit::kSeconds, "frame_gap"),
           Chart{"Given up",
                 Unit::kPercent,
                 {{"late ticks", "late_ticks"}, {"shed ticks", "shed_ticks"}, {"frames", "dropped_frames"}}},
           percentiles("Bytes a client", Unit::kBytesASecond, "client_bytes"),
           Chart{"Cores", Unit::kCores, {{"servers", "server_cpu.mean"}, {"generator", "generator_cpu.mean"}}},
           Chart{"Memory", Unit::kBytes, {{"servers", "server_memory.max"}}},
           Chart{"Load", Unit::kCount, {{"characters", "characters"}, {"subscribers", "subscribers"}}},
       })
    html += DrawChart(chart, timeline);
  return "<h2>Second by second</h2>\n<div class=\"charts\">\n" + html + "</div>\n";
}

// Returns the page's table of every metric over the whole run.
std::string FigureTable(const Figures& figures) {
  std::string html = R"(<h2>The whole run</h2><div class="wide"><table><tr><th></th>)";
  for (const std::string_view statistic : kStatistics) html += fmt::format("<th>{}</th>", statistic);
  html += "<th></th></tr>\n";
  for (const MetricInfo& metric : kMetrics) {
    if (metric.has_percentiles() && !FindFigure(figures, metric.name, "max")) continue;
    html += fmt::format("<tr><td>{}</td>", metric.name);
    if (metric.has_percentiles()) {
      for (const std::string_view statistic : kStatistics)
        html += fmt::format("<td>{}</td>", FormatValue(FindFigure(figures, metric.name, statistic), metric.unit));
    } else {
      html += fmt::format(R"(<td>{}</td><td colspan="{}"></td>)",
                          FormatValue(FindFigure(figures, metric.name), metric.unit), kStatistics.size() - 1);
    }
    html += fmt::format("<td class=\"faint\">{}</td></tr>\n", metric.meaning);
  }
  return html + "</table></div>\n";
}

}  // namespace

std::string ToHtml(const Report& report) {
  std::string html(kPageHead);
  html += fmt::format("<h1>Posecast load test: <span class=\"{}\">{}</span></h1>\n<dl>",
                      report.has_passed() ? "good" : "bad", report.has_passed() ? "passed" : "failed");
  for (const auto& [name, value] : report.scenario)
    html += fmt::format("<div><dt>{}</dt><dd>{}</dd></div>", name, EscapeHtml(value));
  html += "</dl>\n";
  for (const std::string& note : report.notes) html += fmt::format("<p class=\"note\">{}</p>\n", EscapeHtml(note));

  html += "<h2>Thresholds</h2><table>\n";
  for (const auto& [threshold, measured, is_met] : report.verdicts) {
    html += fmt::format("<tr><td>{}</td><td>{}</td><td class=\"{}\">{}</td></tr>\n", EscapeHtml(threshold),
                        EscapeHtml(measured), is_met ? "good" : "bad", is_met ? "met" : "failed");
  }
  html += "</table>\n";
  if (!report.trials.empty()) html += "<h2>The search</h2>\n";
  for (const Trial& trial : report.trials)
    html +=
        fmt::format("<div class=\"{}\">{}</div>\n", trial.has_passed ? "good" : "bad", EscapeHtml(TrialLine(trial)));
  return html + Charts(report.timeline) + FigureTable(report.figures) + "</html>\n";
}

}  // namespace posecast::loadtest
