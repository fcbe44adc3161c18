#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "posecast/loadtest/threshold.h"

namespace posecast::loadtest {

// One step of a search for capacity.
struct Trial {
  int worlds = 0;
  int characters = 0;
  int subscribers = 0;
  bool has_passed = false;
  bool is_generator_limited = false;
  std::string failure;
};

struct Report {
  bool has_passed() const { return !is_cut_short && std::ranges::all_of(verdicts, &Verdict::is_met); }

  std::vector<std::pair<std::string, std::string>> scenario;
  Figures figures;
  std::vector<Figures> timeline;  // About a second each, also with "time", "characters" and "subscribers".
  std::vector<Verdict> verdicts;
  bool is_generator_limited = false;
  bool is_cut_short = false;
  std::vector<std::string> notes;
  std::vector<Trial> trials;
};

// report_text.cc
std::string ProgressHeading();
std::string ProgressLine(const Figures& second);
std::string Describe(const Trial& trial);
std::string TrialLine(const Trial& trial);
std::string ToTable(const Report& report);
std::string Compare(const Report& before, const Report& after);

// report_json.cc. The second reads only what Compare needs.
std::string ToJson(const Report& report);
absl::StatusOr<Report> FromJson(std::string_view text);

// report_html.cc. It loads nothing, and runs no script.
std::string ToHtml(const Report& report);

}  // namespace posecast::loadtest
