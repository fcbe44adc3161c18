#pragma once

#include <array>
#include <map>
#include <mutex>
#include <string>

#include <absl/status/status.h>

#include "posecast/loadtest/measures.h"

namespace posecast::loadtest {

// Samples of 0 or more, in buckets that are 1% wide.
class Distribution {
 public:
  void Add(double value, uint64_t times);

  uint64_t count() const { return count_; }
  double sum() const { return sum_; }
  // The least that so large a share of the samples are no more than, rounded up.
  double Quantile(double share) const;

 private:
  std::map<int, uint64_t> buckets_;
  uint64_t count_ = 0;
  double sum_ = 0;
  double most_ = 0;
};

// Where all of a test's threads put what they measure.
class Tally {
 public:
  // A percentage is the mean of samples of 0 and 1, and a count is a sum.
  void Add(Measure measure, double value, uint64_t times = 1);
  // Counts an error, unless it is OK.
  bool Check(const absl::Status& status);

  // Forgets the timings so far. What was wrong still counts.
  void EndWarmUp();
  // Takes no more of them.
  void EndTiming();
  // Since the last call.
  Figures TakeRecent();
  Figures total() const;
  // The first few, with how often each came.
  std::map<std::string, uint64_t> errors() const;

 private:
  using Distributions = std::array<Distribution, kMeasures.size()>;

  static Figures Summarize(const Distributions& distributions);

  mutable std::mutex mutex_;
  bool is_timing_ = true;
  Distributions total_;
  Distributions recent_;
  std::map<std::string, uint64_t> errors_;
};

}  // namespace posecast::loadtest
