// The metrics that a load test reports: their names and units, and how their values are looked up and printed.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace posecast::loadtest {

// The unit of a metric. Values are stored in exactly these units, and scaled only when they are printed.
enum class Unit : uint8_t { kSeconds, kBytes, kBytesASecond, kMetres, kCores, kPercent, kCount };

// What a load test measures. kMetrics below describes each one.
enum class Metric : uint8_t {
  // Each of these has percentiles.
  kTickTime,
  kFrameAge,
  kFrameGap,
  kCommandDelay,
  kCallTime,
  kHitTime,
  kReconnectTime,
  kClientBytes,
  kServerCpu,
  kServerMemory,
  kPoseError,
  kGeneratorLag,
  kGeneratorCpu,
  // Each of these is one number.
  kLateTicks,
  kShedTicks,
  kDroppedFrames,
  kUdpFallbacks,
  kUnsentCalls,
  kErrors,
  kCheckedEvents,
  kWrongEvents,
  kCheckedPoses,
  kWrongPoses,
};

// Describes a metric for reports and thresholds.
struct MetricInfo {
  bool has_percentiles() const { return unit != Unit::kPercent && unit != Unit::kCount; }

  std::string_view name;
  Unit unit;
  std::string_view meaning;  // The explanation that reports print.
};

// The description of each Metric, in the enum's order.
inline constexpr auto kMetrics = std::to_array<MetricInfo>({
    {"tick_time", Unit::kSeconds, "A tick's logic, saving and frames"},
    {"frame_age", Unit::kSeconds, "From when a tick was due until a client had decoded its frame"},
    {"frame_gap", Unit::kSeconds, "From one of a client's frames to its next"},
    {"command_delay", Unit::kSeconds, "From when a command was due until a client had a frame that showed it"},
    {"call_time", Unit::kSeconds, "From when a batch of commands was due until it was answered"},
    {"hit_time", Unit::kSeconds, "The same for a batch of hit queries"},
    {"reconnect_time", Unit::kSeconds, "From a disconnect until the client's next frame"},
    {"client_bytes", Unit::kBytesASecond, "Frames that one client got in a second"},
    {"server_cpu", Unit::kCores, "Cores that the servers used in a second"},
    {"server_memory", Unit::kBytes, "The servers' resident memory"},
    {"pose_error", Unit::kMetres, "A sampled pose's furthest joint from where the server has it"},
    {"generator_lag", Unit::kSeconds, "How late the generator made a call that it was free to make"},
    {"generator_cpu", Unit::kCores, "Cores that the generator used in a second"},
    {"late_ticks", Unit::kPercent, "Ticks that ended after the next was due, or never ran"},
    {"shed_ticks", Unit::kPercent, "Ticks whose streams gave up detail or frames"},
    {"dropped_frames", Unit::kPercent, "Frames that a client which kept up was not sent"},
    {"udp_fallbacks", Unit::kPercent, "Clients that were to use UDP, but were on gRPC"},
    {"unsent_calls", Unit::kPercent, "Batches that were given up, being over a second late"},
    {"errors", Unit::kCount, "Calls that failed, and streams that ended"},
    {"checked_events", Unit::kCount, "Events that clients should have had"},
    {"wrong_events", Unit::kCount, "Frames with an event that was lost, repeated or changed"},
    {"checked_poses", Unit::kCount, "Poses that were compared with the server's"},
    {"wrong_poses", Unit::kCount, "Those that were further off than their tier allows"},
});
static_assert(kMetrics.size() == static_cast<size_t>(Metric::kWrongPoses) + 1);

// The statistics that are reported for each metric that has percentiles.
inline constexpr std::array<std::string_view, 6> kStatistics = {"mean", "p50", "p90", "p99", "p999", "max"};

// Measured values (*figures*), keyed by names such as "frame_age.p99" and "errors". A metric that had no samples is
// left out.
using Figures = std::map<std::string, double, std::less<>>;

// Returns the figure named "metric.statistic", or just "metric" if there is no statistic. Returns nothing if it is
// absent.
std::optional<double> FindFigure(const Figures& figures, std::string_view metric, std::string_view statistic = {});
// Formats a value with a suitable unit, as in "12.3 ms". A missing value is a dash.
std::string FormatValue(std::optional<double> value, Unit unit);

}  // namespace posecast::loadtest
