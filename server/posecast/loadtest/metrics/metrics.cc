#include "posecast/loadtest/metrics/metrics.h"

#include <fmt/core.h>

namespace posecast::loadtest {
namespace {

// Formats a number with two decimals below 10, one below 100, and none from there on.
std::string ThreeDigits(double value) {
  return fmt::format("{:.{}f}", value, value == 0 || value >= 99.95 ? 0 : (value >= 9.995 ? 1 : 2));
}

// Formats a size in B, KB, MB or GB.
std::string InBytes(double bytes) {
  if (bytes >= 1e9) return ThreeDigits(bytes / 1e9) + " GB";
  if (bytes >= 1e6) return ThreeDigits(bytes / 1e6) + " MB";
  return bytes >= 1e3 ? ThreeDigits(bytes / 1e3) + " KB" : fmt::format("{:.0f} B", bytes);
}

}  // namespace

std::optional<double> FindFigure(const Figures& figures, std::string_view metric, std::string_view statistic) {
  const auto found = figures.find(statistic.empty() ? std::string(metric) : fmt::format("{}.{}", metric, statistic));
  return found != figures.end() ? std::optional(found->second) : std::nullopt;
}

std::string FormatValue(std::optional<double> value, Unit unit) {
  if (!value) return "-";
  switch (unit) {
    case Unit::kSeconds:
      return *value >= 10 ? ThreeDigits(*value) + " s" : ThreeDigits(1000 * *value) + " ms";
    case Unit::kBytes:
      return InBytes(*value);
    case Unit::kBytesASecond:
      return InBytes(*value) + "/s";
    case Unit::kMetres:
      return ThreeDigits(1000 * *value) + " mm";
    case Unit::kCores:
      return ThreeDigits(*value);
    case Unit::kPercent:
      return ThreeDigits(*value) + "%";
    case Unit::kCount:
      break;
  }
  return fmt::format("{:.0f}", *value);
}

}  // namespace posecast::loadtest
