#include "posecast/host/metrics.h"

#include <algorithm>
#include <array>

#include <prometheus/counter.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include "posecast/host/world/held_tick.h"

namespace posecast {
namespace {

using prometheus::Counter;
using prometheus::Histogram;
using prometheus::MetricFamily;

// The label of each Limit, in the order of the enum.
constexpr std::array kLimitNames = {"worlds",        "characters",   "subscribers", "batch",      "call_rate",
                                    "waiting_calls", "request_size", "open_calls",  "query_work", "connections"};
static_assert(kLimitNames.size() == static_cast<size_t>(Limit::kConnections) + 1);

// Returns the buckets for the durations of ticks, in seconds. They include the periods of 120, 60, 30 and 20 Hz.
Histogram::BucketBoundaries TickBuckets() {
  return {0.0005, 0.001, 0.002, 0.004, 0.0083, 0.0125, 0.0167, 0.025, 0.0333, 0.05, 0.1, 0.25, 1};
}

// Appends a value that was read for this scrape. It is a counter if its name ends in "_total", and otherwise a gauge.
void AddReading(std::vector<MetricFamily>& families, const std::string& name, const std::string& help, double value,
                const std::vector<prometheus::ClientMetric::Label>& labels = {}) {
  const auto type = name.ends_with("_total") ? prometheus::MetricType::Counter : prometheus::MetricType::Gauge;
  if (families.back().name != name) families.push_back({name, help, type, {}});
  prometheus::ClientMetric& metric = families.back().metric.emplace_back();
  metric.label = labels;
  metric.gauge.value = metric.counter.value = value;
}

// Appends the readings that count worlds, characters, streams and connections, and their limits.
void AddWorldReadings(const Metrics::Gauges& gauges, std::vector<MetricFamily>& families) {
  const auto sum = [&](auto part) {
    double total = 0;
    for (const WorldStatus& world : gauges.status.worlds) total += part(world);
    return total;
  };
  AddReading(families, "posecast_worlds", "Worlds that are running.",
             sum([](const WorldStatus& world) { return !world.is_absent; }));
  AddReading(families, "posecast_characters", "Characters in all worlds.",
             sum([](const WorldStatus& world) { return world.info.characters; }));
  AddReading(families, "posecast_subscribers", "Streams of all worlds.", static_cast<double>(gauges.subscribers));
  AddReading(families, "posecast_open_calls", "Calls and streams that have been let in, and have not ended.",
             static_cast<double>(gauges.open_calls));
  AddReading(families, "posecast_connections", "Connections to the gRPC, WebSocket and UDP ports.",
             static_cast<double>(gauges.connections));
  AddReading(families, "posecast_held_worlds", "Worlds whose tick has waited over 5 s for FinishStep.",
             sum([](const WorldStatus& world) { return world.held_seconds >= HeldTick::kAbandonedAfterSeconds; }));
  AddReading(families, "posecast_shedding_worlds", "Worlds that are giving up stream detail to stay on time.",
             sum([](const WorldStatus& world) { return world.shed_level > 0; }));
  AddReading(families, "posecast_unsaved_worlds", "Worlds that are running, but cannot be written to the state folder.",
             sum([](const WorldStatus& world) { return !world.is_absent && !world.trouble.empty(); }));
  AddReading(families, "posecast_stranded_worlds", "Worlds that could not be brought back, or are half moved.",
             sum([](const WorldStatus& world) { return world.is_absent && !world.trouble.empty(); }));
  for (const auto& [what, limit] : {std::pair("worlds", gauges.limits.worlds),
                                    {"characters", gauges.limits.characters},
                                    {"subscribers", gauges.limits.subscribers}})
    AddReading(families, std::string("posecast_max_") + what, "The most that the server takes.",
               static_cast<double>(limit));
}

}  // namespace

// The counters and histograms, which are kept here so that the header need not include Prometheus's.
struct Metrics::Series {
  // Registers and returns a family of counters, which has one series for each set of labels.
  prometheus::Family<Counter>& Counters(const std::string& name, const std::string& help) {
    return prometheus::BuildCounter().Name(name).Help(help).Register(registry);
  }
  // Registers and returns a histogram without labels.
  Histogram& Durations(const std::string& name, const std::string& help, const Histogram::BucketBoundaries& buckets) {
    return prometheus::BuildHistogram().Name(name).Help(help).Register(registry).Add({}, buckets);
  }

