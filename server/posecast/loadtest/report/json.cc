// Writes a load test's report as JSON, and reads it back for `posecast compare`.
#include <nlohmann/json.hpp>

#include "posecast/loadtest/report/report.h"

namespace posecast::loadtest {
namespace {

using ReportJson = nlohmann::ordered_json;

// The key that marks a JSON file as a report, and its value, which is the format's version.
constexpr const char* kFormatKey = "posecast_loadtest";
constexpr int kReportFormat = 1;

}  // namespace

std::string ToJson(const Report& report) {
  ReportJson json = {{kFormatKey, kReportFormat},
                     {"passed", report.has_passed()},
                     {"generator_limited", report.is_generator_limited},
                     {"notes", report.notes},
                     {"scenario", ReportJson::object()},
                     {"thresholds", ReportJson::array()},
                     {"metrics", report.figures},
                     {"trials", ReportJson::array()},
                     {"timeline", report.timeline}};
  for (const auto& [name, value] : report.scenario) json["scenario"][name] = value;
  for (const auto& [threshold, measured, is_met] : report.verdicts)
    json["thresholds"].push_back({{"threshold", threshold}, {"measured", measured}, {"met", is_met}});
  for (const Trial& trial : report.trials) {
    json["trials"].push_back({{"worlds", trial.worlds},
                              {"characters", trial.characters},
                              {"subscribers", trial.subscribers},
                              {"passed", trial.has_passed},
                              {"generator_limited", trial.is_generator_limited},
                              {"failure", trial.failure}});
  }
  return json.dump(2, ' ', false, ReportJson::error_handler_t::replace) + '\n';
}

absl::StatusOr<Report> FromJson(std::string_view text) {
  try {
    const ReportJson json = ReportJson::parse(text, nullptr, true, /*ignore_comments=*/true);
    if (json.at(kFormatKey).get<int>() > kReportFormat)
      return absl::FailedPreconditionError("this report is from a later release");
    Report report{.is_generator_limited = json.at("generator_limited").get<bool>()};
    for (const auto& entry : json.at("scenario").items())
      report.scenario.emplace_back(entry.key(), entry.value().get<std::string>());
    for (const auto& entry : json.at("metrics").items()) report.figures[entry.key()] = entry.value().get<double>();
    return report;
  } catch (const ReportJson::exception&) {
    return absl::InvalidArgumentError("this is not a report from `posecast loadtest --json`");
  }
}

}  // namespace posecast::loadtest
