#include "posecast/loadtest/metrics/recorder.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

namespace posecast::loadtest {
namespace {

constexpr double kBucketRatio = 1.01;  // The ratio of a bucket's upper edge to its lower edge.
constexpr double kLeastSample = 1e-9;  // Smaller samples share this value's bucket, since 0 has no logarithm.
constexpr size_t kMostKindsOfError = 8;

}  // namespace

void LogHistogram::Add(double value, uint64_t times) {
  if (times == 0) return;
  value = std::max(value, 0.0);
  buckets_[static_cast<int>(std::ceil(std::log(std::max(value, kLeastSample)) / std::log(kBucketRatio)))] += times;
  count_ += times;
  sum_ += value * static_cast<double>(times);
  max_ = std::max(max_, value);
}

double LogHistogram::Quantile(double share) const {
  uint64_t so_far = 0;
  for (const auto& [bucket, count] : buckets_) {
    so_far += count;
    if (static_cast<double>(so_far) >= share * static_cast<double>(count_))
      return std::min(std::pow(kBucketRatio, bucket), max_);
  }
  return max_;
}

void MetricRecorder::Add(Metric metric, double value, uint64_t times) {
  const std::lock_guard lock(mutex_);
  if (!is_timing_ && kMetrics[static_cast<size_t>(metric)].unit != Unit::kCount) return;
  total_[static_cast<size_t>(metric)].Add(value, times);
  recent_[static_cast<size_t>(metric)].Add(value, times);
}

bool MetricRecorder::Check(const absl::Status& status) {
  if (status.ok()) return true;
  Add(Metric::kErrors, 1);
  const std::lock_guard lock(mutex_);
  if (const std::string text = status.ToString(); errors_.size() < kMostKindsOfError || errors_.contains(text))
    ++errors_[text];
  return false;
}

void MetricRecorder::EndWarmUp() {
  const std::lock_guard lock(mutex_);
  recent_ = {};
  for (size_t i = 0; i < kMetrics.size(); ++i) {
    if (kMetrics[i].unit != Unit::kCount) total_[i] = {};
  }
}

void MetricRecorder::EndTiming() {
  const std::lock_guard lock(mutex_);
  is_timing_ = false;
}

Figures MetricRecorder::Summarize(const Histograms& histograms) {
  constexpr std::array<double, kStatistics.size()> kShares = {0, 0.5, 0.9, 0.99, 0.999, 1};
  Figures figures;
  for (size_t i = 0; i < kMetrics.size(); ++i) {
    const std::string name(kMetrics[i].name);
    const LogHistogram& samples = histograms[i];
    if (kMetrics[i].unit == Unit::kCount) figures[name] = samples.sum();
    if (samples.count() == 0) continue;
    const double mean = samples.sum() / static_cast<double>(samples.count());
    if (kMetrics[i].unit == Unit::kPercent) figures[name] = 100 * mean;
    for (size_t j = 0; j < kStatistics.size() && kMetrics[i].has_percentiles(); ++j)
      figures[fmt::format("{}.{}", name, kStatistics[j])] = j == 0 ? mean : samples.Quantile(kShares[j]);
  }
  return figures;
}

Figures MetricRecorder::TakeRecent() {
  const std::lock_guard lock(mutex_);
  return Summarize(std::exchange(recent_, {}));
}

Figures MetricRecorder::total() const {
  const std::lock_guard lock(mutex_);
  return Summarize(total_);
}

std::map<std::string, uint64_t> MetricRecorder::errors() const {
  const std::lock_guard lock(mutex_);
  return errors_;
}

}  // namespace posecast::loadtest
