#include "posecast/loadtest/metrics/threshold.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"

namespace posecast::loadtest {
namespace {

// A unit's suffix, and the factor that converts it to the stored unit. The factor is a fraction, so that "50ms" is
// exactly 0.05.
struct Suffix {
  std::string text;
  double numerator = 1;
  double denominator = 1;
};

// Returns the suffixes that a bound in `unit` may be written with.
std::vector<Suffix> SuffixesOf(Unit unit) {
  switch (unit) {
    case Unit::kSeconds:
      return {{"us", 1, 1e6}, {"ms", 1, 1e3}, {"s"}};
    case Unit::kBytes:
    case Unit::kBytesASecond:
      return {{"KiB", 1 << 10}, {"MiB", 1 << 20}, {"GiB", 1 << 30}, {"KB", 1e3}, {"MB", 1e6}, {"GB", 1e9}, {"B"}};
    case Unit::kMetres:
      return {{"mm", 1, 1e3}, {"m"}};
    case Unit::kPercent:
      return {{"%"}};
    case Unit::kCores:
    case Unit::kCount:
      break;
  }
  return {{""}};
}

// Parses a number with a suffix into the stored unit. Zero needs no suffix.
absl::StatusOr<double> ReadBound(std::string text, Unit unit) {
  if (unit == Unit::kBytesASecond && text.ends_with("/s")) text.resize(text.size() - 2);
  std::string known;
  for (const auto& [suffix, numerator, denominator] : SuffixesOf(unit)) {
    double number = 0;
    if (absl::EndsWithIgnoreCase(text, suffix) &&
        absl::SimpleAtod(text.substr(0, text.size() - suffix.size()), &number) && std::isfinite(number))
      return number * numerator / denominator;
    known += (known.empty() ? "" : ", ") + suffix;
  }
  if (double number = 0; absl::SimpleAtod(text, &number) && number == 0) return 0;
  return absl::InvalidArgumentError(
      fmt::format("{} is not a {}", Quoted(text), known.empty() ? "plain number" : "number with one of: " + known));
}

// Returns the unit of a figure such as "frame_age.p99", or an error if there is no such figure.
absl::StatusOr<Unit> UnitOf(const std::string& figure) {
  const size_t dot = figure.find('.');
  const std::string name = figure.substr(0, dot);
  const auto* metric = std::ranges::find(kMetrics, name, &MetricInfo::name);
  if (metric == kMetrics.end())
    return absl::InvalidArgumentError(NoSuch("metric", name, kMetrics, &MetricInfo::name) +
                                      " (docs/load-tests.md has all)");
  if (!metric->has_percentiles()) {
    if (dot == std::string::npos) return metric->unit;
    return absl::InvalidArgumentError(fmt::format("{} is one number, and has no percentiles", name));
  }
  if (dot != std::string::npos && std::ranges::find(kStatistics, figure.substr(dot + 1)) != kStatistics.end())
    return metric->unit;
  return absl::InvalidArgumentError(
      fmt::format("{} must be followed by one of .{}", name, fmt::join(kStatistics, " .")));
}

}  // namespace

absl::StatusOr<Threshold> Threshold::Parse(const std::string& text) {
  Threshold threshold;
  threshold.text_ = text;
  std::erase_if(threshold.text_, absl::ascii_isspace);
  const absl::Status status = [&, &own = threshold.text_] {
    const size_t sign = own.find_first_of("<>");
    if (sign == std::string::npos) return absl::InvalidArgumentError("write it like frame_age.p99<50ms, in quotes");
    threshold.figure_ = own.substr(0, sign);
    threshold.is_ceiling_ = own[sign] == '<';
    threshold.allows_equal_ = own[sign + 1] == '=';
    POSECAST_ASSIGN(threshold.unit_, UnitOf(threshold.figure_));
    POSECAST_ASSIGN(threshold.bound_, ReadBound(own.substr(sign + (threshold.allows_equal_ ? 2 : 1)), threshold.unit_));
    return absl::OkStatus();
  }();
  if (status.ok()) return threshold;
  return absl::InvalidArgumentError(
      fmt::format("in the threshold {}, {}", Quoted(text), std::string(status.message())));
}

Verdict Threshold::Judge(const Figures& figures) const {
  const std::optional<double> value = FindFigure(figures, figure_);
  if (!value) return {text_, "not measured", false};
  return {text_, FormatValue(value, unit_), *value == bound_ ? allows_equal_ : (*value < bound_) == is_ceiling_};
}

}  // namespace posecast::loadtest
