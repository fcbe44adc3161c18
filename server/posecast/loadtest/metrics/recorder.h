// Collects a load test's samples, and reduces them to means and percentiles.
#pragma once

#include <array>
#include <map>
#include <mutex>
#include <string>

#include <absl/status/status.h>

#include "posecast/loadtest/metrics/metrics.h"

namespace posecast::loadtest {

// A histogram of values of 0 or more, whose buckets are each 1% wider than the last. So a quantile is at most 1% too
// high, at any magnitude. Only buckets that have samples take memory. Prometheus's summaries bound the error of a
// quantile's rank, and not of its value, so they would not do.
class LogHistogram {
 public:
  // Adds `times` samples of `value`. A negative value counts as 0.
  void Add(double value, uint64_t times);

  uint64_t count() const { return count_; }
  double sum() const { return sum_; }
  // Returns the quantile at `share`, such as 0.99 for the 99th percentile, rounded up to its bucket's upper edge.
  double Quantile(double share) const;

 private:
  std::map<int, uint64_t> buckets_;  // Key n counts the samples from 1.01^(n-1) to 1.01^n.
  uint64_t count_ = 0;
  double sum_ = 0;
  double max_ = 0;
};

// Collects the samples of every metric, both for the whole run and for the current second. Any thread may use it.
class MetricRecorder {
 public:
  // Records `times` samples. A percentage is reported as the mean of samples of 0 and 1, and a count as their sum.
  void Add(Metric metric, double value, uint64_t times = 1);
  // Returns whether the status is OK. If it is not, it is counted as an error.
  bool Check(const absl::Status& status);

  // Discards the warm-up's samples. Metrics of Unit::kCount are kept, so that its errors are still reported.
  void EndWarmUp();
  // Stops recording samples, except for metrics of Unit::kCount.
  void EndTiming();
  // Returns the figures of the samples since the previous call.
  Figures TakeRecent();
  // Returns the figures of the whole run.
  Figures total() const;
  // Returns the first few distinct errors, and how often each occurred.
  std::map<std::string, uint64_t> errors() const;

 private:
  using Histograms = std::array<LogHistogram, kMetrics.size()>;

  // Reduces each metric's histogram to its reported values: a mean and percentiles, a percentage, or a count.
  static Figures Summarize(const Histograms& histograms);

  mutable std::mutex mutex_;
  bool is_timing_ = true;
  Histograms total_;
  Histograms recent_;  // The samples since the last TakeRecent().
  std::map<std::string, uint64_t> errors_;
};

}  // namespace posecast::loadtest