  prometheus::Registry registry;
  Histogram& tick = Durations("posecast_tick_duration_seconds", "A tick's logic, saving and frames.", TickBuckets());
  Histogram& logic = Durations("posecast_logic_duration_seconds", "A tick's logic alone.", TickBuckets());
  Counter& late = Counters("posecast_late_ticks_total", "Ticks that ended after the next was due.").Add({});
  Counter& shed = Counters("posecast_shed_ticks_total", "Ticks whose streams gave up detail or frames.").Add({});
  Counter& frames = Counters("posecast_frames_total", "Frames sent to subscribers.").Add({});
  Counter& frame_bytes = Counters("posecast_frame_bytes_total", "Bytes of those frames.").Add({});
  prometheus::Family<Counter>& calls = Counters("posecast_calls_total", "Calls and streams that have ended.");
  prometheus::Family<Counter>& refusals = Counters("posecast_refusals_total", "What was refused for passing a limit.");
  Counter& journal_bytes = Counters("posecast_journal_bytes_total", "Bytes written to worlds' journals.").Add({});
  Histogram& checkpoint = Durations("posecast_checkpoint_duration_seconds", "Writing a checkpoint, in the background.",
                                    {0.001, 0.01, 0.03, 0.1, 0.3, 1, 3, 10});
};

Metrics::Metrics() : series_(std::make_unique<Series>()) {
  for (const char* limit : kLimitNames) series_->refusals.Add({{"limit", limit}});
}

Metrics::~Metrics() = default;

void Metrics::CountTick(const TickTime& tick, double logic_seconds) {
  series_->tick.Observe(tick.busy_seconds);
  series_->logic.Observe(logic_seconds);
  if (tick.is_late) series_->late.Increment();
  if (tick.is_shed) series_->shed.Increment();
}

void Metrics::CountFrames(uint64_t frames, uint64_t bytes) {
  series_->frames.Increment(static_cast<double>(frames));
  series_->frame_bytes.Increment(static_cast<double>(bytes));
}

void Metrics::AddMethod(std::string_view method) {
  series_->calls.Add({{"method", std::string(method)}, {"code", "OK"}});
}

void Metrics::CountCall(std::string_view method, absl::StatusCode code) {
  series_->calls.Add({{"method", std::string(method)}, {"code", absl::StatusCodeToString(code)}}).Increment();
}

void Metrics::CountJournalBytes(size_t bytes) { series_->journal_bytes.Increment(static_cast<double>(bytes)); }

void Metrics::CountCheckpoint(double seconds) { series_->checkpoint.Observe(seconds); }

void Metrics::CountRefusal(Limit limit) {
  series_->refusals.Add({{"limit", kLimitNames[static_cast<size_t>(limit)]}}).Increment();
}

absl::Status Metrics::Refuse(Limit limit, const std::string& why) {
  CountRefusal(limit);
  return absl::ResourceExhaustedError(why);
}

std::string Metrics::Render(const Gauges& gauges) const {
  std::vector<MetricFamily> families = series_->registry.Collect();
  const ServerStatus& status = gauges.status;
  AddWorldReadings(gauges, families);
  AddReading(families, "posecast_build_info", "Always 1.", 1, {{"version", status.version}});
  AddReading(families, "posecast_ready", "1 while it takes calls.", gauges.is_ready ? 1 : 0);
  AddReading(families, "posecast_uptime_seconds", "Since it started.", status.uptime_seconds);
  AddReading(families, "posecast_cores", "Cores that it may run on.", status.cores);
  AddReading(families, "posecast_certificate_expiry_timestamp_seconds", "When its certificate expires; 0 without TLS.",
             gauges.certificate_expires_at);
  AddReading(families, "posecast_broken_credentials",
             "Sets of TLS or token files that have changed and cannot be used. The old ones stay in force.",
             gauges.broken_credentials);
  AddReading(families, "posecast_broken_assets", "1 while the last reload has failed, and older assets play on.",
             gauges.has_broken_assets ? 1 : 0);
  AddReading(families, "process_cpu_seconds_total", "User and system time.", status.cpu_seconds);
  AddReading(families, "process_resident_memory_bytes", "Resident memory.", static_cast<double>(status.memory_bytes));
  return prometheus::TextSerializer().Serialize(families);
}

}  // namespace posecast
