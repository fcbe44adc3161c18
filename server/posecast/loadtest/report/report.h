// The result of a load test, and its conversions to text, JSON and HTML.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "posecast/loadtest/metrics/threshold.h"

namespace posecast::loadtest {

// The load and the outcome of one run in a search for capacity.
struct Trial {
  int worlds = 0;
  int characters = 0;
  int subscribers = 0;
  bool has_passed = false;
  bool is_generator_limited = false;
  std::string failure;  // The thresholds that were not met, or why the run did not start.
};

// Everything that a load test found.
struct Report {
  bool has_passed() const { return !is_cut_short && std::ranges::all_of(verdicts, &Verdict::is_met); }

  std::vector<std::pair<std::string, std::string>> scenario;  // The name and the value of each setting.
  Figures figures;                                            // The measured values of the whole run.
  // The figures of each second or so, with "time", "characters" and "subscribers" added.
  std::vector<Figures> timeline;
  std::vector<Verdict> verdicts;      // The outcome of each threshold.
  bool is_generator_limited = false;  // Whether the load generator, and not the server, may have been the limit.
  bool is_cut_short = false;          // Whether the user stopped the test before its end.
  std::vector<std::string> notes;     // Remarks and errors, for the user to read.
  std::vector<Trial> trials;          // Empty unless this was a search for capacity.
};

// Returns the heading of the table that is printed while the test runs.
std::string ProgressHeading();
// Returns the progress table's row for one entry of the timeline.
std::string ProgressLine(const Figures& second);
// Returns the trial's load in words, as in "2 worlds of 500 characters and 10 subscribers".
std::string DescribeLoad(const Trial& trial);
// Returns one line of text with the trial's load and its outcome.
std::string TrialLine(const Trial& trial);
// Returns the report as text for a terminal.
std::string ToTable(const Report& report);
// Returns a table of the settings that differ between two reports, and of how each figure changed.
std::string CompareReports(const Report& before, const Report& after);

// Returns the report as JSON, in the form that `--report` stores.
std::string ToJson(const Report& report);
// Reads a stored report, but only the parts that CompareReports needs.
absl::StatusOr<Report> FromJson(std::string_view text);

// Returns the report as a page with charts. The page loads nothing, and runs no script.
std::string ToHtml(const Report& report);

}  // namespace posecast::loadtest
